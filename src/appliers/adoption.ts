// The rules by which an applier makes another entry of `managedFields` its own.
import type { Manager } from "../kubernetes/managed-fields.js";
import { type Mapping, textAt } from "../manifest/value.js";
import { type ApplierName, APPLIERS, isServerSide } from "./appliers.js";

/** The field manager of Flux's HelmReleases. It applies as Helm does, and not as kustomize-controller does. */
export const HELM_CONTROLLER = "helm-controller";

/** An object that is about to be deployed. */
interface Deploy {
  readonly body: Mapping;
  readonly applySettings: {
    readonly applier: ApplierName;
    readonly fieldManager: string;
    readonly skipsMigration?: boolean;
  };
}

interface Owner extends Manager {
  /** It wrote the object with client-side apply. */
  readonly isClientSide?: boolean;
}

/** Whether this is the entry that the applier itself writes. */
export function isOurs({ name, operation, subresource }: Owner, { applySettings }: Deploy): boolean {
  return (
    !subresource &&
    name === applySettings.fieldManager &&
    (operation === "Apply" || !isServerSide(applySettings.applier))
  );
}

/** Flux's kustomize-controller merges the entries of kubectl into its own before it applies, unless the object opts out. */
export function isAdoptedManualEdit({ name, subresource }: Owner, { applySettings, body }: Deploy): boolean {
  const { applier, fieldManager } = applySettings;
  if (APPLIERS[applier].adopts !== "manual-edits" || fieldManager === HELM_CONTROLLER || subresource) return false;
  const isToldToMerge = ["labels", "annotations"].some(
    (map) => textAt(body, "metadata", map, "kustomize.toolkit.fluxcd.io/ssa")?.toLowerCase() === "merge",
  );
  return !isToldToMerge && (name.startsWith("kubectl") || ["before-first-apply", fieldManager].includes(name));
}

/** Helm adopts the fields of a client-side release once, with its first server-side upgrade. */
function isAdoptedRelease(owner: Owner, deploy: Deploy, owners: readonly Owner[]): boolean {
  const { applier, fieldManager } = deploy.applySettings;
  return (
    (APPLIERS[applier].adopts === "earlier-release" || fieldManager === HELM_CONTROLLER) &&
    owner.name === fieldManager &&
    !owner.subresource &&
    !owners.some((other) => isOurs(other, deploy))
  );
}

/** After a server-side apply, kubectl makes a client-side manager's fields its own, and applies again. */
function isAdoptedClientSideApply(owner: Owner, { applySettings }: Deploy): boolean {
  return owner.isClientSide === true && APPLIERS[applySettings.applier].adopts === "client-side-apply";
}

/** Before a server-side sync, Argo CD takes over the fields of `kubectl apply`. It knows that entry by its name alone. */
function isAdoptedKubectlApply({ name, operation }: Owner, { applySettings }: Deploy): boolean {
  return (
    APPLIERS[applySettings.applier].adopts === "kubectl-apply" &&
    !applySettings.skipsMigration &&
    name === APPLIERS["kubectl-client"].fieldManager &&
    operation === "Update"
  );
}

/** Whether the fields of `owner`, which is one of the live object's `owners`, are the applier's after the deploy. */
export function becomesOurs(owner: Owner, deploy: Deploy, owners: readonly Owner[]): boolean {
  return (
    isOurs(owner, deploy) ||
    isAdoptedClientSideApply(owner, deploy) ||
    isAdoptedKubectlApply(owner, deploy) ||
    isAdoptedManualEdit(owner, deploy) ||
    isAdoptedRelease(owner, deploy, owners)
  );
}
