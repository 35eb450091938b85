// Finds out whether the pull request behind an event has the label that accepts its breaks.
import { messageOf } from "../errors.js";
import type { Git } from "../source/git.js";
import { code } from "../words.js";
import { type Api, isDenied } from "./api.js";
import type { Trigger } from "./event.js";
import { warn } from "./log.js";

/** A merge queue merges at most this many pull requests in one push. */
const MAX_COMMITS = 100;

export interface LabelContext {
  /** Absent without a token. */
  readonly api: Api | undefined;
  readonly trigger: Trigger;
  readonly git: Git | undefined;
  /** A re-run gets the event of the first attempt, with the labels of that time. */
  readonly isRerun: boolean;
}

/** If the labels cannot be read, it warns and nothing is accepted. */
export async function hasLabel(name: string, context: LabelContext): Promise<boolean> {
  const { api, trigger, isRerun } = context;
  // GitHub ignores the case of a label's name.
  const isAmong = (labels: readonly string[]): boolean =>
    labels.some((label) => label.toLowerCase() === name.toLowerCase());
  let cause = "there is no token";
  try {
    if (api) return isAmong(await currentLabelsOf(api, context));
  } catch (error) {
    cause = isDenied(error) ? "the token lacks `pull-requests: read`" : messageOf(error);
  }
  if (trigger.pullRequest && !isRerun) return isAmong(trigger.pullRequest.labels);
  const remedy = trigger.pullRequest ? " A re-run's own event may be out of date, so set the label anew." : "";
  warn(`The label ${code(name)} accepts nothing, because the labels could not be read: ${cause}.${remedy}`);
  return false;
}

async function currentLabelsOf(api: Api, context: LabelContext): Promise<string[]> {
  const { pullRequest, queuedPull } = context.trigger;
  const number = pullRequest?.number ?? queuedPull;
  if (number === undefined) return labelsOfPush(api, context);
  const { data } = await api.octokit.rest.pulls.get({ ...api.repo, pull_number: number });
  return data.labels.map(({ name }) => name);
}

/** The labels of the open pull requests from the pushed branch, and of those that the push merges into it. */
async function labelsOfPush({ octokit, repo }: Api, { trigger, git }: LabelContext): Promise<string[]> {
  const { base, head, branch } = trigger;
  if (!head || !branch) return [];
  const pushed = base && git?.ask(["rev-list", "--first-parent", `--max-count=${MAX_COMMITS}`, `${base}..${head}`]);
  const labels: string[] = [];
  for (const commit of pushed ? pushed.split("\n") : [head]) {
    const query = { ...repo, commit_sha: commit, per_page: 100 };
    const { data: pulls } = await octokit.rest.repos.listPullRequestsAssociatedWithCommit(query);
    const merged = pulls.filter((pull) => pull.merged_at && pull.base.ref === branch);
    // A pull request that leads out of the default branch, as for a release, says nothing about one push to it.
    const open = pulls.filter((pull) => pull.state === "open" && pull.head.ref === branch && trigger.branchedFrom);
    labels.push(...[...merged, ...open].flatMap((pull) => pull.labels.map(({ name }) => name)));
    // An open pull request has the branch's earlier commits too. No label covers a commit that was pushed directly.
    if (merged.length === 0) return open.length > 0 ? labels : [];
  }
  return labels;
}
