// Creates the namespaces that a group needs in the throwaway cluster, and deletes the group's objects afterwards.
import { MERGE_PATCH } from "../../cluster/api.js";
import { collectionPath, isAddressable } from "../../cluster/discovery.js";
import { groupBy } from "../../collections.js";
import { SetupError } from "../../errors.js";
import { API_SERVICE, CRD, groupKindOf } from "../../kubernetes/kinds.js";
import { listAt, textAt, type Value, valueAt } from "../../manifest/value.js";
import { identityOf, type Manifest } from "../../units/unit.js";
import { type Address, type DynamicClient, until } from "./dynamic-client.js";
import { NEVER_STORED } from "./sanitize.js";

const TIMEOUT_MS = 20_000;

export class ClusterSetup {
  private readonly namespaces = new Set<string>();
  /** The identities of the objects that a new cluster already has, by kind. */
  private readonly preexistingObjects = new Map<string, Set<string>>();

  constructor(private readonly objects: DynamicClient) {}

  async prepare(manifests: readonly Manifest[]): Promise<void> {
    const names = manifests.map((manifest) =>
      manifest.groupKind === "Namespace" ? manifest.name : manifest.namespace,
    );
    const missing = [...new Set(names)].filter((name) => isAddressable(name) && !this.namespaces.has(name));
    for (const name of missing) this.namespaces.add(name);
    await Promise.all(
      [...groupBy(manifests, ({ groupKind }) => groupKind).values()].map(([sample]) => this.notePreexisting(sample)),
    );
    await Promise.all(
      missing.map((name) => this.objects.api.request("POST", "/api/v1/namespaces", { body: { metadata: { name } } })),
    );
  }

  /** The objects that a new cluster comes with are never changed, since their managers differ in the user's cluster. */
  mayStore(manifest: Manifest): boolean {
    const { groupKind, body } = manifest;
    if (groupKind === "Namespace") return true;
    if (groupKind === API_SERVICE && this.objects.servesGroup(textAt(body, "spec", "group") ?? "")) return false;
    const isGenerated = !textAt(body, "metadata", "name");
    return (
      !isGenerated && !NEVER_STORED.has(groupKind) && !this.preexistingObjects.get(groupKind)?.has(identityOf(manifest))
    );
  }

  async remove(addresses: readonly Address[]): Promise<void> {
    const crds = addresses.filter(({ apiVersion, kind }) => groupKindOf(apiVersion, kind) === CRD);
    const others = addresses.filter((address) => !crds.includes(address));
    // CRDs go last, because a CRD cannot be deleted while one of its objects still has a finalizer.
    for (const group of [others, crds]) await Promise.all(group.map((address) => this.removeOne(address)));
    if (crds.length > 0) await this.objects.discover();
  }

  private async removeOne(stored: Address): Promise<void> {
    const { objects } = this;
    // The change may have retired the version in which the object was stored.
    const address = objects.resourceOf(stored)
      ? stored
      : { ...stored, apiVersion: objects.versionsOf(stored)[0] ?? "" };
    // Deleting a namespace takes seconds. An update with only its name clears its labels and annotations at once.
    if (address.apiVersion === "v1" && address.kind === "Namespace") {
      await objects.request("PUT", address, { body: { metadata: { name: address.name } } });
      return;
    }
    await objects.request("DELETE", address, { body: { propagationPolicy: "Background", gracePeriodSeconds: 0 } });
    const isGone = await until(async () => {
      const live = await objects.get(address);
      // The server's own finalizer on a CRD clears its storage, and must be left to finish.
      const finalizers = listAt(live, "metadata", "finalizers");
      const kept = finalizers.filter((name) => name === "customresourcecleanup.apiextensions.k8s.io");
      if (finalizers.length > kept.length) {
        await objects.request("PATCH", address, {
          contentType: MERGE_PATCH,
          body: { metadata: { finalizers: kept } },
        });
      }
      // A controller may have recreated the object already, as it does a namespace's default ServiceAccount.
      return !live || valueAt(live, ["metadata", "deletionTimestamp"]) === undefined;
    }, TIMEOUT_MS);
    if (!isGone)
      throw new SetupError(
        `the throwaway cluster did not delete ${address.kind} ${address.name}, so the rehearsal cannot go on.`,
      );
  }

  private async notePreexisting(sample: Manifest): Promise<void> {
    const resource = this.objects.resourceOf(sample);
    const { groupKind } = sample;
    if (!resource || this.preexistingObjects.has(groupKind)) return;
    const accept = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";
    const { body } = await this.objects.api.request("GET", collectionPath(resource), { accept });
    const identities = listAt(body as Value, "items").map((item) =>
      identityOf({
        groupKind,
        namespace: textAt(item, "metadata", "namespace") ?? "",
        name: textAt(item, "metadata", "name") ?? "",
      }),
    );
    this.preexistingObjects.set(groupKind, new Set(identities));
  }
}
