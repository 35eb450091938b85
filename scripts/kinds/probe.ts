import { setTimeout as delay } from "node:timers/promises";
import { z } from "zod";
import { type ApiClient, type ApiResponse, describeResponse } from "../../src/cluster/api.js";
import {
  apiVersionOf,
  collectionPath,
  discoverResources,
  findResource,
  objectPath,
  type Resource,
} from "../../src/cluster/discovery.js";
import { serverVersion } from "../../src/cluster/life-cycle.js";
import { type Sample, sampleDefinition, samples } from "./samples.js";

export interface KindFacts {
  namespaced: boolean;
  scalable: boolean;
  unconditionalUpdate: boolean;
  createOnUpdate: boolean;
}

export interface KindTable {
  kubernetesVersion: string;
  kinds: Record<string, KindFacts>;
}

const DRY_RUN = { dryRun: "All" };
const DISCOVERY_TIMEOUT_MS = 30_000;
const liveObjectSchema = z.looseObject({ metadata: z.looseObject({}) });

/** Needs a fresh server, and leaves a sample of each kind on it. Throws if a custom resource breaks the rules' premise. */
export async function probeKinds(api: ApiClient): Promise<KindTable> {
  const resources = writableKinds(await discoverResources(api));
  const unsampled = [...resources.keys()].filter((key) => !(key in samples));
  if (unsampled.length > 0) throw new Error(`Add a sample to scripts/kinds/samples.ts for: ${unsampled.join(", ")}`);

  const kinds: KindTable["kinds"] = {};
  for (const [key, resource] of [...resources].sort(([a], [b]) => (a < b ? -1 : 1))) {
    kinds[key] = await probeKind(api, resource, samples[key] ?? {});
  }

  const custom = await probeKind(api, await sampleCustomResource(api), {});
  if (custom.unconditionalUpdate || custom.createOnUpdate) {
    throw new Error(`The rules assume that a custom resource allows neither update, but: ${JSON.stringify(custom)}`);
  }
  return { kubernetesVersion: (await serverVersion(api)).replace(/^v|[-+].*$/g, ""), kinds };
}

/** The preferred version of each kind that can be created and updated, by Kind.group. */
function writableKinds(resources: Resource[]): Map<string, Resource> {
  const byKey = new Map<string, Resource>();
  for (const resource of resources) {
    const key = resource.group === "" ? resource.kind : `${resource.kind}.${resource.group}`;
    const isWritable = resource.verbs.includes("create") && resource.verbs.includes("update");
    if (isWritable && !byKey.has(key)) byKey.set(key, resource);
  }
  return byKey;
}

async function probeKind(api: ApiClient, resource: Resource, sample: Sample): Promise<KindFacts> {
  const metadata = { name: sample.metadata?.name ?? "sample" };
  const body = { ...sample, apiVersion: apiVersionOf(resource), kind: resource.kind, metadata };
  const path = objectPath(resource, metadata);
  const unexpected = (step: string, response: ApiResponse): Error =>
    new Error(`${step} of ${path} gave ${describeResponse(response)}`);

  const whenMissing = await api.request("PUT", path, { body, query: DRY_RUN });
  if (![201, 404].includes(whenMissing.status)) throw unexpected("An update before the create", whenMissing);

  const created = await api.request("POST", collectionPath(resource, "default"), { body });
  if (!created.ok) throw unexpected("The create", created);

  // The sample as written would lack generated fields that are immutable, and be refused for that instead.
  const live = liveObjectSchema.parse(created.body);
  const unversioned = { ...live, metadata: { ...live.metadata, resourceVersion: undefined } };
  const whenPresent = await api.request("PUT", path, { body: unversioned, query: DRY_RUN });
  const needsVersion = /resourceVersion.*must be specified for an update/.test(describeResponse(whenPresent));
  if (!whenPresent.ok && !needsVersion) throw unexpected("An update with no resourceVersion", whenPresent);

  return {
    namespaced: resource.namespaced,
    scalable: resource.subresources.includes("scale"),
    unconditionalUpdate: whenPresent.ok,
    createOnUpdate: whenMissing.ok,
  };
}

/** The resource of the sample CustomResourceDefinition, once the server serves it. */
async function sampleCustomResource(api: ApiClient): Promise<Resource> {
  const { group, names } = sampleDefinition.spec;
  const signal = AbortSignal.timeout(DISCOVERY_TIMEOUT_MS);
  for (;;) {
    const resource = findResource(await discoverResources(api, signal), `${group}/v1`, names.kind);
    if (resource) return resource;
    await delay(50);
  }
}
