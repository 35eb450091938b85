// Writes to the job's log. The runner executes workflow commands that it finds in a step's output, so all text from the
// repository must be logged through this file.
import * as core from "@actions/core";
import { groupBy } from "../collections.js";
import { fullHelpOf } from "../report/acceptance.js";
import { applierSentenceOf } from "../report/applier-reason.js";
import type { Finding } from "../report/finding.js";
import { plainLines } from "../report/prose.js";
import { byUrgency, isGated } from "../report/summary.js";
import { throttledStatus } from "../run/status.js";
import { printable } from "../words.js";

const MESSAGE_LIMIT = 4096;
const SHOWN_PER_LEVEL = 10;
const STATUS_INTERVAL_MS = 5000;

/** Breaks up what the runner would read as a command: `::name::` at the start of a line, and `##[name]` anywhere. */
export function escapeCommands(text: string): string {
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
  core.info(escapeCommands(text));
}

export function warn(text: string): void {
  core.warning(escapeCommands(text));
}

export function error(text: string): void {
  core.error(escapeCommands(text));
}

/** Puts the progress of a run into a folded group, which is opened by its first line. Warnings stay outside. */
export async function withProgressGroup<Result>(
  work: (logs: Record<"progress" | "status", (line: string) => void>) => Promise<Result>,
): Promise<Result> {
  let isOpen = false;
  function log(line: string | undefined): void {
    const isFolded = line !== undefined && !line.startsWith("Warning:");
    if (isFolded && !isOpen) core.startGroup("Progress");
    if (isOpen && !isFolded) core.endGroup();
    isOpen = isFolded;
    if (line !== undefined) info(line);
  }
  const display = throttledStatus(STATUS_INTERVAL_MS, log);
  try {
    return await work({ progress: log, status: display.status });
  } finally {
    display.end();
    log(undefined);
  }
}

export function annotationText(finding: Finding): string {
  const { message, related } = finding;
  const relatedLines = related.map(({ file, line, message }) => `${printable(file)}:${line}: ${message}`);
  return [
    message,
    ...relatedLines,
    ...[applierSentenceOf(finding) ?? []].flat(),
    "",
    ...plainLines(fullHelpOf(finding), Infinity),
  ].join("\n");
}

/** A finding that is accepted, or that the base has too, does not fail the check, so it is shown as a notice. */
export function annotationLevel(finding: Finding): Finding["severity"] {
  return isGated(finding) ? finding.severity : "notice";
}

export function annotationTitle(finding: Finding): string {
  const { rule, severity, accepted, deletedFrom } = finding;
  const remarks = [
    accepted ? `accepted ${severity}` : !isGated(finding) && `${severity} already at the base`,
    deletedFrom && "in a deleted file",
  ].filter(Boolean);
  return `ssa-lint: ${rule}${remarks.length > 0 ? ` (${remarks.join(", ")})` : ""}`;
}

/** Annotates with workflow commands, which need no token. Returns a remark if there are more than GitHub shows. */
export function annotate(findings: readonly Finding[]): string[] {
  for (const finding of byUrgency(findings)) {
    const { file, line, endLine, column } = finding;
    core[annotationLevel(finding)](escapeCommands(annotationText(finding)).slice(0, MESSAGE_LIMIT), {
      title: annotationTitle(finding),
      file: escapeCommands(file),
      startLine: line,
      endLine,
      startColumn: line === endLine ? column : undefined,
    });
  }
  const isCut = [...groupBy(findings, annotationLevel).values()].some(({ length }) => length > SHOWN_PER_LEVEL);
  return isCut ? [`Without a check run, GitHub shows only ${SHOWN_PER_LEVEL} annotations of each level.`] : [];
}
