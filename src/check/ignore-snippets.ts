// How to tell a deployer to leave a field alone.
import type { Manifest } from "../manifest/unit.js";
import type { Path } from "../manifest/value.js";
import { codeBlock, printable } from "../words.js";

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
