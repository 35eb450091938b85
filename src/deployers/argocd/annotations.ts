import { type ApplierName, APPLIERS } from "../../appliers/appliers.js";
import { textAt } from "../../manifest/value.js";
import type { ApplySettings } from "../../units/apply-settings.js";
import type { AnnotatedObject } from "../deployer.js";
import { isHelmHook } from "../helm.js";

export function isDeployedByArgo({ deployer, applier }: Pick<ApplySettings, "deployer" | "applier">): boolean {
  return (deployer ?? APPLIERS[applier].deployer) === "argocd";
}

/** Argo CD runs Helm's hooks as well as its own. */
export function isArgoHook(object: AnnotatedObject): boolean {
  return "argocd.argoproj.io/hook" in object.annotations || isHelmHook(object);
}

export function argoSettingsFor(
  { annotations, body }: AnnotatedObject,
  inherited: ApplySettings,
): ApplySettings | undefined {
  const options = textAt(annotations, "argocd.argoproj.io/sync-options")?.split(/\s*,\s*/) ?? [];
  if (isDeployedByArgo(inherited)) return withSyncOptions(inherited, options, textAt(body, "kind") ?? "");
  return options.includes("Force=true") ? { ...inherited, recreates: true } : undefined;
}

/**
 * An object's own sync options can turn server-side apply on or off, and can turn `Replace` on but not off. `Force` is
 * read only from the object.
 */
function withSyncOptions(inherited: ApplySettings, options: readonly string[], kind: string): ApplySettings {
  const has = (option: string): boolean => options.some((written) => written.trim() === option);
  const withApplier = (applier: ApplierName, recreates = false): ApplySettings => ({
    ...inherited,
    applier,
    recreates,
    deployer: "argocd",
    reason:
      applier === inherited.applier ? inherited.reason : `${inherited.reason}; the object has its own sync options`,
  });
  const isForced = has("Force=true");
  if (inherited.applier === "replace" || has("Replace=true")) {
    // Argo CD never recreates a Namespace or a CRD, because deleting one also deletes the objects that belong to it.
    const isRecreated = isForced && kind !== "Namespace" && kind !== "CustomResourceDefinition";
    return withApplier(isRecreated ? "create" : "replace", isRecreated);
  }
  const isServerSide =
    !has("ServerSideApply=false") && (has("ServerSideApply=true") || inherited.applier === "argocd-ssa");
  // `kubectl apply --force` recreates an object whose patch is refused. A server-side apply never does.
  return isServerSide ? withApplier("argocd-ssa") : withApplier("argocd", isForced);
}
