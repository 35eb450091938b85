// A manifest is hostile data: nothing in it may make the throwaway cluster run a Pod or call an address.
import { randomUUID } from "node:crypto";
import { CRD } from "../kubernetes/kinds.js";
import type { Manifest } from "../manifest/unit.js";
import { type Mapping, mappingAt, textAt, valueAt, without, withValue } from "../manifest/value.js";

export const API_SERVICE = "APIService.apiregistration.k8s.io";

/** No manifest can create this Service, as none can know its name. */
const NOWHERE = { namespace: "kube-system", name: `nowhere-${randomUUID()}` };

const CONVERSION = ["spec", "conversion"];
const CLIENT = [...CONVERSION, "webhook", "clientConfig"];
const RECLAIM = ["spec", "persistentVolumeReclaimPolicy"];

/** Admission webhooks need no change here: the server's plugins for them are off. */
export function disarm({ groupKind, body }: Manifest, hasInstances: boolean): Mapping {
  if (groupKind === CRD && valueAt(body, CLIENT)) {
    // Objects cannot be stored without their converter. With none to store, the CA bundle stays to be fought over.
    return mappingAt(
      hasInstances
        ? without(body, CONVERSION)
        : withValue(without(body, [...CLIENT, "url"]), [...CLIENT, "service"], NOWHERE),
    );
  }
  if (groupKind === API_SERVICE && valueAt(body, ["spec", "service"]))
    return mappingAt(withValue(body, ["spec", "service"], NOWHERE));
  // Recycling runs a Pod that empties the volume's path.
  if (groupKind === "PersistentVolume" && textAt(body, ...RECLAIM) === "Recycle")
    return mappingAt(withValue(body, RECLAIM, "Retain"));
  return body;
}

/** These would run, or change how the cluster treats later requests, so they are only ever dry-run. */
export const NEVER_STORED: ReadonlySet<string> = new Set([
  "Pod",
  "Node",
  "FlowSchema.flowcontrol.apiserver.k8s.io",
  "PriorityLevelConfiguration.flowcontrol.apiserver.k8s.io",
  "ServiceCIDR.networking.k8s.io",
]);
