// Plays the controllers, and notes what a user would miss if a deploy took it away.
import { expect } from "@jest/globals";
import { isServerSide } from "../../../../src/appliers/appliers.js";
import { APPLY_PATCH } from "../../../../src/cluster/api.js";
import { isCustomKind } from "../../../../src/kubernetes/kinds.js";
import { annotationBytesOf } from "../../../../src/kubernetes/last-applied.js";
import { isSameValue, listAt, type Path, type Value, valueAt, withValue } from "../../../../src/manifest/value.js";
import type { Claim } from "../../../../src/rules/claims.js";
import { holds } from "../../../../src/rules/expression.js";
import { type Address, type DynamicClient, MAX_ATTEMPTS } from "../../../../src/verify/dry-run/dynamic-client.js";
import { candidatesFor, managerOf } from "../../../../src/verify/dry-run/stand-in.js";
import { waitForCrds } from "../../../../src/verify/dry-run/wait-for-crds.js";
import type { KubernetesObject } from "./examples.js";
import type { Tool } from "./histories.js";
import type { Trial } from "./trials.js";

export interface LiveValue {
  readonly address: Address;
  readonly path: Path;
  readonly value: Value;
}

export function addressOf({ apiVersion, kind, metadata }: KubernetesObject): Address {
  return { apiVersion, kind, name: metadata.name, namespace: metadata.namespace ?? "" };
}

export async function createNamespacesAndCrds(cluster: DynamicClient, trials: readonly Trial[]): Promise<void> {
  await cluster.discover();
  const namespaces = new Set(
    trials.flatMap(({ objects }) => objects.flatMap(({ metadata }) => metadata.namespace ?? [])),
  );
  const crds = trials.flatMap(({ definitions }) => definitions);
  await Promise.all([
    ...[...namespaces].map((name) =>
      cluster.api.request("POST", "/api/v1/namespaces", { body: { metadata: { name } } }),
    ),
    ...crds.map((body) => cluster.request("POST", addressOf(body), { body })),
  ]);
  await waitForCrds(cluster, crds.map(addressOf));
}

const MOST_ANNOTATION_BYTES = 256 * 1024;

/** Some wrong examples are refused from the start, so the cluster never had them. */
export async function isInstallable(cluster: DynamicClient, object: KubernetesObject, tool: Tool): Promise<boolean> {
  const keepsRecord = tool === "kubectl-client" || tool === "argocd";
  if (!object.metadata.name || (keepsRecord && annotationBytesOf(object as never) > MOST_ANNOTATION_BYTES))
    return false;
  const query = { dryRun: "All", fieldManager: "test" };
  // kubectl leaves the version out when it creates an object, and Helm does the same.
  const { ok } = isServerSide(tool)
    ? await cluster.request("PATCH", addressOf(object), { query, contentType: APPLY_PATCH, body: object })
    : await cluster.request("POST", addressOf(object), {
        query,
        body: { ...object, metadata: { ...object.metadata, resourceVersion: undefined } },
      });
  return ok;
}

async function write(
  cluster: DynamicClient,
  { address, path, value }: LiveValue,
  fieldManager: string,
): Promise<boolean> {
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const body = withValue(await cluster.get(address), path, value);
    const { ok, status } = await cluster.request("PUT", address, { query: { fieldManager }, body });
    if (status !== 409) return ok;
  }
  return false;
}

/** A record that a controller keeps for itself, such as a rollout's number. The help says that it goes. */
function isOnlyARecord({ rule, path }: Claim): boolean {
  return rule.id === "reloader-marker" || (path[1] === "annotations" && rule.id !== "rollout-traffic-routing");
}

/** Makes each claim's write. Resolves to the values that must outlast the next deploys. */
export async function playControllers(
  cluster: DynamicClient,
  { title, claims, installed }: Trial,
): Promise<LiveValue[]> {
  const valuesToKeep: LiveValue[] = [];
  for (const address of installed.map(addressOf)) {
    const uid = valueAt(await cluster.get(address), ["metadata", "uid"]);
    valuesToKeep.push({ address, path: ["metadata", "uid"], value: uid });
    const own = claims.filter(({ target }) => target.kind === address.kind && target.name === address.name);
    for (const claim of own) {
      // Inside a custom resource's list, these controllers only spell the manifest's own value differently.
      if (isCustomKind(claim.target.groupKind) && claim.path.some((step) => typeof step === "number")) continue;
      if (claim.spec.unless && holds(claim.spec.unless, claim.bindings)) continue;
      let written: LiveValue | undefined;
      for (const value of candidatesFor(claim)) {
        const candidate = { address, path: claim.path, value };
        written ??= (await write(cluster, candidate, managerOf(claim))) ? candidate : undefined;
      }
      if (!written && valueAt(claim.target.body, claim.path) !== undefined)
        throw new Error(`${title}: the server refuses every write to ${claim.path.join(".")}`);
      if (written && !isOnlyARecord(claim)) valuesToKeep.push(written);
    }
    // A controller also writes keys that the manifest never had, such as the private key beside a certificate.
    if (own.some(({ path }) => path[0] === "data")) {
      const key = { address, path: ["data", "not-in-the-manifest"], value: "a2VwdA==" };
      expect(await write(cluster, key, managerOf(own[0]))).toBe(true);
      valuesToKeep.push(key);
    }
  }
  return valuesToKeep;
}

export async function lostAmong(cluster: DynamicClient, values: readonly LiveValue[]): Promise<LiveValue[]> {
  const live = await Promise.all(values.map(({ address }) => cluster.get(address)));
  return values.filter(({ path, value }, index) => !contains(valueAt(live[index], path), value));
}

/** Whether the live value has all of the wanted one. The server adds defaults, and drops what is empty. */
export function contains(live: Value | undefined, wanted: Value): boolean {
  if (wanted === null) return true;
  if (typeof wanted !== "object") return isSameValue(live, wanted);
  if (Array.isArray(wanted)) return wanted.every((item) => listAt(live).some((other) => contains(other, item)));
  return Object.entries(wanted).every(([key, child]) => contains(valueAt(live, [key]), child));
}
