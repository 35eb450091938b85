// Compares what an inventory holds at the base and at the head.
import { flatMap, groupBy } from "../collections.js";
import { builtInTraits } from "../kubernetes/kinds.js";
import { mayBecomeEqual } from "../manifest/placeholders.js";
import { isSameValue, textAt, type Value, without } from "../manifest/value.js";
import type { Definitions } from "../units/definitions.js";
import { hasKnownNamespace } from "../units/destination.js";
import type { NotChecked } from "../units/not-checked.js";
import { identityOf, type Manifest } from "../units/unit.js";
import type { Contents } from "./inventories.js";

export interface Difference {
  readonly removed: readonly Manifest[];
  readonly added: readonly Manifest[];
  /** The objects that both sides have. It leaves out those whose text shows that they are equal. */
  readonly kept: readonly { readonly before: Manifest; readonly after: Manifest }[];
}

export type Identify = (manifest: Manifest) => string;

/**
 * Like `identityOf`, but a custom resource that is cluster-scoped has no namespace, whichever the deployer gives it.
 * Without its CRD, a kind such as ClusterIssuer shows that by its name.
 */
export function identifierWith(definitionOf: Definitions): Identify {
  return (manifest) => identityOf(isClusterScoped(manifest, definitionOf) ? { ...manifest, namespace: "" } : manifest);
}

export function isClusterScoped(manifest: Manifest, definitionOf: Definitions): boolean {
  const traits = builtInTraits(manifest.groupKind);
  if (traits) return !traits.namespaced;
  const scope = textAt(definitionOf(manifest)?.body, "spec", "scope");
  return scope ? scope === "Cluster" : /^Cluster[A-Z]/.test(manifest.kind);
}

export function objectsIn(documents: Contents["documents"] = []): Manifest[] {
  return flatMap(documents, (document) => document.manifests());
}

/** With `hasSameSettings`, only the documents whose text differs are parsed. */
export function differenceOf(
  base: Contents | undefined,
  head: Contents | undefined,
  hasSameSettings: boolean,
  identify: Identify,
): Difference {
  const onlyIn = (own?: Contents, other?: Contents): Manifest[] => {
    const texts = new Set(hasSameSettings ? other?.documents.map(({ text }) => text) : []);
    return objectsIn(own?.documents.filter(({ text }) => !texts.has(text)));
  };
  const [before, after] = [groupBy(onlyIn(base, head), identify), groupBy(onlyIn(head, base), identify)];
  // An object can be declared twice, and the copy that did not change was skipped above.
  const twinIn = (contents: Contents | undefined, object: Manifest): Manifest | undefined =>
    hasSameSettings ? find(contents, object, identify) : undefined;

  const [removed, added, kept]: [Manifest[], Manifest[], Difference["kept"][number][]] = [[], [], []];
  for (const [identity, [object]] of before) {
    const successor = after.get(identity)?.[0] ?? twinIn(head, object);
    if (successor) kept.push({ before: object, after: successor });
    else removed.push(object);
  }
  for (const [identity, [object]] of after) if (!before.has(identity) && !twinIn(base, object)) added.push(object);

  const addedByKind = groupBy(added, ({ groupKind }) => groupKind);
  const surelyRemoved = removed.filter((object) => {
    const candidates: Manifest[] = addedByKind.get(object.groupKind) ?? [];
    const index = candidates.findIndex((other) => mayBeSameObject(object, other));
    if (index >= 0)
      for (const successor of candidates.splice(index, 1)) kept.push({ before: object, after: successor });
    return index < 0;
  });
  return { removed: surelyRemoved, added: [...addedByKind.values()].flat(), kept };
}

/** The object with the same identity as this one. */
export function find(contents: Contents | undefined, object: Manifest, identify: Identify): Manifest | undefined {
  const identity = identify(object);
  return contents?.index.named(object.kind, object.name).find((other) => identify(other) === identity);
}

/** Two identities that differ here can be equal in the cluster, once a variable or the namespace is filled in. */
export function mayBeSameObject(a: Manifest, b: Manifest): boolean {
  const mayBeEqual = (left: string, right: string): boolean => left === right || mayBecomeEqual(left, right);
  return (
    a.groupKind === b.groupKind &&
    mayBeEqual(a.name, b.name) &&
    (mayBeEqual(a.namespace, b.namespace) || !hasKnownNamespace(a) || !hasKnownNamespace(b))
  );
}

export function areEqual(a: Manifest, b: Manifest): boolean {
  const contentOf = ({ body }: Manifest): Value => without(body, ["metadata", "namespace"]);
  return a.body === b.body || isSameValue(contentOf(a), contentOf(b));
}

/** These leave all objects in the render. */
const HARMLESS_GAPS = new Set<NotChecked["type"]>([
  "defaults",
  "otherVersion",
  "upgrade",
  "unlisted",
  "tooManyFindings",
]);

/**
 * Whether `own` may lack objects only because something did not render. A gap that the other side has too, such as a
 * dependency that cannot be fetched, hides the same objects on both.
 */
export function hasNewGap(own: Contents, other: Contents | undefined): boolean {
  const gapsIn = (contents?: Contents): Map<string, NotChecked[]> =>
    groupBy(
      contents?.notChecked.filter(({ type }) => !HARMLESS_GAPS.has(type)) ?? [],
      ({ type, origin }) => `${type} ${origin.file.path}`,
    );
  const earlier = gapsIn(other);
  return [...gapsIn(own)].some(([key, gaps]) => gaps.length > (earlier.get(key)?.length ?? 0));
}
