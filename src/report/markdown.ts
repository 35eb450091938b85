import { GAP_RULES } from "../check/obstacles.js";
import { groupBy } from "../collections.js";
import { count } from "../words.js";
import type { Finding, Report } from "./finding.js";
import { codeSpan, inline, placeLink, proseToMarkdown, tableRow } from "./markdown-text.js";
import { coverageOf, tally } from "./summary.js";

export interface MarkdownOptions {
  readonly filesUrl?: string;
  readonly maxBytes?: number;
  /** Prose about the run itself, such as a missing permission. */
  readonly notes?: readonly string[];
}

export const SEVERITY_ICONS = { error: "❌", warning: "⚠️", notice: "ℹ️" } as const;

/** The verdict in a few words. */
export function headlineOf({ summary, findings, base }: Report): string {
  const fresh = tally(
    findings.filter(({ isNew }) => isNew),
    ["error", "warning"],
  ).replace(/\d+ /g, base ? "$&new " : "$&");
  const gaps = summary.notChecked > 0 ? `, ${summary.notChecked} not checked` : "";
  return `${summary.passed ? "Passed" : "Failed"}: ${fresh || `no ${base ? "new " : ""}errors or warnings`}${gaps}`;
}

/** Past the size limit it lists fewer findings, the least severe going first, and says so. */
export function formatMarkdown(report: Report, options: MarkdownOptions = {}): string {
  const rank = ({ isNew, severity }: Finding): number =>
    (isNew ? 0 : 3) + Object.keys(SEVERITY_ICONS).indexOf(severity);
  const ranked = report.findings.toSorted((a, b) => rank(a) - rank(b));
  for (let shown = ranked.length; ; shown = Math.floor(shown * 0.8)) {
    const text = compose(report, ranked.slice(0, shown), options);
    if (shown === 0 || Buffer.byteLength(text) <= (options.maxBytes ?? Infinity)) return text;
  }
}

function compose(report: Report, shown: readonly Finding[], { filesUrl, notes = [] }: MarkdownOptions): string {
  const sections = groupBy(shown, ({ rule, severity, isNew }) =>
    GAP_RULES.has(rule) && severity === "notice" ? "gaps" : isNew ? "new" : "old",
  );
  const [fresh, old, gaps] = [sections.get("new"), sections.get("old"), sections.get("gaps")];
  const hidden = report.findings.length - shown.length;
  return `${[
    `## ${report.summary.passed ? "✅" : "❌"} ssa-lint · ${headlineOf(report)}`,
    coverageOf(report.summary, report.base),
    ...notes.map((note) => `> ${inline(note)}`),
    fresh && table(fresh, filesUrl),
    fresh && folded("How to fix", adviceOf(fresh, filesUrl)),
    old && folded(`Already at the base: ${tally(old)}`, table(old, filesUrl)),
    gaps &&
      folded(
        `Not checked: ${gaps.length}`,
        gaps.map((gap) => `- ${placeLink(gap, filesUrl)}: ${inline(gap.message)}`).join("\n"),
      ),
    hidden > 0 &&
      `Cut to GitHub's size limit: ${count(hidden, "more finding")} can be read in the log and the JSON report.`,
  ]
    .filter(Boolean)
    .join("\n\n")}\n`;
}

function table(findings: readonly Finding[], filesUrl: string | undefined): string {
  const rows = findings.map((finding) => [
    `${SEVERITY_ICONS[finding.severity]}&nbsp;${finding.severity}`,
    placeLink(finding, filesUrl),
    `${inline(finding.message)} (${codeSpan(finding.rule)})`,
  ]);
  return [["Level", "Where", "What"], ["---", "---", "---"], ...rows].map(tableRow).join("\n");
}

function adviceOf(findings: readonly Finding[], filesUrl: string | undefined): string {
  return [...groupBy(findings, ({ help }) => help)]
    .map(
      ([help, group]) =>
        `${group.map((finding) => placeLink(finding, filesUrl)).join(", ")}\n\n${proseToMarkdown(help)}`,
    )
    .join("\n\n");
}

function folded(title: string, body: string): string {
  return `<details><summary>${title}</summary>\n\n${body}\n\n</details>`;
}
