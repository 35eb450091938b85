import type { Path } from "../../manifest/value.js";
import type { Manifest } from "../../units/unit.js";
import { scalar, snippet } from "../snippets.js";
import { canRebase } from "./rebase-rules.js";

export function kappRebaseAdvice({ kind, namespace, name }: Manifest, path: Path): string | undefined {
  if (!canRebase(path)) return undefined;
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
