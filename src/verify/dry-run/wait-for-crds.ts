import { randomUUID } from "node:crypto";
import { APPLY_PATCH } from "../../cluster/api.js";
import { listAt, textAt, type Value } from "../../manifest/value.js";
import { type Address, type DynamicClient, until } from "./dynamic-client.js";

const TIMEOUT_MS = 20_000;
const FINAL_STATES = ["Established=True", "NamesAccepted=False", "InvalidCABundle"];

/** The group of a marker CRD that `waitForCrds` edits. It is random, so that no manifest can collide with it. */
const GROUP = `${randomUUID()}.ssa-lint.invalid`;
const MARKER: Address = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  namespace: "",
  name: `markers.${GROUP}`,
};

/** Waits until the server accepts objects of these CRDs, and validates them with the latest schemas. */
export async function waitForCrds(objects: DynamicClient, crds: readonly Address[]): Promise<void> {
  if (crds.length === 0) return;
  await waitUntilEstablished(objects, crds);
  // Nothing in a CRD's status says that a changed schema is in force. But the server takes up CRD changes in order,
  // so once a later change to another CRD shows in discovery, the earlier ones have been taken up.
  const kind = "Marker";
  const version = `v${randomUUID()}`;
  const schema = { openAPIV3Schema: { type: "object" } };
  const versions = ["v1", version].map((name) => ({ name, served: true, storage: name === "v1", schema }));
  const spec = { group: GROUP, scope: "Cluster", names: { kind, plural: "markers" }, versions };
  await objects.request("PATCH", MARKER, {
    body: { apiVersion: MARKER.apiVersion, kind: MARKER.kind, metadata: { name: MARKER.name }, spec },
    contentType: APPLY_PATCH,
    query: { fieldManager: "ssa-lint" },
  });
  await until(async () => {
    await objects.discover();
    return objects.resourceOf({ apiVersion: `${GROUP}/${version}`, kind }) !== undefined;
  }, TIMEOUT_MS);
}

/** Waits until each CRD is established, or its status shows that it will not be. */
export async function waitUntilEstablished(objects: DynamicClient, crds: readonly Address[]): Promise<void> {
  await Promise.all(crds.map((crd) => until(async () => isInFinalState(await objects.get(crd)), TIMEOUT_MS)));
}

function isInFinalState(crd: Value | undefined): boolean {
  const states = listAt(crd, "status", "conditions").flatMap((condition) => [
    `${textAt(condition, "type") ?? ""}=${textAt(condition, "status") ?? ""}`,
    textAt(condition, "reason"),
  ]);
  return crd === undefined || FINAL_STATES.some((state) => states.includes(state));
}
