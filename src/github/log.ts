// The runner obeys commands in a step's output, so everything that holds repository text goes through here.
import * as core from "@actions/core";
import type { Finding } from "../report/finding.js";
import { plainLines } from "../report/prose.js";
import { printable } from "../words.js";

const MESSAGE_LIMIT = 4096;

/** `::name::` counts after leading space, and `##[name]` anywhere in a line. */
export function defuse(text: string): string {
  return text
    .split("\n")
    .map((line) =>
      printable(line)
        .replace(/^(\s*):(?=:)/, "$1: ")
        .replaceAll("##[", "## ["),
    )
    .join("\n");
}

export function info(text: string): void {
  core.info(defuse(text));
}

export function warn(text: string): void {
  core.warning(defuse(text));
}

export function annotationText({ message, help, related }: Finding): string {
  const pointers = related.map(({ file, line, message }) => `${printable(file)}:${line}: ${message}`);
  return [message, ...pointers, "", ...plainLines(help, Infinity)].join("\n");
}

/** A finding that the base had too does not fail the gate, and must not look as if it did. */
export function annotationLevel({ severity, isNew }: Finding): Finding["severity"] {
  return isNew ? severity : "notice";
}

export function annotationTitle({ rule, isNew, severity }: Finding): string {
  return `ssa-lint: ${rule}${isNew ? "" : ` (${severity} already at the base)`}`;
}

/** The runner shows ten of each level a step, so the new findings go first. */
export function annotate(findings: readonly Finding[]): void {
  for (const finding of findings.toSorted((a, b) => Number(b.isNew) - Number(a.isNew))) {
    const { file, line, endLine, column } = finding;
    core[annotationLevel(finding)](defuse(annotationText(finding)).slice(0, MESSAGE_LIMIT), {
      title: annotationTitle(finding),
      file,
      startLine: line,
      endLine,
      startColumn: line === endLine ? column : undefined,
    });
  }
}
