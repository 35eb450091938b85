import type { Finding, Report } from "./finding.js";
import { listingOf } from "./listing.js";

/** The fields are listed one by one because they are a promise to programs; see docs/cli.md. */
function publicFields(finding: Finding): object {
  const {
    rule,
    severity,
    isNew,
    file,
    line,
    column,
    endLine,
    object,
    field,
    manager,
    managers,
    applier,
    outcome,
    evidence,
    message,
    help,
  } = finding;
  const related = finding.related.map(({ file, line, message }) => ({ file, line, message }));
  const fix = finding.fix && (finding.fix.isSafe ? "safe" : "unsafe");
  return {
    rule,
    severity,
    isNew,
    file,
    line,
    column,
    endLine,
    object,
    field,
    manager,
    managers,
    applier,
    outcome,
    evidence,
    message,
    help,
    related,
    fix,
  };
}

export function formatJson({ summary, findings, units, snapshot }: Report): string {
  const { listed, omitted } = listingOf(findings);
  return `${JSON.stringify({ version: 1, summary: { ...summary, omitted: omitted || undefined }, findings: listed.map(publicFields), units: units(), snapshot }, null, 2)}\n`;
}
