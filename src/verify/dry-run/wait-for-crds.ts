import { randomUUID } from "node:crypto";
import { APPLY_PATCH } from "../../cluster/api.js";
import { listAt, textAt, type Value } from "../../manifest/value.js";
import { type Address, type DynamicClient, until } from "./dynamic-client.js";

const PATIENCE_MS = 20_000;
const DECISIONS = ["Established=True", "NamesAccepted=False", "InvalidCABundle"];

/** Random, so that no manifest can collide with the marker. */
const GROUP = `${randomUUID()}.ssa-lint.invalid`;
const MARKER: Address = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  namespace: "",
  name: `markers.${GROUP}`,
};

/** Waits until objects can be made of these CRDs, by their latest schemas. */
export async function waitForCrds(objects: DynamicClient, crds: readonly Address[]): Promise<void> {
  if (crds.length === 0) return;
  await awaitDecisions(objects, crds);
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
  }, PATIENCE_MS);
}

/** Waits until each CRD is established, or is known not to be. */
export async function awaitDecisions(objects: DynamicClient, crds: readonly Address[]): Promise<void> {
  await Promise.all(crds.map((crd) => until(async () => isDecided(await objects.get(crd)), PATIENCE_MS)));
}

function isDecided(crd: Value | undefined): boolean {
  const states = listAt(crd, "status", "conditions").flatMap((condition) => [
    `${textAt(condition, "type") ?? ""}=${textAt(condition, "status") ?? ""}`,
    textAt(condition, "reason"),
  ]);
  return crd === undefined || DECISIONS.some((state) => states.includes(state));
}
