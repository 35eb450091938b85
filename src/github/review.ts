// Updates a pull request's review comments to match the report.
import type { Finding, Report } from "../report/finding.js";
import { findingList } from "../report/markdown.js";
import { headlineOf } from "../report/verdict.js";
import { count } from "../words.js";
import { type Api, statusOf, withRetries } from "./api.js";
import type { Recheck } from "./closed-states.js";
import type { RunInfo } from "./comment-body.js";
import { fetchDiff, MAX_LISTED_FILES } from "./diff.js";
import { listOwnComments } from "./own-comments.js";
import { type PublishWarnings, REVIEW, THREADS } from "./publish-warnings.js";
import { type Edit, MAX_COMMENTS, planReview, type ReviewPlan } from "./review-plan.js";
import { submitReview } from "./submit-review.js";
import { setResolved } from "./threads.js";

const MAX_LISTED_OUTSIDE = 5;
const MAX_LIST_BYTES = 20_000;

export interface ReviewContext extends RunInfo {
  readonly pull: number;
  readonly runUrl: string | undefined;
  readonly resolvesThreads: boolean;
  readonly recheck: Recheck;
  readonly notes: PublishWarnings;
}

export async function review(api: Api, report: Report, context: ReviewContext): Promise<void> {
  const { pull, head, notes } = context;
  const comments = await listOwnComments(api, pull);
  const plan = await planReview(report, comments, { ...context, diffOf: (paths) => fetchDiff(api, pull, paths) });
  const { drafts, edits, outside, surplus } = plan;
  if (drafts.length + edits.length + outside.length + surplus.length === 0) return;

  // Check for a newer commit just before writing, to leave the least time for a push in between.
  const current = await detailsOf(api, pull);
  if ((current.head?.sha ?? head) !== head) {
    notes.remarks.push("The pull request has a newer commit, so its comments are left to that commit's run.");
    return;
  }
  notes.remarks.push(...remarksOn(plan, current.changed_files ?? 0));

  const isEdited = await notes.attempt(REVIEW, () => applyEdits(api, edits));
  if (isEdited && context.resolvesThreads)
    await notes.attempt(THREADS, () => setResolved(api, pull, resolutionsOf(edits)));
  if (drafts.length === 0) return;
  const refused = await submitReview(api, { pull, head, drafts, body: reviewBody(report, plan, context) });
  if (refused > 0) notes.remarks.push(`GitHub did not accept ${count(refused, "comment")} of the review.`);
}

interface Details {
  readonly head?: { readonly sha?: string };
  readonly changed_files?: number;
}

/** The review can do without these details, so any failure is ignored. */
async function detailsOf({ octokit, repo }: Api, pull: number): Promise<Details> {
  return octokit.rest.pulls.get({ ...repo, pull_number: pull }).then(
    ({ data }) => data,
    () => ({}),
  );
}

async function applyEdits({ octokit, repo }: Api, edits: readonly Edit[]): Promise<void> {
  const missing: unknown[] = [];
  const refused: unknown[] = [];
  for (const { comment, body } of edits) {
    try {
      await withRetries(() => octokit.rest.pulls.updateReviewComment({ ...repo, comment_id: comment.id, body }));
    } catch (error) {
      // A 404 or a 422 concerns only this comment. Any other error would affect the remaining edits too.
      if (statusOf(error) === 404) missing.push(error);
      else if (statusOf(error) === 422) refused.push(error);
      else throw error;
    }
  }
  if (refused.length > 0) throw refused[0];
  // A single 404 may be a comment that was just deleted. A 404 for every edit means that the token lacks permission.
  if (missing.length > 1 && missing.length === edits.length) throw missing[0];
}

/**
 * Which threads to resolve (true) or reopen (false), by comment id. A thread is touched only when its comment opens or
 * closes, so that a person's own choice is kept. A thread with replies is never resolved.
 */
function resolutionsOf(edits: readonly Edit[]): Map<number, boolean> {
  const toggled = edits.filter(({ comment, isOpen }) => isOpen !== (comment.marker.state === "open"));
  const allowed = toggled.filter(({ comment, isOpen }) => isOpen || !comment.hasReplies);
  return new Map(allowed.map(({ comment, isOpen }) => [comment.id, !isOpen]));
}

function remarksOn({ outside, surplus }: ReviewPlan, changedFiles: number): string[] {
  const why =
    changedFiles > MAX_LISTED_FILES
      ? `All files were checked, but GitHub's diff holds only ${MAX_LISTED_FILES} of the ${changedFiles} that changed.`
      : "GitHub takes comments only on the lines that its diff shows.";
  return [
    ...(outside.length > 0 ? [`No comment on ${count(outside.length, "finding")} outside the diff. ${why}`] : []),
    ...(surplus.length > 0 ? [surplusOf(surplus)] : []),
  ];
}

function surplusOf(surplus: readonly Finding[]): string {
  return `The review stops at ${MAX_COMMENTS} comments; the summary has ${count(surplus.length, "more finding")}.`;
}

function reviewBody(report: Report, { outside, surplus }: ReviewPlan, { filesUrl, runUrl }: ReviewContext): string {
  const list = findingList(outside.slice(0, MAX_LISTED_OUTSIDE), filesUrl);
  return [
    `**ssa-lint** · ${headlineOf(report)}${runUrl ? ` · [Summary](${runUrl})` : ""}`,
    surplus.length > 0 && surplusOf(surplus),
    outside.length > 0 && `The summary also has ${count(outside.length, "finding")} outside the diff.`,
    Buffer.byteLength(list) <= MAX_LIST_BYTES && list,
  ]
    .filter(Boolean)
    .join("\n\n");
}
