import { type ApiClient, type ApiResponse, type Method, type RequestOptions } from "../cluster/api.js";
import {
  collectionPath,
  discoverResources,
  findResource,
  isAddressable,
  objectPath,
  type Resource,
} from "../cluster/discovery.js";
import type { Manifest } from "../manifest/unit.js";
import { isMapping, type Mapping } from "../manifest/value.js";
import { code } from "../words.js";

export type Address = Pick<Manifest, "apiVersion" | "kind" | "namespace" | "name">;

/** A cluster's API by object, not by URL. */
export class Objects {
  private resources: readonly Resource[] = [];

  constructor(readonly api: ApiClient) {}

  async discover(): Promise<void> {
    this.resources = await discoverResources(this.api);
  }

  resourceOf({ apiVersion, kind }: Address): Resource | undefined {
    return findResource(this.resources, apiVersion, kind);
  }

  servesGroup(group: string): boolean {
    return this.resources.some((resource) => resource.group === group);
  }

  /** Why no request can be made for this object, if so. */
  obstacleTo(address: Address): string | undefined {
    const resource = this.resourceOf(address);
    if (!resource?.verbs.includes("patch"))
      return `that server has no ${code(`${address.apiVersion} ${address.kind}`)}`;
    return isAddressable(address.name) && isAddressable(address.namespace || "default")
      ? undefined
      : "its name or namespace cannot be part of a URL";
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
}
