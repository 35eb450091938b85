// Decides why an open comment's finding is no longer in the report. A comment is marked as fixed only if its files were
// checked and the finding was not found.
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

/** A comment is left out of the result, and stays open, if something that could hide its finding was not checked. */
export async function closedStatesOf(
  comments: readonly OwnComment[],
  report: Report,
  recheck: Recheck,
): Promise<Map<OwnComment, ClosedState>> {
  const states = new Map<OwnComment, ClosedState>();
  if (comments.length === 0 || report.summary.stoppedBy) return states;
  // A file drops out of the pull request both when the problem is reverted and when the base gains the same problem.
  // Check such files again to tell which happened.
  const untouched = comments
    .flatMap(({ marker }) => marker.files)
    .filter((file) => report.checkedScope.fileAt(file) && !report.checkedScope.isTouched(file));
  const wider = untouched.length > 0 ? await recheck(new Set(untouched)) : report;
  if (wider.summary.stoppedBy) return states;
  const { checkedScope } = wider;
  const old = wider.findings.filter(({ isNew }) => !isNew);
  const [existing, silenced] = [
    matchComments(comments, old, checkedScope),
    matchComments(comments, checkedScope.silenced(), checkedScope),
  ];
  for (const comment of comments) {
    if (existing.has(comment)) states.set(comment, "existing");
    else if (silenced.has(comment) || isOutOfScope(comment.marker, wider)) states.set(comment, "silenced");
    else if (!mayBeHidden(comment.marker, wider)) states.set(comment, "fixed");
  }
  return states;
}

function isOutOfScope({ rule, files, isIndirect }: Marker, { checkedScope }: Report): boolean {
  // A rendered object is in scope if its chart or Kustomize root is, so its own file only has to be among those read.
  const isWanted = (file: string, index: number): boolean =>
    index === 0 && !isIndirect ? checkedScope.reports(file) : checkedScope.reads(file);
  return (
    !checkedScope.isRuleOn(rule) || files.some((file, index) => checkedScope.fileAt(file) && !isWanted(file, index))
  );
}

/** Whether something that could hide the finding was not checked, such as a chart that failed to render. */
function mayBeHidden({ files, isIndirect }: Marker, { findings, checkedScope }: Report): boolean {
  const own = chartOf(files[0] ?? "", checkedScope);
  const isOtherChart = (file: string): boolean => own !== undefined && (chartOf(file, checkedScope) ?? own) !== own;
  return [...findings, ...checkedScope.silenced()].some(
    ({ rule, file }) => GAP_RULES.has(rule) && (files.includes(file) || (isIndirect && !isOtherChart(file))),
  );
}

/** The outermost chart that contains the file, because a subchart is rendered with its parent. */
function chartOf(file: string, scope: CheckedScope): string | undefined {
  return ancestorsOf(file).findLast((folder) => scope.fileAt(posix.join(folder, "Chart.yaml")));
}
