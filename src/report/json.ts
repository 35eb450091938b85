import { type FileCoverage, hasGap } from "../units/coverage.js";
import { fullHelpOf } from "./acceptance.js";
import type { Finding, Report } from "./finding.js";
import { listingOf } from "./listing.js";

/** The fields of the JSON report. They are a public interface (see docs/cli.md), so internal ones must not slip in. */
const PUBLIC_FIELDS = [
  "rule",
  "severity",
  "isNew",
  "accepted",
  "file",
  "line",
  "column",
  "endLine",
  "object",
  "field",
  "manager",
  "managers",
  "applier",
  "applierReason",
  "outcome",
  "evidence",
  "message",
] as const;

function publicFields(finding: Finding): object {
  return {
    ...Object.fromEntries(PUBLIC_FIELDS.map((name) => [name, finding[name]])),
    help: fullHelpOf(finding),
    isInDeletedFile: finding.deletedFrom === undefined ? undefined : true,
    related: finding.related.map(({ file, line, message }) => ({ file, line, message })),
    fix: finding.fix && (finding.fix.isSafe ? "safe" : "unsafe"),
  };
}

/** Leaves out `cause`, which only serves to group the entries in a summary. */
export function publicCoverage(entry: FileCoverage): object {
  const { file, status } = entry;
  if (entry.status === "checked") return { file, status };
  return { file, status, lines: hasGap(entry) ? entry.lines : undefined, reason: entry.reason, help: entry.help };
}

export function formatJson({ summary, findings, coverage, plan, units, snapshot }: Report): string {
  const { listed, omitted } = listingOf(findings);
  const report = {
    version: 1,
    summary: { ...summary, omitted: omitted || undefined },
    findings: listed.map(publicFields),
    coverage: coverage.map(publicCoverage),
    plan,
    units: units(),
    snapshot,
  };
  return `${JSON.stringify(report, null, 2)}\n`;
}
