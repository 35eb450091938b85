// `ssa-lint owners`: one object's fields by manager.
import { type ApiClient, describeResponse } from "../../cluster/api.js";
import { apiVersionOf, discoverResources, isAddressable, objectPath } from "../../cluster/discovery.js";
import { groupBy } from "../../collections.js";
import { SetupError } from "../../errors.js";
import { formatPath } from "../../kubernetes/field-path.js";
import { groupOf, kindOf } from "../../kubernetes/kinds.js";
import { Schema } from "../../kubernetes/schema.js";
import { isMapping } from "../../manifest/value.js";
import { listOf, printable, unknownChoice } from "../../words.js";
import { groupKindOfResource } from "./export.js";
import { identityOfLive, type Snapshot } from "./load.js";
import { type ObjectRecord, type Owner, recordOf } from "./record.js";
import { HAS_ENTRIES } from "./value-digest.js";

export interface Wanted {
  /** As kubectl takes it: a kind, a plural or a short name, with or without its group. */
  readonly kind: string;
  readonly name: string;
  readonly namespace: string | undefined;
}

export interface Found {
  readonly identity: string;
  readonly record: ObjectRecord;
}

/** kubectl's short names for common kinds. A cluster lists its own, but a snapshot does not record them. */
const SHORT_NAMES: Record<string, string> = {
  cj: "cronjob",
  cm: "configmap",
  crd: "customresourcedefinition",
  deploy: "deployment",
  ds: "daemonset",
  hpa: "horizontalpodautoscaler",
  ing: "ingress",
  ns: "namespace",
  pdb: "poddisruptionbudget",
  pv: "persistentvolume",
  pvc: "persistentvolumeclaim",
  sa: "serviceaccount",
  sts: "statefulset",
  svc: "service",
};

function namesKind(written: string, groupKind: string, otherNames: readonly string[] = []): boolean {
  const [name, group] = [kindOf(written.toLowerCase()), groupOf(written.toLowerCase())];
  const kind = kindOf(groupKind).toLowerCase();
  const names = [kind, `${kind}s`, `${kind}es`, kind.replace(/y$/, "ies"), ...otherNames];
  return (
    (names.includes(name) || (Object.hasOwn(SHORT_NAMES, name) && SHORT_NAMES[name] === kind)) &&
    (group === "" || group === groupOf(groupKind))
  );
}

export function findInSnapshot({ kind, name, namespace }: Wanted, { records, file }: Snapshot): Found {
  const matches = [...records].filter(([identity]) => {
    const [groupKind = "", ownNamespace, ownName] = identity.split("/");
    return (
      ownName === name &&
      namesKind(kind, groupKind) &&
      (ownNamespace === "" || (namespace ?? ownNamespace) === ownNamespace)
    );
  });
  const [match, otherMatch] = matches;
  if (!match)
    throw new SetupError(`the snapshot "${file}" has no ${kind}/${name}${namespace ? ` in ${namespace}` : ""}.`);
  if (otherMatch)
    throw new SetupError(
      `${kind}/${name} could be ${listOf(
        matches.map(([identity]) => identity),
        5,
        "or",
      )}. Name its namespace or its group.`,
    );
  return { identity: match[0], record: match[1]() };
}

export async function findInCluster({ kind, name, namespace }: Wanted, api: ApiClient): Promise<Found> {
  const resources = await discoverResources(api);
  const resource = resources.find((candidate) =>
    namesKind(kind, groupKindOfResource(candidate), [candidate.plural, ...candidate.shortNames]),
  );
  if (!resource)
    throw new SetupError(
      unknownChoice(
        "kind",
        kind,
        resources.map((known) => known.kind.toLowerCase()),
      ),
    );
  if (!isAddressable(name)) throw new SetupError(`"${name}" is not the name of an object.`);
  if (namespace !== undefined && !isAddressable(namespace))
    throw new SetupError(`"${namespace}" is not the name of a namespace.`);
  const response = await api.request("GET", objectPath(resource, { name, namespace }));
  if (!response.ok || !isMapping(response.body)) {
    const hint =
      response.status === 404 && resource.namespaced && !namespace
        ? " in the namespace default. Name another with --namespace"
        : "";
    throw new SetupError(`${describeResponse(response).replace(/^\d+ /, "")}${hint}.`);
  }
  const identity = identityOfLive(response.body);
  return {
    identity,
    record: recordOf(response.body, { identity, schema: Schema.ofBuiltIn(apiVersionOf(resource), resource.kind) }),
  };
}

/** Leaves out a map whose entries are owned one by one, because only the entries can conflict. */
export function managersOf({
  owners,
}: ObjectRecord): (Omit<Owner, "fields" | "isClientSide"> & { fields: string[] })[] {
  return owners.map(({ name, operation, subresource, fields }) => ({
    name,
    operation,
    subresource,
    fields: fields.filter(({ digest }) => digest !== HAS_ENTRIES).map(({ field }) => formatPath(field)),
  }));
}

export function formatOwners({ identity, record }: Found): string {
  const managers = managersOf(record).filter(({ fields }) => fields.length > 0);
  const byField = groupBy(
    managers.flatMap((manager) => manager.fields.map((field) => ({ field, manager }))),
    ({ field }) => field,
  );
  const sections = managers.map((manager) => [
    `${manager.name} (${manager.operation}${manager.subresource ? `, through ${manager.subresource}` : ""})`,
    ...manager.fields.map((field) => {
      const others =
        byField.get(field)?.flatMap((entry) => (entry.manager === manager ? [] : entry.manager.name)) ?? [];
      return `  ${field}${others.length > 0 ? `  (shared with ${listOf(others)})` : ""}`;
    }),
  ]);
  const closing = [
    "A server-side apply conflicts where it would change a field of another manager.",
    "An Update and an Apply under one name are two managers.",
  ];
  return `${[[identity.replace("//", "/")], ...sections, closing].map((lines) => lines.map(printable).join("\n")).join("\n\n")}\n`;
}
