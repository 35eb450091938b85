import type { Finding, Report } from "./finding.js";
import { listingOf } from "./listing.js";

/** The fields of the JSON report. They are a public interface (see docs/cli.md), so internal ones must not slip in. */
const PUBLIC_FIELDS = [
  "rule",
  "severity",
  "isNew",
  "file",
  "line",
  "column",
  "endLine",
  "object",
  "field",
  "manager",
  "managers",
  "applier",
  "outcome",
  "evidence",
  "message",
  "help",
] as const;

function publicFields(finding: Finding): object {
  return {
    ...Object.fromEntries(PUBLIC_FIELDS.map((name) => [name, finding[name]])),
    related: finding.related.map(({ file, line, message }) => ({ file, line, message })),
    fix: finding.fix && (finding.fix.isSafe ? "safe" : "unsafe"),
  };
}

export function formatJson({ summary, findings, units, snapshot }: Report): string {
  const { listed, omitted } = listingOf(findings);
  return `${JSON.stringify({ version: 1, summary: { ...summary, omitted: omitted || undefined }, findings: listed.map(publicFields), units: units(), snapshot }, null, 2)}\n`;
}
