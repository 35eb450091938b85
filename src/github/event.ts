// Reads from the workflow's event which commits to compare.
import { listAt, type Mapping, textAt, valueAt } from "../manifest/value.js";

/** What an event asks to check. Without a base, everything is checked. */
export interface Trigger {
  readonly base?: string;
  readonly head?: string;
  /** The job fails if the base cannot be fetched. A push instead falls back to `branchedFrom`, and then to no base. */
  readonly isBaseRequired?: boolean;
  /** The default branch, when another branch was pushed. */
  readonly branchedFrom?: string;
  /** The branch that was pushed. */
  readonly branch?: string;
  /** The pull request that a merge queue tests. Those ahead of it in the queue are part of the base. */
  readonly queuedPull?: number;
  readonly isForced?: boolean;
  readonly pullRequest?: PullRequest;
  /**
   * True for `pull_request_target`. The workflow then has secrets and a token that can write, so the pull request must
   * not be able to change how it is checked.
   */
  readonly isPrivileged?: boolean;
}

export interface PullRequest {
  readonly number: number;
  readonly isFork: boolean;
  /** The branch that it is to be merged into. */
  readonly target: string | undefined;
  /** As they were at the time of the event. */
  readonly labels: readonly string[];
}

export function triggerOf(eventName: string, payload: Mapping): Trigger {
  const commitAt = (...path: string[]): string | undefined => {
    const sha = textAt(payload, ...path);
    // A push that creates or deletes a branch has an all-zero SHA as `before` or `after`.
    return sha && /^[\da-f]{40,64}$/.test(sha) && !/^0+$/.test(sha) ? sha : undefined;
  };
  switch (eventName) {
    case "pull_request":
    case "pull_request_review":
    case "pull_request_review_comment":
    case "pull_request_target": {
      const [base, head] = ["base", "head"].map((end) => textAt(payload, "pull_request", end, "repo", "full_name"));
      return {
        base: commitAt("pull_request", "base", "sha"),
        head: commitAt("pull_request", "head", "sha"),
        isBaseRequired: true,
        pullRequest: {
          number: Number(valueAt(payload, ["pull_request", "number"]) ?? payload.number),
          isFork: base !== head,
          target: textAt(payload, "pull_request", "base", "ref"),
          labels: listAt(payload, "pull_request", "labels").flatMap((label) => textAt(label, "name") ?? []),
        },
        isPrivileged: eventName === "pull_request_target",
      };
    }
    case "merge_group":
      return {
        base: commitAt("merge_group", "base_sha"),
        head: commitAt("merge_group", "head_sha"),
        queuedPull: queuedPullOf(textAt(payload, "merge_group", "head_ref")),
        isBaseRequired: true,
      };
    case "push": {
      const defaultBranch = textAt(payload, "repository", "default_branch");
      const branch = /^refs\/heads\/(.+)/.exec(textAt(payload, "ref") ?? "")?.[1];
      return {
        base: commitAt("before"),
        // For an annotated tag, `after` is the tag object and not its commit.
        head: textAt(payload, "ref")?.startsWith("refs/tags/") ? commitAt("head_commit", "id") : commitAt("after"),
        branchedFrom: branch && branch !== defaultBranch ? defaultBranch : undefined,
        branch,
        queuedPull: queuedPullOf(branch),
        isForced: payload.forced === true,
      };
    }
    default:
      return {};
  }
}

/** The event names the pull request only in its branch, as in `gh-readonly-queue/main/pr-12-SHA`. */
function queuedPullOf(ref = ""): number | undefined {
  const number = /(?:^|\/)gh-readonly-queue\/.+\/pr-(\d+)-[^/]+$/.exec(ref)?.[1];
  return number === undefined ? undefined : Number(number);
}
