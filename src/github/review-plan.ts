// Decides which comments to post and which to edit, given the report and the earlier comments.
import { isDeepStrictEqual } from "node:util";
import type { Finding, Report } from "../report/finding.js";
import { fingerprintOf } from "../report/fingerprint.js";
import { byUrgency, isGated } from "../report/summary.js";
import { possibleCausesOf } from "./cause.js";
import { closedStatesOf, type Recheck } from "./closed-states.js";
import { closedBody, type ClosedState, markerOf, openBody, type RunInfo } from "./comment-body.js";
import type { Diff } from "./diff.js";
import { isCurrent } from "./marker.js";
import { matchComments } from "./matching.js";
import type { OwnComment } from "./own-comments.js";
import { applicableSuggestion, place, placeOnOneLine } from "./placement.js";
import type { Draft } from "./submit-review.js";

/** The limit counts the comments that are already open, so that a rerun does not post thirty more. */
export const MAX_COMMENTS = 30;

export interface Edit {
  readonly comment: OwnComment;
  readonly body: string;
  /** Whether the thread still needs an answer. */
  readonly isOpen: boolean;
}

export interface ReviewPlan {
  readonly drafts: readonly Draft[];
  readonly edits: readonly Edit[];
  /** Findings that have no line in GitHub's diff. */
  readonly outside: readonly Finding[];
  /** Findings that get no comment because `MAX_COMMENTS` are open. */
  readonly surplus: readonly Finding[];
}

export interface PlanContext extends RunInfo {
  readonly recheck: Recheck;
  readonly diffOf: (paths: readonly string[]) => Promise<Diff>;
}

export async function planReview(
  report: Report,
  comments: readonly OwnComment[],
  context: PlanContext,
): Promise<ReviewPlan> {
  const { checkedScope } = report;
  const mine = comments.filter(({ marker }) => marker.job === context.job);
  const pairs = matchComments(mine, report.findings, checkedScope);
  const vanished = mine.filter((comment) => isOpen(comment) && !pairs.has(comment));
  const closedStates = await closedStatesOf(vanished, report, context.recheck);
  const changed: [OwnComment, Finding][] = [];
  for (const [comment, finding] of pairs) {
    // A run that was stopped knows less than the one that wrote an open comment.
    if (report.summary.stoppedBy && isOpen(comment)) continue;
    if (belongsInReview(finding)) {
      if (!isOpen(comment) || comment.marker.content !== markerOf(finding, context.job).content)
        changed.push([comment, finding]);
    } else if (comment.marker.state !== "existing") closedStates.set(comment, "existing");
  }

  const commented = new Set(pairs.values());
  const isSaidElsewhere = saidByOtherJobs(comments, context.job);
  const uncommented = byUrgency(report.findings).filter(
    (finding) =>
      belongsInReview(finding) && finding.severity !== "notice" && !commented.has(finding) && !isSaidElsewhere(finding),
  );
  const findingsToWrite = [...uncommented, ...changed.map(([, finding]) => finding)];
  const paths = findingsToWrite
    .flatMap((finding) => [finding, finding.deletedAt ?? [], finding.related].flat())
    .map(({ file }) => file);
  const causes = uncommented.flatMap((finding) => possibleCausesOf(finding, checkedScope));
  const diff = await context.diffOf([...paths.filter(checkedScope.isTouched), ...causes]);

  const edits = [
    ...changed.map(([comment, finding]) => rewrite(comment, finding, diff, context)),
    ...[...closedStates].map(([comment, state]) => close(comment, state, context)),
  ];
  const stillOpen = new Set([...mine.filter(isOpen), ...changed.map(([comment]) => comment)]);
  const room = MAX_COMMENTS - [...stillOpen].filter((comment) => !closedStates.has(comment)).length;
  const plan = { edits, drafts: [] as Draft[], outside: [] as Finding[], surplus: [] as Finding[] };
  for (const finding of uncommented) {
    const placement = place(finding, diff, checkedScope);
    if (!placement) plan.outside.push(finding);
    else if (plan.drafts.length >= room) plan.surplus.push(finding);
    else {
      const plain = placeOnOneLine(finding, diff, checkedScope) ?? placement;
      plan.drafts.push({
        anchor: placement.anchor,
        body: openBody(finding, placement, context),
        plain: { anchor: plain.anchor, body: openBody(finding, plain, context) },
      });
    }
  }
  return plan;
}

/** A label also accepts what later commits break, so an accepted finding gets a comment that lets reviewers notice it. */
function belongsInReview(finding: Finding): boolean {
  return isGated(finding) || finding.accepted === true;
}

function isOpen({ marker }: OwnComment): boolean {
  return isCurrent(marker);
}

/**
 * Tests whether another job already has the same comment open. That happens when the paths of two jobs overlap, or when
 * a job's inputs were edited.
 */
function saidByOtherJobs(comments: readonly OwnComment[], job: string): (finding: Finding) => boolean {
  const others = comments.filter((comment) => isOpen(comment) && comment.marker.job !== job);
  const said = new Set(others.map(({ marker }) => marker.fingerprint + marker.content));
  return (finding) => said.size > 0 && said.has(fingerprintOf(finding) + markerOf(finding, job).content);
}

/** GitHub cannot move a comment, so it keeps its suggestion only if it is still on the lines to replace. */
function rewrite(comment: OwnComment, finding: Finding, diff: Diff, runInfo: RunInfo): Edit {
  const { anchor } = comment;
  const suggestion = applicableSuggestion(finding, diff);
  const fits = isDeepStrictEqual(anchor, { path: finding.file, first: suggestion?.first, last: suggestion?.last });
  const placement = anchor && { anchor, suggestion: fits ? suggestion : undefined };
  return { comment, body: openBody(finding, placement, runInfo), isOpen: !finding.accepted };
}

function close(comment: OwnComment, state: ClosedState, runInfo: RunInfo): Edit {
  return { comment, body: closedBody(comment.body, comment.marker, state, runInfo), isOpen: false };
}
