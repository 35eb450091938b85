// A manifest can come from anyone's pull request. Nothing in it may make the throwaway cluster run a Pod, call an
// address or touch a file.
import { randomUUID } from "node:crypto";
import { API_SERVICE, CRD } from "../../kubernetes/kinds.js";
import { type Mapping, mappingAt, textAt, valueAt, without, withValue } from "../../manifest/value.js";

/** No manifest can create this Service, as none can know its name. */
const NOWHERE = { namespace: "kube-system", name: `nowhere-${randomUUID()}` };

const CONVERSION = ["spec", "conversion"];
const CLIENT = [...CONVERSION, "webhook", "clientConfig"];
const RECLAIM = ["spec", "persistentVolumeReclaimPolicy"];

export function hasConversionWebhook({ groupKind, body }: { groupKind: string; body: Mapping }): boolean {
  return groupKind === CRD && Boolean(valueAt(body, CLIENT));
}

/** Admission webhooks need no change here: the server's plugins for them are off. */
export function sanitize(groupKind: string, body: Mapping, { hasInstances = false } = {}): Mapping {
  if (hasConversionWebhook({ groupKind, body })) {
    // Custom resources cannot be stored while their conversion webhook is unreachable, so it is removed if there are
    // any. Otherwise it stays, so that a conflict over its CA bundle can still be found.
    return mappingAt(
      hasInstances
        ? without(body, CONVERSION)
        : withValue(without(body, [...CLIENT, "url"]), [...CLIENT, "service"], NOWHERE),
    );
  }
  if (groupKind === API_SERVICE && valueAt(body, ["spec", "service"]))
    return mappingAt(withValue(body, ["spec", "service"], NOWHERE));
  // To recycle a volume, the controller manager runs a Pod. To delete a `hostPath`, it removes that folder itself.
  if (groupKind === "PersistentVolume" && ["Recycle", "Delete"].includes(textAt(body, ...RECLAIM) ?? ""))
    return mappingAt(withValue(body, RECLAIM, "Retain"));
  // Older controller managers run these provisioners themselves, and would call an address from the manifest.
  const provisioner = groupKind === "StorageClass.storage.k8s.io" ? (textAt(body, "provisioner") ?? "") : "";
  if (/^kubernetes\.io\/(?:portworx-volume|rbd)$/.test(provisioner))
    return { ...body, provisioner: `${provisioner}-off` };
  return body;
}

/** These would run, or change how the cluster treats later requests, so they are only ever dry-run. */
export const NEVER_STORED: ReadonlySet<string> = new Set([
  "Pod",
  "Node",
  "FlowSchema.flowcontrol.apiserver.k8s.io",
  "PriorityLevelConfiguration.flowcontrol.apiserver.k8s.io",
  "IPAddress.networking.k8s.io",
  "ServiceCIDR.networking.k8s.io",
]);
