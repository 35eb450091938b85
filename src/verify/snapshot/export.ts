// `ssa-lint snapshot`: records who owns which field in a cluster. It sends only `get` and `list` requests.
import { type ApiClient, type ApiResponse, describeResponse } from "../../cluster/api.js";
import {
  apiVersionOf,
  collectionPath,
  discoverResources,
  isAddressable,
  objectPath,
  type Resource,
} from "../../cluster/discovery.js";
import type { Cluster } from "../../cluster/target.js";
import { groupBy, memoize } from "../../collections.js";
import { SetupError } from "../../errors.js";
import { groupKindOf } from "../../kubernetes/kinds.js";
import { Schema, versionOf } from "../../kubernetes/schema.js";
import { isMapping, listAt, type Mapping, mappingAt, textAt, type Value, valueAt } from "../../manifest/value.js";
import type { Manifest } from "../../units/unit.js";
import { count } from "../../words.js";
import { encodeRecord, encodeSnapshot, type Header } from "./format.js";
import { keyDefaultsIn } from "./key-defaults.js";
import { identityOfLive } from "./load.js";
import { recordOf } from "./record.js";

export interface ExportRequest {
  /** The objects to record. If absent, every object is recorded that no controller owns. */
  readonly declared?: readonly Pick<Manifest, "apiVersion" | "groupKind" | "namespace" | "name">[];
  /** Empty for all. Objects without a namespace are recorded either way. */
  readonly namespaces: readonly string[];
  readonly progress: (line: string) => void;
}

/** One kind in one namespace, or in all. */
interface Query {
  readonly resource: Resource;
  readonly namespace?: string;
  readonly names?: ReadonlySet<string>;
}

const PAGE_SIZE = 250;
const NEVER_APPLIED = /^(?:Event|Event\.events\.k8s\.io|Lease\.coordination\.k8s\.io)$/;

export function groupKindOfResource(resource: Resource): string {
  return groupKindOf(apiVersionOf(resource), resource.kind);
}

/** Returns `undefined` if the kind has no CRD, or the user may not read it. */
async function definitionOf(api: ApiClient, resource: Resource): Promise<Mapping | undefined> {
  if (Schema.ofBuiltIn(apiVersionOf(resource), resource.kind)) return undefined;
  const response = await api.request(
    "GET",
    `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${encodeURIComponent(`${resource.plural}.${resource.group}`)}`,
  );
  if (response.ok && isMapping(response.body)) return response.body;
  if (response.status === 403 || response.status === 404) return undefined;
  throw new SetupError(`the cluster could not give the CRD of ${resource.kind}: ${describeResponse(response)}`);
}

export async function exportSnapshot(
  { api, version }: Pick<Cluster, "api" | "version">,
  request: ExportRequest,
): Promise<{ text: string; objects: number; unreadable: Header["unreadable"] }> {
  const queries = queriesFor(await discoverResources(api), request);
  const records = new Map<string, string>();
  const unreadable: Header["unreadable"][number][] = [];
  const schemas: Mapping = {};
  const schemaFor = memoize(async (resource: Resource) => {
    const apiVersion = apiVersionOf(resource);
    const crd = await definitionOf(api, resource);
    const keys = crd && keyDefaultsIn(valueAt(versionOf(crd, apiVersion), ["schema", "openAPIV3Schema"]));
    if (keys) schemas[`${apiVersion} ${resource.kind}`] = keys;
    return crd ? Schema.ofCustom(crd, apiVersion) : Schema.ofBuiltIn(apiVersion, resource.kind);
  });

  let done = 0;
  await Promise.all(
    queries.map(async (query) => {
      const { resource, namespace } = query;
      const reason = await read(api, query, async (item) => {
        // A list's items do not repeat their kind.
        const object = { ...mappingAt(item), apiVersion: apiVersionOf(resource), kind: resource.kind };
        const identity = identityOfLive(object);
        records.set(identity, encodeRecord(recordOf(object, { identity, schema: await schemaFor(resource) })));
        if (records.size % 2000 === 0) request.progress(`Read ${count(records.size, "object")}.`);
      });
      if (reason) unreadable.push({ kind: groupKindOfResource(resource), namespace, reason });
      if (++done % 25 === 0 || done === queries.length)
        request.progress(`Read ${done} of ${count(queries.length, "list")}.`);
    }),
  );
  if (queries.length > 0 && unreadable.length === queries.length)
    throw new SetupError(
      "the cluster does not allow any of these kinds to be read. See docs/snapshots.md for the rights.",
    );
  const header = {
    takenAt: new Date().toISOString().replace(/\.\d+/, ""),
    kubernetesVersion: version,
    unreadable,
    schemas,
  };
  return { text: encodeSnapshot(header, records), objects: records.size, unreadable };
}

function queriesFor(resources: readonly Resource[], { declared, namespaces }: ExportRequest): Query[] {
  const versions = groupBy(
    resources.filter(({ verbs }) => verbs.includes("list") && verbs.includes("patch")),
    groupKindOfResource,
  );
  if (!declared) {
    return [...versions].flatMap(([kind, [resource]]): Query[] =>
      NEVER_APPLIED.test(kind)
        ? []
        : resource.namespaced && namespaces.length > 0
          ? namespaces.map((namespace) => ({ resource, namespace }))
          : [{ resource }],
    );
  }
  return [...groupBy(declared, ({ groupKind }) => groupKind)].flatMap(([kind, objects]) => {
    // Field names differ between API versions, so read the version that the manifests use, if it is served.
    const resource =
      versions.get(kind)?.find((served) => apiVersionOf(served) === objects[0].apiVersion) ?? versions.get(kind)?.[0];
    if (!resource) return [];
    return [...groupBy(objects, ({ namespace }) => (resource.namespaced ? namespace : undefined))]
      .filter(
        ([namespace]) =>
          namespace === undefined ||
          (isAddressable(namespace) && (namespaces.length === 0 || namespaces.includes(namespace))),
      )
      .map(([namespace, group]) => ({
        resource,
        namespace,
        names: new Set(group.map(({ name }) => name).filter(isAddressable)),
      }));
  });
}

/**
 * Passes each object to `take`. Returns "forbidden" if the user may not read the kind, and throws on other failures.
 */
async function read(
  api: ApiClient,
  { resource, namespace, names }: Query,
  take: (item: Value) => Promise<void>,
): Promise<string | undefined> {
  const reasonIn = (response: ApiResponse): string => {
    if (response.status === 403) return "forbidden";
    throw new SetupError(`the cluster could not list ${groupKindOfResource(resource)}: ${describeResponse(response)}`);
  };
  const isWanted = (item: Value): boolean =>
    names
      ? names.has(textAt(item, "metadata", "name") ?? "")
      : !listAt(item, "metadata", "ownerReferences").some((owner) => valueAt(owner, ["controller"]) === true);
  for (let token: string | undefined; ;) {
    const page = await api.request("GET", collectionPath(resource, namespace), {
      query: { limit: String(PAGE_SIZE), continue: token },
    });
    if (page.status === 403 && names) break;
    if (!page.ok) return reasonIn(page);
    for (const item of listAt(page.body as Value, "items").filter(isWanted)) await take(item);
    token = textAt(page.body as Value, "metadata", "continue") || undefined;
    if (!token) return undefined;
  }
  // A role may allow `get` on named objects alone.
  const answers = await Promise.all(
    [...names].map((name) => api.request("GET", objectPath(resource, { name, namespace }))),
  );
  for (const { ok, body } of answers) if (ok) await take(body as Value);
  return answers.filter(({ ok, status }) => !ok && status !== 404).map(reasonIn)[0];
}
