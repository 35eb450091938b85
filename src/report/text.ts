import picocolors from "picocolors";
import { count, printable } from "../words.js";
import { applierSentenceOf, describeAssumedAppliers } from "./applier-reason.js";
import type { Finding, Location, Report } from "./finding.js";
import { distinctFindingsOf, foldNotices, type GapGroup, gapGroupsOf, listFiles, placeOfGap } from "./gaps.js";
import { describeOmission, listingOf } from "./listing.js";
import { linesOfPlan } from "./plan-text.js";
import { plainLines } from "./prose.js";
import { describeSnapshot } from "./summary.js";
import type { Palette, TextOptions } from "./text-options.js";
import { resultLineOf } from "./verdict.js";

const COLOURS = { error: "red", warning: "yellow", notice: "blue" } as const;
const VERDICT_COLOURS = { passed: "green", incomplete: "yellow", failed: "red" } as const;
const GAP_LABEL = "Not checked:";
const EXCERPT_WIDTH = 100;

export function formatText(report: Report, options: TextOptions): string {
  const { hasColour, width } = options;
  const palette = picocolors.createColors(hasColour);
  const lastHelp = new Map<string, string>();
  const { kept, notes } = foldNotices(distinctFindingsOf(report));
  const listing = listingOf(kept);
  const sections = listing.listed.map((finding) => {
    // When findings of one rule have the same advice, print it only once.
    const repeatsHelp = lastHelp.get(finding.rule) === finding.help;
    lastHelp.set(finding.rule, finding.help);
    return linesOf(finding, repeatsHelp ? "As above." : finding.help, palette, width).join("\n");
  });
  const advised = new Set(listing.listed.map(({ help }) => help));
  const gaps = gapGroupsOf(report).map((group) =>
    linesOfGaps(advised.has(group.help) ? { ...group, help: "As above." } : group, palette, width).join("\n"),
  );
  const ending = [
    ...notes,
    ...describeOmission(listing),
    ...describeAssumedAppliers(listing.listed).flatMap((note) => plainLines(note, width)),
    ...(report.snapshot ? [describeSnapshot(report.snapshot)] : []),
    ...fixHints(report.findings),
    palette.bold(palette[VERDICT_COLOURS[report.summary.verdict]](resultLineOf(report))),
  ];
  const plan = linesOfPlan(report, palette, options).join("\n");
  return `${[...sections, ...gaps, plan, ending.join("\n")].filter(Boolean).join("\n\n")}\n`;
}

function linesOfGaps(group: GapGroup, palette: Palette, width: number): string[] {
  const files = listFiles(group, (gap) => printable(placeOfGap(gap)));
  return [
    `${palette.bold(palette.yellow(GAP_LABEL))} ${palette.bold(files.join(`\n ${" ".repeat(GAP_LABEL.length)}`))}`,
    ...indented(group.why, width),
    ...helpLines(group.help, palette, width),
  ];
}

function indented(prose: string, width: number): string[] {
  return plainLines(prose, width - 2).map((line) => line && `  ${printable(line)}`);
}

function helpLines(help: string, palette: Palette, width: number): string[] {
  return indented(`help: ${help}`, width).map((line, index) =>
    index === 0 ? line.replace("help:", palette.green) : line,
  );
}

function linesOf(finding: Finding, help: string, palette: Palette, width: number): string[] {
  const { isNew, accepted, acceptance, deletedFrom } = finding;
  const applier = applierSentenceOf(finding);
  const paint = accepted ? palette.dim : palette[COLOURS[finding.severity]];
  const remarks = [!isNew && "already at the base", accepted && "accepted", deletedFrom && "in a deleted file"].filter(
    Boolean,
  );
  const aside = remarks.length > 0 ? palette.dim(` (${remarks.join(", ")})`) : "";
  return [
    `${palette.bold(placeOf(finding))}: ${palette.bold(paint(finding.severity))} ${palette.dim(`[${finding.rule}]`)}${aside}`,
    ...indented(finding.message, width),
    ...frameOf(finding, paint, palette),
    ...finding.related.flatMap((related) => [
      `  ${palette.cyan(placeOf(related))}: ${printable(related.message)}`,
      ...frameOf(related, palette.cyan, palette),
    ]),
    ...(applier ? indented(applier, width).map(palette.dim) : []),
    ...helpLines(help, palette, width),
    // It is not wrapped, so that its flag can be pasted.
    ...(acceptance ? indented(acceptance, Infinity) : []),
  ];
}

function placeOf({ file, line, column }: Location): string {
  return `${printable(file)}:${line}:${column}`;
}

function frameOf({ excerpt, line, column }: Location, paint: Palette["red"], palette: Palette): string[] {
  if (!excerpt) return [];
  const from = column > EXCERPT_WIDTH - 20 ? column - 21 : 0;
  const show = (start: number, end: number): string => printable(excerpt.text.slice(start, end).replaceAll("\t", " "));
  const before = `${from > 0 ? "…" : ""}${show(from, column - 1)}`;
  const rest = `${show(column - 1, from + EXCERPT_WIDTH)}${excerpt.text.length > from + EXCERPT_WIDTH ? "…" : ""}`;
  const number = String(line).padStart(6);
  const marks = "^".repeat(Math.max(1, Math.min(excerpt.width, rest.length)));
  return [
    `${palette.dim(`${number} |`)} ${before}${rest}`,
    `${palette.dim(`${" ".repeat(number.length)} |`)} ${" ".repeat(before.length)}${paint(marks)}`,
  ];
}

function fixHints(findings: readonly Finding[]): string[] {
  const [safe = 0, unsafe = 0] = [true, false].map(
    (isSafe) => findings.filter(({ fix }) => fix?.isSafe === isSafe).length,
  );
  return [
    ...(safe > 0 ? [`--fix corrects ${count(safe, "finding")}.`] : []),
    ...(unsafe > 0
      ? [`--unsafe-fixes corrects ${count(unsafe, "finding")}, once you have taken the step in the help.`]
      : []),
  ];
}

export function formatUnits({ units }: Report): string {
  const lines = units().map(({ unit, applier, reason, objects }) =>
    printable(`${unit}: ${applier} (${reason}), ${count(objects, "object")}`),
  );
  return `${lines.join("\n")}\n\n`;
}
