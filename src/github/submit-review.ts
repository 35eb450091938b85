// Posts one review. This needs care, because a POST that fails may still have been carried out, and a 422 does not say
// which comment GitHub rejected.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type Api, ifAllowed, isTransient, RETRY_PAUSES_MS, statusOf } from "./api.js";
import type { Anchor } from "./placement.js";

/** After a 422, the comments are split into this many groups, and the review is retried without each group in turn. */
const GROUPS = 4;

export interface Comment {
  readonly anchor: Anchor;
  readonly body: string;
}

export interface Draft extends Comment {
  /** The same comment on a single line and without a suggestion, which GitHub is least likely to reject. */
  readonly plain: Comment;
}

export interface Review {
  readonly pull: number;
  readonly head: string;
  readonly body: string;
  readonly drafts: readonly Draft[];
}

interface Payload {
  readonly path: string;
  readonly body: string;
  readonly line?: number;
  readonly original_line?: number | null;
  readonly side?: string;
}

/** Resolves to the number of comments that GitHub did not accept. */
export async function submitReview(api: Api, { pull, head, body, drafts }: Review): Promise<number> {
  const { octokit } = api;
  const target = { ...api.repo, pull_number: pull };
  const reviewMarker = `<!-- ssa-lint:review ${randomUUID()} -->`;
  const pauses = [...RETRY_PAUSES_MS];
  const batches = batchesOf(drafts);
  let batch = batches.shift() ?? [];
  /** Reviews that an earlier try left behind without their comments. */
  let emptyReviews = 0;
  for (;;) {
    const refused = drafts.length - batch.length;
    try {
      await octokit.rest.pulls.createReview({
        ...target,
        commit_id: head,
        // Without an event the review would stay pending, and nobody would see it.
        event: "COMMENT",
        body: `${reviewMarker}\n\n${emptyReviews === 0 ? body : "The comments of the ssa-lint review above."}`,
        comments: batch.map(payloadOf),
      });
      return refused;
    } catch (error) {
      const isRefused = statusOf(error) === 422;
      if (!isRefused && !isTransient(error)) throw error;
      const pause = isRefused ? 0 : pauses.shift();
      await sleep(pause ?? 0);

      const listing = { ...target, per_page: 100 };
      const posted = await octokit.paginate(octokit.rest.pulls.listReviewComments, listing);
      const postedKeys = new Set(posted.map(keyOf));
      const missing = batch.filter((comment) => !postedKeys.has(keyOf(payloadOf(comment))));
      // The review was posted after all. Leave its missing comments to the next run, to avoid a second review.
      if (missing.length < batch.length) return refused + missing.length;

      const reviews = await ifAllowed(octokit.paginate(octokit.rest.pulls.listReviews, listing));
      emptyReviews =
        reviews?.filter((review: { body: string | null }) => review.body?.startsWith(reviewMarker)).length ?? 0;
      const next = isRefused ? batches.shift() : batch;
      // A submitted review cannot be deleted, so give up once two have been posted without their comments.
      if (!next || pause === undefined || emptyReviews > 1) throw error;
      batch = next;
    }
  }
}

/** Identifies a posted comment. `line` changes with later commits, so `original_line` is preferred. */
function keyOf({ path, body, line, original_line }: Payload): string {
  return [path, original_line ?? line, body.replace(/\s+/g, " ").trim()].join("\n");
}

/**
 * The sets of comments to try, in order: as drafted, in plain form, and in plain form without one group. The first two
 * are both tried even if they are equal, because a 422 can be temporary.
 */
function batchesOf(drafts: readonly Draft[]): (readonly Comment[])[] {
  const plain = drafts.map((draft) => draft.plain);
  const groups = plain.length > 1 ? Math.min(GROUPS, plain.length) : 0;
  const groupOf = (index: number): number => Math.floor((index * groups) / plain.length);
  const partial = Array.from({ length: groups }, (_, group) => plain.filter((_, index) => groupOf(index) !== group));
  return [drafts, plain, ...partial.reverse()];
}

function payloadOf({ anchor: { path, first, last, isDeleted }, body }: Comment): Payload {
  const side = isDeleted ? "LEFT" : "RIGHT";
  return { path, body, line: last, side, ...(first < last && { start_line: first, start_side: side }) };
}
