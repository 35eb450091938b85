// How to tell each deployer to leave a field alone.
import { pointerOf } from "../deployers/field-selectors.js";
import { canRebase } from "../deployers/kapp/rebase-rules.js";
import { groupOf } from "../kubernetes/kinds.js";
import { resolveScalar } from "../manifest/scalars.js";
import type { Path } from "../manifest/value.js";
import { isHelmRelease, toolOf } from "../units/apply-settings.js";
import { type Manifest, titleOf } from "../units/unit.js";
import { codeBlock, printable } from "../words.js";

export function scalar(text: string): string {
  return /^[a-zA-Z/][\w./~-]*$/.test(text) && resolveScalar(text) === text
    ? text
    : printable(JSON.stringify(text)).replaceAll("`", "\\u0060");
}

function snippet(sentence: string, lines: readonly string[]): string {
  return `${sentence}\n${codeBlock("yaml", lines.join("\n"))}`;
}

/** An entry of a kustomization's `patches`. */
export function removalPatch(kind: string, name: string, path: Path): string[] {
  return [
    `- target: {kind: ${scalar(kind)}, name: ${scalar(name)}}`,
    "  patch: |",
    `    - {op: remove, path: ${scalar(pointerOf(path))}}`,
  ];
}

export function kappRebaseAdvice({ kind, namespace, name }: Manifest, path: Path): string {
  const steps = path.map((step) => (typeof step === "number" ? "{allIndexes: true}" : scalar(step)));
  return snippet("kapp resets this field even when it is left out. Deploy a rebase rule that keeps the live value:", [
    "apiVersion: kapp.k14s.io/v1alpha1",
    "kind: Config",
    "rebaseRules:",
    `  - path: [${steps.join(", ")}]`,
    "    type: copy",
    "    sources: [existing, new]",
    `    resourceMatchers: [{kindNamespaceNameMatcher: {kind: ${scalar(kind)}, namespace: ${scalar(namespace)}, name: ${scalar(name)}}}]`,
  ]);
}

/** For a HelmRelease, and only where deleting the field is the fix: a Service without its selector gets no traffic. */
export function postRendererAdvice({ applySettings: { declaredBy }, kind, name }: Manifest, path: Path): string {
  const patch = removalPatch(kind, name, path).map((line) => `          ${line}`);
  return snippet(
    `Take the field out of the chart's output. Add this to ${declaredBy ? titleOf(declaredBy) : "the HelmRelease"}, after any post-renderers that it has:`,
    ["spec:", "  postRenderers:", "    - kustomize:", "        patches:", ...patch],
  );
}

/** Nothing for an applier that has no such setting. */
export function ignoreAdvice(manifest: Manifest, path: Path): string | undefined {
  const { applySettings, groupKind, kind, name } = manifest;
  const { applier, declaredBy } = applySettings;
  const pointer = scalar(pointerOf(path));
  const target = `{kind: ${scalar(kind)}, name: ${scalar(name)}}`;
  const where = (otherwise: string): string => (declaredBy ? titleOf(declaredBy) : otherwise);
  if (applier === "kapp") return canRebase(path) ? kappRebaseAdvice(manifest, path) : undefined;
  if (isHelmRelease(applySettings)) {
    if (applySettings.ignoreModeOf?.(manifest, path) === "hidden") return undefined;
    return snippet(
      `An upgrade writes the field whatever Flux is told. To keep drift correction from resetting it between upgrades, add this to ${where("")}:`,
      ["spec:", "  driftDetection:", "    ignore:", `      - target: ${target}`, `        paths: [${pointer}]`],
    );
  }
  if (applier === "flux") {
    return snippet(
      `Tell Flux to leave the field alone; your own later edits to it are then not applied either. Add this to ${where("the Kustomization")} (kustomize-controller 1.9 or later):`,
      ["spec:", "  ignore:", `    - target: ${target}`, `      paths: [${pointer}]`],
    );
  }
  if (toolOf(applySettings) !== "argocd") return undefined;
  return snippet(
    `Tell Argo CD to leave the field alone; your own later edits to it are then not synced either. Add this to ${declaredBy?.kind === "ApplicationSet" ? "the template of " : ""}${where("the Application")}, keeping the sync options that it has:`,
    [
      "spec:",
      "  ignoreDifferences:",
      `    - {group: ${scalar(groupOf(groupKind))}, kind: ${scalar(kind)}, name: ${scalar(name)}, jsonPointers: [${pointer}]}`,
      "  syncPolicy:",
      "    syncOptions: [RespectIgnoreDifferences=true]",
    ],
  );
}
