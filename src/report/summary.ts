// Counts the findings, and decides the verdict.
import { GAP_RULES } from "../check/not-checked.js";
import { isAtLeast, SEVERITIES, type Severity } from "../rules/severity.js";
import { type FileCoverage, hasGap } from "../units/coverage.js";
import type { SnapshotUse } from "../verify/snapshot/check-snapshot.js";
import { code, count, listOf } from "../words.js";
import type { Finding, Summary } from "./finding.js";

export const GATES = ["error", "warning", "never"] as const;

export type Gate = (typeof GATES)[number];

/** What fails a run. */
export interface GateRequest {
  readonly failOn?: Gate;
  readonly failOnUnchecked?: boolean;
}

/** Whether the finding counts for `--fail-on`: it is new or was seen to fail on the user's cluster, and is not accepted. */
export function isGated({ isNew, isLive, accepted }: Finding): boolean {
  return (isNew || isLive === true) && !accepted;
}

/**
 * For outputs that have room for only some findings. Those that count for `--fail-on` come first, then the accepted
 * ones, then the old ones, each by severity.
 */
export function byUrgency(findings: readonly Finding[]): Finding[] {
  const rank = (finding: Finding): number =>
    (isGated(finding) ? 0 : finding.accepted ? 1 : 2) * SEVERITIES.length + SEVERITIES.indexOf(finding.severity);
  return findings.toSorted((a, b) => rank(a) - rank(b));
}

export function failsOnFindings(findings: readonly Finding[], { failOn = "error" }: GateRequest): boolean {
  return failOn !== "never" && findings.some((finding) => isGated(finding) && isAtLeast(finding.severity, failOn));
}

export function summarize(
  findings: readonly Finding[],
  coverage: readonly FileCoverage[],
  gate: GateRequest,
  counts: Pick<Summary, "suppressed" | "files" | "objects">,
  hasBase: boolean,
  stoppedBy?: Summary["stoppedBy"],
): Summary {
  const total = (severity: Severity): number => findings.filter((finding) => finding.severity === severity).length;
  const gaps = findings.filter(({ rule }) => GAP_RULES.has(rule));
  const isIncomplete = coverage.some(hasGap) || stoppedBy !== undefined;
  const hasFailed = failsOnFindings(findings, gate) || (isIncomplete && gate.failOnUnchecked === true);
  return {
    passed: !hasFailed && stoppedBy !== "timeout",
    verdict: hasFailed ? "failed" : isIncomplete ? "incomplete" : "passed",
    stoppedBy,
    errors: total("error"),
    warnings: total("warning"),
    notices: total("notice"),
    accepted: findings.filter(({ accepted }) => accepted).length || undefined,
    ...counts,
    notChecked: gaps.length,
    changedNotChecked: (hasBase && gaps.filter(({ isNew }) => isNew).length) || undefined,
  };
}

/** Counts findings by severity, as in "2 errors, 1 warning". Empty if there are none. */
export function tally(
  findings: readonly Finding[],
  severities: readonly Severity[] = ["error", "warning", "notice"],
): string {
  return severities
    .map((severity) => ({ severity, amount: findings.filter((finding) => finding.severity === severity).length }))
    .flatMap(({ severity, amount }) => (amount > 0 ? count(amount, severity) : []))
    .join(", ");
}

export function describeSnapshot({ file, takenAt, lastWrite, checked, covered, unreadable }: SnapshotUse): string {
  const hours = Math.max(0, Math.floor((Date.now() - Date.parse(takenAt ?? lastWrite ?? "")) / 3_600_000));
  const age = hours < 1 ? "under an hour" : hours < 48 ? count(hours, "hour") : count(Math.floor(hours / 24), "day");
  const when = Number.isNaN(hours)
    ? "is of unknown age"
    : takenAt
      ? `is ${age} old`
      : `is ${hours < 1 ? age : `at most ${age}`} old, going by the last write that it shows`;
  const gaps = unreadable.length > 0 ? ` Its export could not read ${listOf(unreadable.map(code))}.` : "";
  return `The snapshot ${code(file)} ${when}, and has ${covered} of the ${count(checked, "object")} looked up.${gaps}`;
}
