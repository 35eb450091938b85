// How to tell a deployer to leave a field alone.
import type { Origin } from "../manifest/origin.js";
import type { Manifest } from "../manifest/unit.js";
import type { Path } from "../manifest/value.js";
import { code, codeBlock, printable } from "../words.js";
import type { Problem } from "./problem.js";

function scalar(text: string): string {
  return /^[a-zA-Z/][\w./~-]*$/.test(text) ? text : printable(JSON.stringify(text)).replaceAll("`", "\\u0060");
}

export function kappRebaseAdvice({ kind, namespace, name }: Manifest, path: Path): string {
  const steps = path.map((step) => (typeof step === "number" ? "{allIndexes: true}" : scalar(step)));
  const matcher = `{kind: ${scalar(kind)}, namespace: ${scalar(namespace)}, name: ${scalar(name)}}`;
  const config = [
    "apiVersion: kapp.k14s.io/v1alpha1",
    "kind: Config",
    "rebaseRules:",
    `  - path: [${steps.join(", ")}]`,
    "    type: copy",
    "    sources: [existing, new]",
    `    resourceMatchers: [{kindNamespaceNameMatcher: ${matcher}}]`,
  ];
  return `kapp resets this field even when it is left out. Deploy a rebase rule that keeps the live value:\n${codeBlock("yaml", config.join("\n"))}`;
}

function pointerOf(path: Path): string {
  return path.map((step) => `/${String(step).replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
}

/** Where deleting the line is not the fix after all: another unit needs it, or it is not a line that can go. */
export function adviceInsteadOfDeleting(
  { path = [], field = "", removal }: Problem,
  manifest: Manifest,
  origin: Origin,
  isNeeded: boolean,
): string | undefined {
  const { kind, name, unit } = manifest;
  const withFirstStep = (advice: string): string => [advice, removal?.firstStep].filter(Boolean).join("\n\n");
  if (unit.type === "kustomize" && (isNeeded || origin.isForeign || origin.coversAnother)) {
    const why = isNeeded
      ? "Other overlays need this line, so keep it."
      : origin.isForeign
        ? "The field is set in someone else's files."
        : "Deleting this line would only uncover the value below it.";
    const patch = [
      "patches:",
      `  - target: {kind: ${scalar(kind)}, name: ${scalar(origin.nameInBuild ?? name)}}`,
      "    patch: |",
      `      - {op: remove, path: ${scalar(pointerOf(path))}}`,
    ];
    const entry = origin.coversAnother && !isNeeded ? "Delete it, and remove" : "Remove";
    return withFirstStep(
      `${why} ${entry} the field in each affected kustomization:\n${codeBlock("yaml", patch.join("\n"))}`,
    );
  }
  if (unit.type !== "helm") return undefined;
  if (origin.isForeign)
    return withFirstStep(
      `The chart is someone else's. Look for a value that leaves ${code(field)} out, or ask its maintainers for one.`,
    );
  if (!isNeeded) return undefined;
  const guard = /^([\w.]+)=true$/.exec(unit.trial ?? "")?.[1];
  const how = guard ? `: wrap it in ${code(`{{- if not .Values.${guard} }}`)} and ${code("{{- end }}")}` : "";
  return withFirstStep(`Other values need this line, so print it only when no controller owns the field${how}.`);
}
