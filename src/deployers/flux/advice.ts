// How to tell Flux to leave a field alone, or to drop it.
import type { Path } from "../../manifest/value.js";
import { shellSafe } from "../../rules/bindings.js";
import type { Manifest } from "../../units/unit.js";
import { code } from "../../words.js";
import type { PauseWords } from "../deployer.js";
import { pointerOf } from "../field-selectors.js";
import { removalPatch, scalar, snippet, targetSelector } from "../snippets.js";

export function kustomizationIgnoreAdvice(manifest: Manifest, path: Path): string {
  const where = manifest.applySettings.declaredBy?.title ?? "the Kustomization";
  return snippet(
    `Tell Flux to leave the field alone; your own later edits to it are then not applied either. Add this to ${where} (kustomize-controller 1.9 or later):`,
    ["spec:", "  ignore:", `    - target: ${targetSelector(manifest)}`, `      paths: [${scalar(pointerOf(path))}]`],
  );
}

export function driftIgnoreAdvice(manifest: Manifest, path: Path): string | undefined {
  const { declaredBy, ignoreModeOf } = manifest.applySettings;
  if (ignoreModeOf?.(manifest, path) === "hidden") return undefined;
  const where = declaredBy?.title ?? "the HelmRelease";
  return snippet(
    `An upgrade writes the field whatever Flux is told. To keep drift correction from resetting it between upgrades, add this to ${where}:`,
    [
      "spec:",
      "  driftDetection:",
      "    ignore:",
      `      - target: ${targetSelector(manifest)}`,
      `        paths: [${scalar(pointerOf(path))}]`,
    ],
  );
}

/** Advises a HelmRelease's post-renderer that removes the field. Use it only where deleting the field is the fix. */
export function postRendererAdvice({ applySettings: { declaredBy }, kind, name }: Manifest, path: Path): string {
  const patch = removalPatch(kind, name, path).map((line) => `          ${line}`);
  return snippet(
    `Take the field out of the chart's output. Add this to ${declaredBy?.title ?? "the HelmRelease"}, after any post-renderers that it has:`,
    ["spec:", "  postRenderers:", "    - kustomize:", "        patches:", ...patch],
  );
}

/** https://fluxcd.io/flux/cmd/flux_suspend/ */
export function suspendCommands(type: "kustomization" | "helmrelease", manifest: Manifest): PauseWords {
  const target = `${type} ${deployerArguments(manifest)}`;
  return { suspend: code(`flux suspend ${target}`), resume: code(`flux resume ${target}`) };
}

/** A Kustomization that deploys the set undoes what kubectl's own field managers write, and would resume it. */
export function suspendSetCommands(manifest: Manifest): PauseWords {
  const annotate = `kubectl annotate resourceset ${deployerArguments(manifest)} fluxcd.controlplane.io/reconcile`;
  return {
    suspend: code(`${annotate}=disabled --overwrite --field-manager=flux-client-side-apply`),
    resume: code(`${annotate}-`),
  };
}

function deployerArguments({ applySettings }: Manifest): string {
  const { name = "", namespace = "" } = applySettings.declaredBy?.object ?? {};
  return `${shellSafe(name, "NAME")} -n ${shellSafe(namespace, "NAMESPACE")}`;
}
