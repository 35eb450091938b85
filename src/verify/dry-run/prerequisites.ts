// Creates the objects that a real cluster would have and that a manifest depends on, such as a claim's volume.
import { MERGE_PATCH } from "../../cluster/api.js";
import { isAddressable } from "../../cluster/discovery.js";
import { isSameValue, type Mapping, mappingAt, textAt, valueAt } from "../../manifest/value.js";
import type { Manifest } from "../../units/unit.js";
import { type Address, type DynamicClient, until } from "./dynamic-client.js";

const TIMEOUT_MS = 8_000;
const BINDER = { fieldManager: "kube-controller-manager" };

/**
 * The token controller deletes a token Secret whose ServiceAccount is missing. Returns the objects that were created.
 */
export async function provideAccount(
  objects: DynamicClient,
  { groupKind, body, namespace }: Manifest,
): Promise<Address[]> {
  const name = textAt(body, "metadata", "annotations", "kubernetes.io/service-account.name") ?? "";
  if (groupKind !== "Secret" || !isAddressable(name) || !isAddressable(namespace)) return [];
  return create(objects, { apiVersion: "v1", kind: "ServiceAccount", namespace, name }, {});
}

/** Only a bound claim may be resized, and nothing provisions volumes here. */
export function needsVolume(before: Manifest, head: Manifest): boolean {
  const differs = (name: string): boolean =>
    !isSameValue(valueAt(before.body, ["spec", name]), valueAt(head.body, ["spec", name]));
  return head.groupKind === "PersistentVolumeClaim" && ["resources", "volumeAttributesClassName"].some(differs);
}

/** Binds the claim to a volume like one that a provisioner would create. Returns the objects that were created. */
export async function provideVolume(
  objects: DynamicClient,
  claim: Manifest,
  hasControllers: boolean,
): Promise<Address[]> {
  const live = await objects.get(claim);
  if (!live) return [];
  const uid = textAt(live, "metadata", "uid") ?? "";
  const { resources, volumeName, ...spec } = mappingAt(live, "spec");
  const { accessModes, storageClassName, volumeMode, volumeAttributesClassName } = spec;
  const name = typeof volumeName === "string" ? volumeName : `pvc-${uid}`;
  const capacity = mappingAt(resources, "requests");
  const volume = {
    ...{ capacity, accessModes, storageClassName, volumeMode, volumeAttributesClassName },
    claimRef: { apiVersion: "v1", kind: claim.kind, namespace: claim.namespace, name: claim.name, uid },
    csi: { driver: "ssa-lint.invalid", volumeHandle: uid },
  };
  const address = { apiVersion: "v1", kind: "PersistentVolume", namespace: "", name };
  const created = await create(objects, address, { spec: volume });
  const isBound = async (): Promise<boolean> => textAt(await objects.get(claim), "status", "phase") === "Bound";
  if (!hasControllers || !(await until(isBound, TIMEOUT_MS))) {
    const options = { contentType: MERGE_PATCH, query: BINDER };
    const status = { phase: "Bound", capacity, accessModes };
    await objects.request("PATCH", claim, { ...options, body: { spec: { volumeName: name } } });
    await objects.request("PATCH", claim, { ...options, subresource: "status", body: { status } });
  }
  return created;
}

async function create(objects: DynamicClient, address: Address, content: object): Promise<Address[]> {
  const metadata: Mapping = { name: address.name };
  return (await objects.request("POST", address, { body: { metadata, ...content } })).ok ? [address] : [];
}
