// Splits the objects into groups that are rehearsed one after another. Objects that would disturb each other, such as
// two environments' copies of a Deployment, go into different groups.
import { posix } from "node:path";
import type { CheckResult } from "../../check/check.js";
import { memoize } from "../../collections.js";
import { groupKindOf } from "../../kubernetes/kinds.js";
import { listAt, textAt, valueAt } from "../../manifest/value.js";
import { identityOf, type Manifest } from "../../units/unit.js";

/** One object at the head and at the base. At least one of the two is present. */
export interface Pair {
  readonly head?: Manifest;
  readonly before?: Manifest;
}

export const HPA = "HorizontalPodAutoscaler.autoscaling";

/** Something that exists once in a cluster, such as an object's name or a node port, and who needs it. */
type ExclusiveResource = readonly [resource: string, user: unknown];

export function planGroups(manifests: readonly Manifest[], checked: CheckResult): Pair[][] {
  const { baseVersionOf, claimsOn, definitionOf } = checked;
  const pairOf = memoize((head: Manifest): Pair => ({ head, before: baseVersionOf(head) }));
  const removedPair = memoize((before: Manifest): Pair => ({ before }));
  // Of the objects that claim a field, only autoscalers are deployed, because no other such controller runs here.
  const autoscalersOf = (manifest: Manifest | undefined): Manifest[] =>
    (manifest ? claimsOn(manifest) : []).flatMap(({ source }) =>
      source?.manifest.groupKind === HPA ? source.manifest : [],
    );

  const groups: { pairs: Set<Pair>; users: Map<string, unknown> }[] = [];
  for (const manifest of manifests) {
    const pair = pairOf(manifest);
    const dependencies = [...autoscalersOf(manifest), definitionOf(manifest)].flatMap((other) =>
      other ? pairOf(other) : [],
    );
    const removed = autoscalersOf(pair.before).filter((old) => !dependencies.some(({ before }) => before === old));
    const pairs = [pair, ...dependencies, ...removed.map(removedPair)];
    const needed = [...pairs.flatMap(exclusiveResourcesOf), ...reservedTargetOf(manifest)];
    let group = groups.find(({ users }) => needed.every(([resource, user]) => (users.get(resource) ?? user) === user));
    if (!group) groups.push((group = { pairs: new Set(), users: new Map() }));
    for (const member of pairs) group.pairs.add(member);
    for (const [resource, user] of needed) group.users.set(resource, user);
  }
  return groups.map(({ pairs }) => [...pairs]);

  /** Reserves an autoscaler's target, so that it cannot scale another environment's workload of the same name. */
  function reservedTargetOf(manifest: Manifest): ExclusiveResource[] {
    const target = scaleTargetOf(manifest);
    if (!target) return [];
    const [workload] = manifest.unit.nearest(manifest, target).items;
    return [[identityOf(target), pairOf(workload ?? manifest)]];
  }
}

export function scaleTargetOf({
  groupKind,
  body,
  namespace,
}: Manifest): Pick<Manifest, "apiVersion" | "kind" | "groupKind" | "namespace" | "name"> | undefined {
  const [apiVersion = "", kind = "", name = ""] = ["apiVersion", "kind", "name"].map((key) =>
    textAt(body, "spec", "scaleTargetRef", key),
  );
  return groupKind === HPA
    ? { apiVersion, kind, groupKind: groupKindOf(apiVersion, kind), namespace, name }
    : undefined;
}

function exclusiveResourcesOf(pair: Pair): ExclusiveResource[] {
  return [pair.head, pair.before].flatMap((manifest): ExclusiveResource[] => {
    if (!manifest) return [];
    const { unit, sourceRoot, kind, body } = manifest;
    const environment = unit.type === "plain" ? posix.dirname(sourceRoot) : unit.id;
    const addresses = [
      valueAt(body, ["spec", "clusterIP"]),
      ...listAt(body, "spec", "ports").map((port) => valueAt(port, ["nodePort"])),
    ];
    return [
      [identityOf(manifest), pair],
      ...(kind === "Service" ? addresses.filter((address) => address && address !== "None") : []).map(
        (address): ExclusiveResource => [JSON.stringify(address), pair],
      ),
      // Any free volume of its class may be bound to a claim.
      ...(kind.startsWith("PersistentVolume") && manifest === pair.head
        ? [[`volumes ${textAt(body, "spec", "storageClassName") ?? ""}`, environment] as const]
        : []),
    ];
  });
}
