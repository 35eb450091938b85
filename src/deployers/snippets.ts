// Helpers for the YAML that a deployer's advice prints.
import { resolveScalar } from "../manifest/scalars.js";
import type { Path } from "../manifest/value.js";
import type { KubernetesObject } from "../units/object.js";
import { codeBlock, printable } from "../words.js";
import { pointerOf } from "./field-selectors.js";

export function scalar(text: string): string {
  return /^[a-zA-Z/][\w./~-]*$/.test(text) && resolveScalar(text) === text
    ? text
    : printable(JSON.stringify(text)).replaceAll("`", "\\u0060");
}

export function snippet(sentence: string, lines: readonly string[]): string {
  return `${sentence}\n${codeBlock("yaml", lines.join("\n"))}`;
}

/** An entry of a kustomization's `patches`. */
export function removalPatch(kind: string, name: string, path: Path): string[] {
  return [
    `- target: ${targetSelector({ kind, name })}`,
    "  patch: |",
    `    - {op: remove, path: ${scalar(pointerOf(path))}}`,
  ];
}

/** Selects one object, in the form that Kustomize and Flux share. */
export function targetSelector({ kind, name }: Pick<KubernetesObject, "kind" | "name">): string {
  return `{kind: ${scalar(kind)}, name: ${scalar(name)}}`;
}
