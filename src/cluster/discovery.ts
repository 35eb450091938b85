// Lists the resources that an API server offers, and builds their URL paths.
import * as z from "zod";
import { SetupError } from "../errors.js";
import { type ApiClient, describeResponse } from "./api.js";

export interface Resource {
  /** Empty for the core group. */
  group: string;
  version: string;
  kind: string;
  plural: string;
  shortNames: string[];
  namespaced: boolean;
  verbs: string[];
  subresources: string[];
}

export interface ObjectAddress {
  name: string;
  /** Ignored for a cluster-scoped resource; `default` when omitted. */
  namespace?: string;
}

const AGGREGATED_DISCOVERY = ["v2", "v2beta1"]
  .map((version) => `application/json;g=apidiscovery.k8s.io;v=${version};as=APIGroupDiscoveryList`)
  .join(",");

const resourceSchema = z.object({
  resource: z.string(),
  responseKind: z.object({ kind: z.string() }).nullish(),
  shortNames: z.array(z.string()).nullish(),
  scope: z.string(),
  verbs: z.array(z.string()).nullish(),
  subresources: z.array(z.object({ subresource: z.string() })).default([]),
});

const groupSchema = z.object({
  metadata: z.object({ name: z.string().default("") }),
  versions: z.array(z.object({ version: z.string(), resources: z.array(resourceSchema).default([]) })).default([]),
});

const groupListSchema = z.object({ items: z.array(groupSchema) });

/** Every resource in every served version. A group's preferred version comes first. */
export async function discoverResources(api: ApiClient, signal?: AbortSignal): Promise<Resource[]> {
  const groups = await Promise.all(["/api", "/apis"].map((path) => readGroups(api, path, signal)));
  return groups.flat().flatMap(resourcesOf);
}

export function apiVersionOf({ group, version }: Resource): string {
  return group === "" ? version : `${group}/${version}`;
}

export function findResource(resources: readonly Resource[], apiVersion: string, kind: string): Resource | undefined {
  return resources.find((resource) => resource.kind === kind && apiVersionOf(resource) === apiVersion);
}

/** Without a namespace, the path of a namespaced resource covers all namespaces. */
export function collectionPath(resource: Resource, namespace?: string): string {
  const root = resource.group === "" ? ["api"] : ["apis", resource.group];
  const scope = resource.namespaced && namespace ? ["namespaces", namespace] : [];
  return toPath([...root, resource.version, ...scope, resource.plural]);
}

export function objectPath(resource: Resource, { name, namespace }: ObjectAddress, subresource?: string): string {
  const collection = collectionPath(resource, namespace === undefined || namespace === "" ? "default" : namespace);
  return collection + toPath(subresource === undefined ? [name] : [name, subresource]);
}

/**
 * Whether a name is safe in a URL path. The server decodes a path before routing, so an encoded "/" or ".." would still
 * reach another object.
 */
export function isAddressable(name: string): boolean {
  return !["", ".", ".."].includes(name) && !/[/%]/.test(name);
}

function toPath(segments: string[]): string {
  const invalid = segments.find((segment) => !isAddressable(segment));
  if (invalid !== undefined) {
    throw new RangeError(
      `The name ${JSON.stringify(invalid)} may not be empty, be "." or "..", or contain "/" or "%".`,
    );
  }
  return segments.map((segment) => `/${encodeURIComponent(segment)}`).join("");
}

async function readGroups(api: ApiClient, path: string, signal?: AbortSignal): Promise<z.infer<typeof groupSchema>[]> {
  const response = await api.request("GET", path, { accept: `${AGGREGATED_DISCOVERY},application/json`, signal });
  if (!response.ok) throw new SetupError(`The API server refused to list its resources: ${describeResponse(response)}`);
  const list = groupListSchema.safeParse(response.body);
  if (!list.success) {
    throw new SetupError("The API server does not offer aggregated discovery. Use Kubernetes 1.27 or later.");
  }
  return list.data.items;
}

function resourcesOf(group: z.infer<typeof groupSchema>): Resource[] {
  return group.versions.flatMap(({ version, resources }) =>
    resources.flatMap(({ resource, responseKind, shortNames, scope, verbs, subresources }) => {
      // An entry without a kind exists only to list subresources.
      if (!responseKind?.kind) return [];
      return {
        group: group.metadata.name,
        version,
        kind: responseKind.kind,
        plural: resource,
        shortNames: shortNames ?? [],
        namespaced: scope === "Namespaced",
        verbs: verbs ?? [],
        subresources: subresources.map(({ subresource }) => subresource),
      };
    }),
  );
}
