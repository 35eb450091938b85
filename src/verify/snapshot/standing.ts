// How each owner of a field stands to the applier.
import { isServerSide } from "../../appliers/appliers.js";
import type { Schema } from "../../kubernetes/schema.js";
import { textAt } from "../../manifest/value.js";
import type { Manifest } from "../../units/unit.js";
import type { ObjectRecord, Owner } from "./record.js";

export interface LiveObject {
  readonly manifest: Manifest;
  readonly before: Manifest | undefined;
  readonly record: ObjectRecord;
  readonly identity: string;
  readonly shape: Schema | undefined;
}

/** The entry that the applier itself writes. */
export function isOurs({ name, operation, subresource }: Owner, { applySettings }: Manifest): boolean {
  return (
    !subresource &&
    name === applySettings.fieldManager &&
    (operation === "Apply" || !isServerSide(applySettings.applier))
  );
}

/** Flux's kustomize-controller merges these entries into its own before it applies. */
export function isTakenOverByFlux({ name, subresource }: Owner, { applySettings, body }: Manifest): boolean {
  if (applySettings.applier !== "flux" || applySettings.fieldManager === "helm-controller" || subresource) return false;
  const isToldToMerge = ["labels", "annotations"].some(
    (map) => textAt(body, "metadata", map, "kustomize.toolkit.fluxcd.io/ssa")?.toLowerCase() === "merge",
  );
  return (
    !isToldToMerge && (name.startsWith("kubectl") || ["before-first-apply", applySettings.fieldManager].includes(name))
  );
}

/** Helm adopts the fields of a client-side release once, with its first server-side upgrade. */
function isEarlierRelease(owner: Owner, { manifest, record }: LiveObject): boolean {
  const { applier, fieldManager } = manifest.applySettings;
  return (
    (applier === "helm4" || fieldManager === "helm-controller") &&
    owner.name === fieldManager &&
    !owner.subresource &&
    !record.owners.some((other) => isOurs(other, manifest))
  );
}

/** By the end of the deploy, its fields are the applier's. */
export function becomesOurs(owner: Owner, liveObject: LiveObject): boolean {
  const { manifest } = liveObject;
  // After an apply, kubectl makes a client-side manager's fields its own, and applies again.
  const isMigrated = owner.isClientSide === true && manifest.applySettings.applier.startsWith("kubectl");
  return (
    isMigrated || isOurs(owner, manifest) || isTakenOverByFlux(owner, manifest) || isEarlierRelease(owner, liveObject)
  );
}
