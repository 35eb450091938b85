// The summary of a run: the job summary, the check run and `--format markdown`.
import { GAP_RULES } from "../check/not-checked.js";
import { groupBy } from "../collections.js";
import { count, listOf } from "../words.js";
import type { Finding, Report } from "./finding.js";
import { describeOmission, listingOf } from "./listing.js";
import { codeSpan, inline, placeLink, proseToMarkdown, tableRow } from "./markdown-text.js";
import type { PolicyChanges } from "./policy-changes.js";
import { byUrgency, coverageOf, describeSnapshot, isGated, notCheckedCountsOf, tally } from "./summary.js";

export interface MarkdownOptions {
  readonly filesUrl?: string;
  readonly maxBytes?: number;
  /** Prose about the run itself, such as a missing permission. */
  readonly notes?: readonly string[];
}

export const SEVERITY_ICONS = { error: "❌", warning: "⚠️", notice: "ℹ️" } as const;

const MAX_NAMED_SUPPRESSIONS = 10;

/** The result in a few words, such as "Failed: 2 new errors". */
export function headlineOf({ summary, findings, base }: Report): string {
  const tallyOf = (isCounted: (finding: Finding) => boolean): string =>
    tally(findings.filter(isCounted), ["error", "warning"]);
  const fresh = tallyOf(({ isNew }) => isNew).replace(/\d+ /g, base ? "$&new " : "$&");
  const live = tallyOf((finding) => isGated(finding) && !finding.isNew);
  const parts = [
    fresh || `no ${base ? "new " : ""}errors or warnings`,
    live && `${live} on the cluster`,
    ...notCheckedCountsOf(summary),
  ];
  return `${summary.passed ? "Passed" : "Failed"}: ${parts.filter(Boolean).join(", ")}`;
}

/** If the text exceeds `maxBytes`, the least urgent findings are left out, and the summary says so. */
export function formatMarkdown(report: Report, options: MarkdownOptions = {}): string {
  const listing = listingOf(report.findings);
  const ranked = byUrgency(listing.listed);
  const notes = [...(options.notes ?? []), ...describeOmission(listing)];
  for (let shown = ranked.length; ; shown = Math.floor(shown * 0.8)) {
    const text = compose(report, ranked.slice(0, shown), ranked.length - shown, { ...options, notes });
    if (shown === 0 || Buffer.byteLength(text) <= (options.maxBytes ?? Infinity)) return text;
  }
}

function compose(
  report: Report,
  shown: readonly Finding[],
  hidden: number,
  { filesUrl, notes = [] }: MarkdownOptions,
): string {
  const sections = groupBy(shown, (finding) =>
    GAP_RULES.has(finding.rule) && finding.severity === "notice" ? "gaps" : isGated(finding) ? "new" : "old",
  );
  const [fresh, old, gaps] = [sections.get("new"), sections.get("old"), sections.get("gaps")];
  return `${[
    `## ${!report.summary.passed ? "❌" : report.summary.changedNotChecked ? "⚠️" : "✅"} ssa-lint · ${headlineOf(report)}`,
    coverageOf(report.summary, report.base),
    report.snapshot && inline(describeSnapshot(report.snapshot)),
    describePolicyChanges(report.policyChanges, filesUrl),
    ...notes.map((note) => `> ${inline(note)}`),
    hidden > 0 &&
      `> Cut to GitHub's size limit: ${count(hidden, "more finding")} can be read in the log and the JSON report.`,
    fresh && table(fresh, filesUrl),
    fresh && folded("How to fix", adviceOf(fresh, filesUrl)),
    old && folded(`Already at the base: ${tally(old)}`, table(old, filesUrl)),
    gaps && folded(`Not checked: ${gaps.length}`, findingList(gaps, filesUrl)),
  ]
    .filter(Boolean)
    .join("\n\n")}\n`;
}

function describePolicyChanges({ configFiles, suppressions }: PolicyChanges, filesUrl: string | undefined): string {
  const places = suppressions.map((added) => `${codeSpan(added.rule.slice(0, 100))} at ${placeLink(added, filesUrl)}`);
  const clauses = [
    configFiles.length > 0 && `**changes the configuration** (${listOf(configFiles.map(codeSpan))})`,
    places.length > 0 && `**adds ${count(places.length, "suppression")}**: ${listOf(places, MAX_NAMED_SUPPRESSIONS)}`,
  ].filter(Boolean);
  return clauses.length > 0 ? `🔧 This change itself ${clauses.join(" and ")}.` : "";
}

function table(findings: readonly Finding[], filesUrl: string | undefined): string {
  const rows = findings.map((finding) => [
    `${SEVERITY_ICONS[finding.severity]}&nbsp;${finding.severity}`,
    `${placeLink(finding, filesUrl)}<br>${codeSpan(finding.rule)}`,
    inline(finding.message),
  ]);
  return [["Level", "Where", "What"], ["---", "---", "---"], ...rows].map(tableRow).join("\n");
}

export function findingList(findings: readonly Finding[], filesUrl: string | undefined): string {
  return findings.map((finding) => `- ${placeLink(finding, filesUrl)}: ${inline(finding.message)}`).join("\n");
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
