// Why an open comment's finding is missing from the report. It is called fixed only if it was sought and not found.
import { posix } from "node:path";
import { GAP_RULES } from "../check/not-checked.js";
import type { CheckedScope, Report } from "../report/finding.js";
import { ancestorsOf } from "../source/folders.js";
import type { ClosedState } from "./comment-body.js";
import type { Marker } from "./marker.js";
import { matchComments } from "./matching.js";
import type { OwnComment } from "./own-comments.js";

/** Lints again, with these files checked as if the change touched them. */
export type Recheck = (files: ReadonlySet<string>) => Promise<Report>;

/** Leaves out the comments about which nothing can be said. */
export async function closedStatesOf(
  comments: readonly OwnComment[],
  report: Report,
  recheck: Recheck,
): Promise<Map<OwnComment, ClosedState>> {
  const endings = new Map<OwnComment, ClosedState>();
  if (comments.length === 0) return endings;
  // A file drops out of the change both when the fault is taken back and when the base gains the same fault.
  const untouched = comments
    .flatMap(({ marker }) => marker.files)
    .filter((file) => report.checkedScope.fileAt(file) && !report.checkedScope.isTouched(file));
  const wider = untouched.length > 0 ? await recheck(new Set(untouched)) : report;
  const { checkedScope } = wider;
  const old = wider.findings.filter(({ isNew }) => !isNew);
  const [existing, silenced] = [
    matchComments(comments, old, checkedScope),
    matchComments(comments, checkedScope.silenced(), checkedScope),
  ];
  for (const comment of comments) {
    if (existing.has(comment)) endings.set(comment, "existing");
    else if (silenced.has(comment) || isOutOfScope(comment.marker, wider)) endings.set(comment, "silenced");
    else if (!isObscured(comment.marker, wider)) endings.set(comment, "fixed");
  }
  return endings;
}

function isOutOfScope({ rule, files, isIndirect }: Marker, { checkedScope }: Report): boolean {
  // A rendered object is reported for its chart or root, wherever its own file lies.
  const isWanted = (file: string, index: number): boolean =>
    index === 0 && !isIndirect ? checkedScope.reports(file) : checkedScope.reads(file);
  return (
    !checkedScope.isRuleOn(rule) || files.some((file, index) => checkedScope.fileAt(file) && !isWanted(file, index))
  );
}

/** Something that could hide the finding went unchecked. */
function isObscured({ files, isIndirect }: Marker, { findings, checkedScope }: Report): boolean {
  const own = chartOf(files[0] ?? "", checkedScope);
  const isOtherChart = (file: string): boolean => own !== undefined && (chartOf(file, checkedScope) ?? own) !== own;
  return [...findings, ...checkedScope.silenced()].some(
    ({ rule, file }) => GAP_RULES.has(rule) && (files.includes(file) || (isIndirect && !isOtherChart(file))),
  );
}

/** The outermost, since a subchart is rendered with its parent. */
function chartOf(file: string, reach: CheckedScope): string | undefined {
  return ancestorsOf(file).findLast((folder) => reach.fileAt(posix.join(folder, "Chart.yaml")));
}
