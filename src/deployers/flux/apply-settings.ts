// https://fluxcd.io/flux/components/kustomize/kustomizations/ and .../helm/helmreleases/
import { listAt, type Path, textAt, type Value, valueAt } from "../../manifest/value.js";
import { targetSelects } from "../../render/kustomize/selectors.js";
import type { DetectedSettings } from "../../units/apply-settings.js";
import { type Manifest, titleOf } from "../../units/unit.js";
import { pointerCovers } from "../field-selectors.js";

function ignores(entries: readonly Value[], { body, name, namespace }: Manifest, path: Path): boolean {
  return entries.some(
    (entry) =>
      listAt(entry, "paths").some((pointer) => pointerCovers(pointer, path)) &&
      targetSelects(valueAt(entry, ["target"]), body, [name], namespace),
  );
}

export function kustomizationSettings(declaredBy: Manifest): DetectedSettings {
  const { body } = declaredBy;
  return {
    applier: "flux",
    reason: `Flux's ${titleOf(declaredBy)}`,
    declaredBy,
    recreates: valueAt(body, ["spec", "force"]) === true,
    ignoreModeOf: (manifest, path) => (ignores(listAt(body, "spec", "ignore"), manifest, path) ? "kept" : undefined),
  };
}

export function helmReleaseSettings(declaredBy: Manifest): DetectedSettings {
  const isExempt = ({ body }: Manifest): boolean =>
    ["labels", "annotations"].some(
      (map) => textAt(body, "metadata", map, "helm.toolkit.fluxcd.io/driftDetection") === "disabled",
    );
  // Unless it is told otherwise, an upgrade applies as the install did.
  const mode = textAt(declaredBy.body, "spec", "upgrade", "serverSideApply") ?? "auto";
  const wasClientSide = valueAt(declaredBy.body, ["spec", "install", "serverSideApply"]) === false;
  // helm-controller 1.5 brought server-side apply, and removed the beta versions of the API.
  const isBeta = declaredBy.apiVersion.includes("/v2beta");
  return {
    applier: isBeta || mode === "disabled" || (mode === "auto" && wasClientSide) ? "helm3" : "flux",
    tool: "helm-release",
    fieldManager: "helm-controller",
    reason: `Flux's ${titleOf(declaredBy)}`,
    declaredBy,
    // These settings stop the correction of drift. An upgrade still writes the whole manifest.
    ignoreModeOf: (manifest, path) =>
      isExempt(manifest) || ignores(listAt(declaredBy.body, "spec", "driftDetection", "ignore"), manifest, path)
        ? "hidden"
        : undefined,
  };
}
