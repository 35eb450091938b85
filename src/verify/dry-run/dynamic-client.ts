import { setTimeout as delay } from "node:timers/promises";
import type { ApiClient, ApiResponse, Method, RequestOptions } from "../../cluster/api.js";
import {
  apiVersionOf,
  collectionPath,
  discoverResources,
  findResource,
  isAddressable,
  objectPath,
  type Resource,
} from "../../cluster/discovery.js";
import { groupKindOf, isCustomKind } from "../../kubernetes/kinds.js";
import { isMapping, type Mapping } from "../../manifest/value.js";
import type { Manifest } from "../../units/unit.js";

export type Address = Pick<Manifest, "apiVersion" | "kind" | "namespace" | "name">;

type Type = Pick<Address, "apiVersion" | "kind">;

/** How many times to retry a read and write when a controller writes in between. */
export const MAX_ATTEMPTS = 20;

/** Addresses objects by kind, namespace and name, and finds their URLs through the server's discovery API. */
export class DynamicClient {
  private resources: readonly Resource[] = [];

  constructor(readonly api: ApiClient) {}

  async discover(): Promise<void> {
    this.resources = await discoverResources(this.api);
  }

  resourceOf({ apiVersion, kind }: Type): Resource | undefined {
    return findResource(this.resources, apiVersion, kind);
  }

  servesGroup(group: string): boolean {
    return this.resources.some((resource) => resource.group === group);
  }

  /** Each `apiVersion` in which the kind is served. */
  versionsOf({ apiVersion, kind }: Type): string[] {
    return this.versionsNamed(kind).filter((other) => groupKindOf(other, kind) === groupKindOf(apiVersion, kind));
  }

  /** Each `apiVersion` of a built-in group that serves the kind. Kinds such as Ingress have moved between groups. */
  builtInVersionsOf(kind: string): string[] {
    return this.versionsNamed(kind).filter((apiVersion) => !isCustomKind(groupKindOf(apiVersion, kind)));
  }

  canAddress({ name, namespace }: Address): boolean {
    return isAddressable(name) && isAddressable(namespace || "default");
  }

  /** A POST goes to the object's collection. */
  request(
    method: Method,
    address: Address,
    options: RequestOptions & { subresource?: string } = {},
  ): Promise<ApiResponse> {
    const resource = this.resourceOf(address);
    if (!resource) return Promise.resolve({ status: 404, ok: false, body: `${address.kind} is not served` });
    const path =
      method === "POST"
        ? collectionPath(resource, address.namespace || "default")
        : objectPath(resource, address, options.subresource);
    return this.api.request(method, path, options);
  }

  async get(address: Address): Promise<Mapping | undefined> {
    const { ok, body } = await this.request("GET", address);
    return ok && isMapping(body) ? body : undefined;
  }

  private versionsNamed(kind: string): string[] {
    return this.resources.filter((resource) => resource.kind === kind).map(apiVersionOf);
  }
}

/** Resolves to whether the condition came true in time. A cancelled client ends the wait by rejecting. */
export async function until(condition: () => Promise<boolean>, timeoutMs: number): Promise<boolean> {
  const deadline = Date.now() + timeoutMs;
  for (let pause = 10; !(await condition()); pause = Math.min(pause * 1.5, 200)) {
    if (Date.now() > deadline) return false;
    await delay(pause);
  }
  return true;
}
