// The throwaway cluster's housekeeping: what must exist before a deploy, and clearing up for the next wave.
import { APPLY_PATCH, MERGE_PATCH } from "../cluster/api.js";
import { collectionPath, isAddressable } from "../cluster/discovery.js";
import { groupBy } from "../collections.js";
import { SetupError } from "../errors.js";
import { CRD } from "../kubernetes/kinds.js";
import { identityOf, type Manifest } from "../manifest/unit.js";
import { listAt, textAt, type Value, valueAt } from "../manifest/value.js";
import { API_SERVICE, NEVER_STORED } from "./disarm.js";
import type { Address, Objects } from "./objects.js";
import { until } from "./until.js";

const PATIENCE_MS = 20_000;
const MARKER: Address = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  namespace: "",
  name: "markers.ssa-lint.invalid",
};

export class Stage {
  private readonly namespaces = new Set<string>();
  /** What the cluster came with, by kind. */
  private readonly natives = new Map<string, Set<string>>();
  private markers = 0;

  constructor(private readonly objects: Objects) {}

  async prepare(manifests: readonly Manifest[]): Promise<void> {
    const names = manifests.map((manifest) =>
      manifest.groupKind === "Namespace" ? manifest.name : manifest.namespace,
    );
    const missing = [...new Set(names)].filter((name) => isAddressable(name) && !this.namespaces.has(name));
    for (const name of missing) this.namespaces.add(name);
    await Promise.all(
      [...groupBy(manifests, ({ groupKind }) => groupKind).values()].map(([sample]) => this.noteNatives(sample)),
    );
    await Promise.all(
      missing.map((name) => this.objects.api.request("POST", "/api/v1/namespaces", { body: { metadata: { name } } })),
    );
  }

  /** The cluster's own objects are left alone: their owners here are not those in the user's cluster. */
  mayStore(manifest: Manifest): boolean {
    const { groupKind, body } = manifest;
    if (groupKind === "Namespace") return true;
    if (groupKind === API_SERVICE && this.objects.servesGroup(textAt(body, "spec", "group") ?? "")) return false;
    const isGenerated = !textAt(body, "metadata", "name");
    return !isGenerated && !NEVER_STORED.has(groupKind) && !this.natives.get(groupKind)?.has(identityOf(manifest));
  }

  /** Waits until objects can be made of these CRDs, by their latest schemas. */
  async establish(crds: readonly Manifest[]): Promise<void> {
    if (crds.length === 0) return;
    const isDecided = (live: Value | undefined): boolean =>
      live === undefined ||
      listAt(live, "status", "conditions").some((condition) =>
        ["Established True", "NamesAccepted False"].includes(
          `${textAt(condition, "type") ?? ""} ${textAt(condition, "status") ?? ""}`,
        ),
      );
    await Promise.all(crds.map((crd) => until(async () => isDecided(await this.objects.get(crd)), PATIENCE_MS)));
    // Nothing in a CRD's status says that a changed schema is in force. But the server takes up CRD changes in order,
    // so once a later change to another CRD shows in discovery, the earlier ones have been taken up.
    const version = `v${++this.markers}`;
    const versions = Array.from({ length: this.markers }, (_, index) => ({
      name: `v${index + 1}`,
      served: true,
      storage: index === 0,
      schema: { openAPIV3Schema: { type: "object" } },
    }));
    const spec = {
      group: "ssa-lint.invalid",
      scope: "Cluster",
      names: { kind: "Marker", plural: "markers" },
      versions,
    };
    const body = { apiVersion: MARKER.apiVersion, kind: MARKER.kind, metadata: { name: MARKER.name }, spec };
    await this.objects.request("PATCH", MARKER, {
      body,
      contentType: APPLY_PATCH,
      query: { fieldManager: "ssa-lint", force: "true" },
    });
    await until(async () => {
      await this.objects.discover();
      return (
        this.objects.resourceOf({ ...MARKER, apiVersion: `${spec.group}/${version}`, kind: "Marker" }) !== undefined
      );
    }, PATIENCE_MS);
  }

  async remove(manifests: readonly Manifest[]): Promise<void> {
    const byStep = groupBy(manifests, ({ groupKind }) => groupKind === CRD);
    for (const isCrd of [false, true])
      await Promise.all((byStep.get(isCrd) ?? []).map((manifest) => this.removeOne(manifest)));
    if (byStep.has(true)) await this.objects.discover();
  }

  private async removeOne(manifest: Manifest): Promise<void> {
    const { objects } = this;
    // Deleting a namespace takes seconds; a bare update takes everything off it at once.
    if (manifest.groupKind === "Namespace")
      return void (await objects.request("PUT", manifest, { body: { metadata: { name: manifest.name } } }));
    await objects.request("DELETE", manifest, { body: { propagationPolicy: "Background", gracePeriodSeconds: 0 } });
    const isGone = await until(async () => {
      const live = await objects.get(manifest);
      // The server's own finalizer on a CRD clears its storage, and must be left to finish.
      const ours = listAt(live, "metadata", "finalizers").filter(
        (name) => name === "customresourcecleanup.apiextensions.k8s.io",
      );
      if (listAt(live, "metadata", "finalizers").length > ours.length) {
        await objects.request("PATCH", manifest, {
          contentType: MERGE_PATCH,
          body: { metadata: { finalizers: ours } },
        });
      }
      // A controller may have made its own in place of ours, as for a namespace's default account.
      return !live || valueAt(live, ["metadata", "deletionTimestamp"]) === undefined;
    }, PATIENCE_MS);
    if (!isGone)
      throw new SetupError(
        `the throwaway cluster did not delete ${manifest.kind} ${manifest.name}, so the rehearsal cannot go on.`,
      );
  }

  private async noteNatives(sample: Manifest): Promise<void> {
    const resource = this.objects.resourceOf(sample);
    const { groupKind } = sample;
    if (!resource || this.natives.has(groupKind)) return;
    const accept = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";
    const { body } = await this.objects.api.request("GET", collectionPath(resource), { accept });
    const identities = listAt(body as Value, "items").map((item) =>
      identityOf({
        groupKind,
        namespace: textAt(item, "metadata", "namespace") ?? "",
        name: textAt(item, "metadata", "name") ?? "",
      }),
    );
    this.natives.set(groupKind, new Set(identities));
  }
}
