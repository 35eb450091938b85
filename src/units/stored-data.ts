// Which objects hold data that is lost with them.
import { CRD } from "../kubernetes/kinds.js";
import { listAt, textAt } from "../manifest/value.js";
import type { Manifest } from "./unit.js";

export const CLAIM = "PersistentVolumeClaim";
export const VOLUME = "PersistentVolume";
export const NAMESPACE = "Namespace";
const STATEFUL_SET = "StatefulSet.apps";

export function mayHoldData({ groupKind }: Pick<Manifest, "groupKind">): boolean {
  return [CLAIM, VOLUME, NAMESPACE, CRD].includes(groupKind);
}

export function claimTemplatesOf({ groupKind, body }: Manifest): string[] {
  const templates = groupKind === STATEFUL_SET ? listAt(body, "spec", "volumeClaimTemplates") : [];
  return templates.flatMap((template) => textAt(template, "metadata", "name") ?? []);
}

/** A StatefulSet's claims outlive it, unless it says otherwise. */
export function deletesItsClaims(object: Manifest): boolean {
  const policy = textAt(object.body, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted");
  return policy === "Delete" && claimTemplatesOf(object).length > 0;
}

/** Whether the storage behind a volume or a claim outlives it, as far as the repository shows. */
export function isRetained(object: Manifest, lookUp: (kind: string, name: string) => Manifest | undefined): boolean {
  const { groupKind, body } = object;
  // A volume that a person creates is retained by default, and one that a class provisions is not.
  if (groupKind === VOLUME) return (textAt(body, "spec", "persistentVolumeReclaimPolicy") ?? "Retain") === "Retain";
  if (groupKind !== CLAIM) return false;
  const [volumeName, className] = [textAt(body, "spec", "volumeName"), textAt(body, "spec", "storageClassName")];
  const volume = volumeName ? lookUp(VOLUME, volumeName) : undefined;
  if (volume) return isRetained(volume, lookUp);
  // With an empty class, the claim binds only to a volume that was created by hand.
  if (className === "") return true;
  return className !== undefined && textAt(lookUp("StorageClass", className)?.body, "reclaimPolicy") === "Retain";
}
