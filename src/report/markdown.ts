// The summary of a run: the job summary, the check run and `--format markdown`.
import { groupBy } from "../collections.js";
import { count, listOf } from "../words.js";
import { applierSentenceOf, describeAssumedAppliers } from "./applier-reason.js";
import type { Finding, Report } from "./finding.js";
import {
  distinctFindingsOf,
  type FileGap,
  foldNotices,
  type GapGroup,
  gapGroupsOf,
  isGapNotice,
  listFiles,
  placeOfGap,
} from "./gaps.js";
import { describeOmission, listingOf } from "./listing.js";
import { codeSpan, encodePath, folded, inline, placeLink, proseToMarkdown, tableRow } from "./markdown-text.js";
import { planVersionsOf } from "./plan-markdown.js";
import type { PolicyChanges } from "./policy-changes.js";
import { byUrgency, describeSnapshot, isGated, tally } from "./summary.js";
import { summaryWordsOf } from "./verdict.js";

export interface MarkdownOptions {
  readonly filesUrl?: string;
  readonly maxBytes?: number;
  /** Prose about the run itself, such as a missing permission. */
  readonly notes?: readonly string[];
}

export const SEVERITY_ICONS = { error: "❌", warning: "⚠️", notice: "ℹ️" } as const;

export const ACCEPTED_ICON = "☑️";

const VERDICT_ICONS = { passed: "✅", incomplete: "⚠️", failed: "❌" } as const;
const MAX_NAMED_SUPPRESSIONS = 10;

/** The parts of a summary that can be cut, each with its most urgent entry first. */
interface Lists {
  readonly findings: readonly Finding[];
  readonly gaps: readonly GapGroup[];
  readonly plan: string;
}

/**
 * If the text exceeds `maxBytes`, the plan's steps are left out first, and then the least urgent findings and the rarest
 * gaps. The summary says so.
 */
export function formatMarkdown(report: Report, options: MarkdownOptions = {}): string {
  const { kept, notes: foldNotes } = foldNotices(distinctFindingsOf(report));
  const listing = listingOf(kept);
  const [findings, gaps] = [byUrgency(listing.listed), gapGroupsOf(report)];
  const textWith = (most: number, plan: string): string => {
    const cuts = [
      findings.length > most ? count(findings.length - most, "more finding") : [],
      gaps.length > most ? `${count(gaps.length - most, "more cause")} of unchecked files` : [],
    ].flat();
    const notes = [
      ...(options.notes ?? []),
      ...foldNotes,
      ...describeOmission(listing),
      ...describeAssumedAppliers(findings),
      ...(cuts.length > 0
        ? [`Cut to GitHub's size limit: ${listOf(cuts)} can be read in the log and the JSON report.`]
        : []),
    ];
    return compose(
      report,
      { findings: findings.slice(0, most), gaps: gaps.slice(0, most), plan },
      { ...options, notes },
    );
  };
  const fits = (text: string): boolean => Buffer.byteLength(text) <= (options.maxBytes ?? Infinity);
  let most = Math.max(findings.length, gaps.length);
  let [plan, text] = ["", ""];
  for (plan of planVersionsOf(report)) {
    text = textWith(most, plan);
    if (fits(text)) break;
  }
  while (most > 0 && !fits(text)) {
    most = Math.floor(most * 0.8);
    text = textWith(most, plan);
  }
  return text;
}

function compose(report: Report, { findings, gaps, plan }: Lists, { filesUrl, notes = [] }: MarkdownOptions): string {
  const sections = groupBy(findings, (finding) =>
    isGapNotice(finding) ? "notices" : isGated(finding) || finding.accepted ? "new" : "old",
  );
  const [fresh, old, notices] = [sections.get("new"), sections.get("old"), sections.get("notices")];
  const { headline, details } = summaryWordsOf(report);
  const isInHead = (file: string): boolean => report.checkedScope.fileAt(file) !== undefined;
  return `${[
    `## ${VERDICT_ICONS[report.summary.verdict]} ssa-lint · ${headline}`,
    details,
    report.snapshot && inline(describeSnapshot(report.snapshot)),
    describePolicyChanges(report.policyChanges, filesUrl),
    ...notes.map((note) => `> ${inline(note)}`),
    fresh && table(fresh, filesUrl),
    fresh && folded("How to fix", adviceOf(fresh, filesUrl)),
    plan,
    gaps.length > 0 && gapTable(gaps, ({ file }) => (isInHead(file) ? filesUrl : undefined)),
    old && folded(`Already at the base: ${tally(old)}`, table(old, filesUrl)),
    notices && folded(gaps.length > 0 ? "Also not checked" : "Not checked", findingList(notices, filesUrl)),
  ]
    .filter(Boolean)
    .join("\n\n")}\n`;
}

/** `filesUrlOf` gives no URL for a deleted file, which has no page to link to. */
function gapTable(groups: readonly GapGroup[], filesUrlOf: (gap: FileGap) => string | undefined): string {
  const linkOf = (gap: FileGap): string => {
    const [label, filesUrl, range] = [codeSpan(placeOfGap(gap)), filesUrlOf(gap), gap.lines?.[0]];
    return filesUrl
      ? `[${label}](${filesUrl}/${encodePath(gap.file)}${range ? `#L${range[0]}-L${range[1]}` : ""})`
      : label;
  };
  const cellOf = (prose: string): string => inline(prose.replace(/\s+/g, " "));
  const rows = groups.map((group) => [listFiles(group, linkOf).join("<br>"), cellOf(group.why), cellOf(group.help)]);
  return [["Not checked", "Why", "What to do"], ["---", "---", "---"], ...rows].map(tableRow).join("\n");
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
    finding.accepted
      ? `${ACCEPTED_ICON}&nbsp;accepted ${finding.severity}`
      : `${SEVERITY_ICONS[finding.severity]}&nbsp;${finding.severity}`,
    `${placeLink(finding, filesUrl)}<br>${codeSpan(finding.rule)}`,
    [finding.message, applierSentenceOf(finding), finding.acceptance]
      .flatMap((text) => (text ? inline(text) : []))
      .join("<br>"),
  ]);
  return [["Level", "Where", "What"], ["---", "---", "---"], ...rows].map(tableRow).join("\n");
}

export function findingList(findings: readonly Finding[], filesUrl: string | undefined): string {
  return findings
    .map(
      (finding) =>
        `- ${placeLink(finding, filesUrl)}${finding.accepted ? " (accepted)" : ""}: ${inline(finding.message)}`,
    )
    .join("\n");
}

function adviceOf(findings: readonly Finding[], filesUrl: string | undefined): string {
  return [...groupBy(findings, ({ help }) => help)]
    .map(
      ([help, group]) =>
        `${group.map((finding) => placeLink(finding, filesUrl)).join(", ")}\n\n${proseToMarkdown(help)}`,
    )
    .join("\n\n");
}
