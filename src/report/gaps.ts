// Sums up what was not checked for the terminal and the summary, which give each cause once. JSON lists every file.
import { GAP_RULES } from "../check/not-checked.js";
import { groupBy } from "../collections.js";
import { withoutCredentials } from "../credentials.js";
import type { LineRange } from "../source/changed-lines.js";
import { type FileCoverage, type Gap, hasGap } from "../units/coverage.js";
import { count, shorten } from "../words.js";
import type { Finding, Report } from "./finding.js";

const NAMED_FILES = 3;
const NAMED_RANGES = 3;
const NOTICES_PER_REMEDY = 3;
const MAX_CHARACTERS = 1000;

export type FileGap = Gap & { readonly file: string };

/** The files that were not checked for one cause. */
export interface GapGroup {
  readonly gaps: readonly FileGap[];
  readonly why: string;
  readonly help: string;
}

/** A reason or a remedy may quote the URL of a chart or a remote base, and that may have a password in it. */
export function withoutCredentialsIn(entry: FileCoverage): FileCoverage {
  if (entry.status === "checked") return entry;
  const texts = { reason: withoutCredentials(entry.reason), help: withoutCredentials(entry.help) };
  return entry.status === "unrelated"
    ? { ...entry, ...texts }
    : { ...entry, ...texts, cause: withoutCredentials(entry.cause) };
}

/** The cause that affects the most files comes first. */
export function gapGroupsOf({ coverage, findings }: Report): GapGroup[] {
  const faults = findings.filter(({ rule, severity }) => GAP_RULES.has(rule) && severity !== "notice");
  const advised = new Set(faults.map(({ help }) => help));
  const groups = [...groupBy(coverage.filter(hasGap), ({ cause }) => cause).values()].map((gaps): GapGroup => {
    const [{ cause, reason, help }] = gaps;
    const isShared = (key: "reason" | "help"): boolean => gaps.every((gap) => gap[key] === gaps[0][key]);
    const why = isShared("reason") ? reason : `${cause} In the first file: ${reason}`;
    return {
      gaps,
      // An error or a warning with the same remedy has already given the reason.
      why: shorten(advised.has(help) ? cause : why, MAX_CHARACTERS),
      help: shorten(isShared("help") ? help : `For the first file: ${help}`, MAX_CHARACTERS),
    };
  });
  return groups.sort((a, b) => b.gaps.length - a.gaps.length);
}

/** Names a few files. If there are more, the last entry counts them. */
export function listFiles({ gaps }: GapGroup, nameOf: (gap: FileGap) => string): string[] {
  const more = gaps.length - NAMED_FILES;
  return [...gaps.slice(0, NAMED_FILES).map(nameOf), ...(more > 0 ? [`and ${more} more`] : [])];
}

/** The file with the lines that were not checked, as in "job.yaml:12-19,30". */
export function placeOfGap({ file, lines = [] }: FileGap): string {
  const rangeOf = ([first, last]: LineRange): string => (first === last ? String(first) : `${first}-${last}`);
  const ranges = [...lines.slice(0, NAMED_RANGES).map(rangeOf), ...(lines.length > NAMED_RANGES ? ["…"] : [])];
  return ranges.length > 0 ? `${file}:${ranges.join(",")}` : file;
}

export function isGapNotice({ rule, severity }: Finding): boolean {
  return GAP_RULES.has(rule) && severity === "notice";
}

/** Leaves out the notices that only repeat the coverage. */
export function distinctFindingsOf({ findings, coverage }: Report): Finding[] {
  // The remedy is compared and not the file, because a release's notice may be the gap of its values file.
  const remedies = new Set(coverage.filter(hasGap).map(({ help }) => help));
  return findings.filter((finding) => !(isGapNotice(finding) && remedies.has(finding.help)));
}

/** Keeps only the first few of the notices that have the same remedy. The note counts the others. */
export function foldNotices(findings: readonly Finding[]): { kept: Finding[]; notes: string[] } {
  const alike = groupBy(findings.filter(isGapNotice), ({ help }) => help);
  const folded = new Set([...alike.values()].flatMap((notices) => notices.slice(NOTICES_PER_REMEDY)));
  return {
    kept: findings.filter((finding) => !folded.has(finding)),
    notes: folded.size > 0 ? [`The JSON report has ${count(folded.size, "more notice")} of what was not checked.`] : [],
  };
}
