// Fetches the commits to compare. By default actions/checkout fetches only one commit. For a pull request that is the
// merge commit, which is neither the head nor the base.
import { lazy } from "../collections.js";
import { SetupError } from "../errors.js";
import { Git, GitError } from "../source/git.js";
import type { Trigger } from "./event.js";

/** Most branches are short, so the history is deepened in steps. Git reads the last depth as the whole history. */
const DEPTHS = [16, 256, 4096, 2 ** 31 - 1];

export interface Remote {
  readonly serverUrl: string;
  readonly token: string;
}

export interface Commits {
  readonly base?: string;
  readonly head?: string;
}

/** Fetches the event's commits into the checkout, and returns the two to compare. */
export async function fetchCommits(git: Git | undefined, trigger: Trigger, remote: Remote): Promise<Commits> {
  const { head } = trigger;
  if (!head) return {};
  if (!trigger.isBaseRequired) return { base: git && (await baseOfPush(git, head, trigger, remote)) };
  if (!git) throw new SetupError("the workspace is not a git repository. Run actions/checkout before this step.");
  const base = (trigger.pullRequest && (await tipOfTarget(git, head, trigger, remote))) ?? trigger.base;
  try {
    await fetchHistory(git, base ? [base, head] : [head], remote);
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    const remedy = "Give the job `contents: read`, or check out with `fetch-depth: 0`.";
    throw new SetupError(`the base of this change could not be fetched. ${remedy}\n${error.message}`);
  }
  return { base, head };
}

/**
 * The latest commit of the pull request's target branch, which the event's `base.sha` can lag behind. It is the merge
 * commit's first parent. `pull_request_target` has no merge commit checked out, so the remote is asked.
 */
async function tipOfTarget(git: Git, head: string, trigger: Trigger, remote: Remote): Promise<string | undefined> {
  if (!trigger.isPrivileged) {
    const [tip, merged] = parentsOf(git, "HEAD");
    return merged === head ? tip : undefined;
  }
  const tip = await tipOf(git, trigger.pullRequest?.target, remote);
  // If the pull request is already merged, the branch contains its head and cannot serve as its base.
  return tip && (await forkPointOf(git, tip, head, remote)) ? tip : undefined;
}

/**
 * The commit to compare a push with. That is usually the event's `before`, but a new branch has none, and after a force
 * push the server may have dropped it.
 */
async function baseOfPush(git: Git, head: string, trigger: Trigger, remote: Remote): Promise<string | undefined> {
  const { base: before, branchedFrom, isForced } = trigger;
  const trunk = lazy(() => tipOf(git, branchedFrom, remote));
  const reached = async (commit: string | undefined): Promise<string | undefined> =>
    commit && (await canFetchHistory(git, [commit, head], remote)) ? commit : undefined;
  // After a rebase or a merge, the commits since `before` include other people's work from the default branch. Compare
  // with the default branch then, so that their findings do not count as new.
  if (isForced) return (await reached(await trunk())) ?? reached(before);
  if (!before || !(await reached(before))) return reached(await trunk());
  const tip = git.ask(["rev-list", "--merges", "--max-count=1", `${before}..${head}`]) ? await trunk() : undefined;
  const fork = tip && (await forkPointOf(git, tip, head, remote));
  return reached(fork && (await forkPointOf(git, before, fork, remote)) ? tip : before);
}

async function tipOf(git: Git, branch: string | undefined, remote: Remote): Promise<string | undefined> {
  if (!branch) return undefined;
  try {
    const listed = await withToken(git, remote).overNetwork(["ls-remote", "origin", `refs/heads/${branch}`]);
    return /^\w+/.exec(listed)?.[0];
  } catch (error) {
    if (error instanceof GitError) return undefined;
    throw error;
  }
}

/** The merge base. Undefined if `tip` already contains `commit`, or if their history cannot be fetched. */
async function forkPointOf(git: Git, tip: string, commit: string, remote: Remote): Promise<string | undefined> {
  const fork = (await canFetchHistory(git, [tip, commit], remote)) ? git.ask(["merge-base", tip, commit]) : undefined;
  return fork === commit ? undefined : fork;
}

async function canFetchHistory(git: Git, commits: readonly string[], remote: Remote): Promise<boolean> {
  try {
    await fetchHistory(git, commits, remote);
    return true;
  } catch (error) {
    if (error instanceof SetupError) return false;
    throw error;
  }
}

async function fetchHistory(checkout: Git, commits: readonly string[], remote: Remote): Promise<void> {
  if (knowsMergeBase(checkout, commits)) return;
  const git = withToken(checkout, remote);
  // `--depth` would make a full clone shallow, and later steps of the job may need its history.
  for (const depth of checkout.isShallow() ? DEPTHS : [undefined]) {
    const flags = ["--quiet", "--no-tags", "--no-recurse-submodules", ...(depth ? [`--depth=${depth}`] : [])];
    await git.overNetwork(["fetch", ...flags, "origin", ...commits]);
    if (knowsMergeBase(checkout, commits)) return;
  }
  throw new SetupError(`the commits ${commits.join(" and ")} have no ancestor in common.`);
}

/**
 * Whether the clone is deep enough to give the true merge base. Finding a common ancestor is not enough, because a more
 * recent one may lie behind a commit at which the shallow clone ends.
 */
function knowsMergeBase(git: Git, commits: readonly string[]): boolean {
  const ancestor = git.ask(["merge-base", "--octopus", ...commits]);
  if (ancestor === undefined) return false;
  if (commits.includes(ancestor)) return true;
  const ends = git.text(["rev-list", "--max-parents=0", ...commits, `^${ancestor}`]).split("\n");
  return !ends.some((end) => end !== "" && parentsOf(git, end).length > 0);
}

/** Reads the raw commit object, which names its parents even if a shallow clone hides them. */
function parentsOf(git: Git, commit: string): string[] {
  const [header = ""] = git.ask(["cat-file", "commit", commit])?.split("\n\n", 1) ?? [];
  return header.match(/(?<=^parent )\w+$/gm) ?? [];
}

/**
 * Adds the token for a checkout with `persist-credentials: false`. It is passed in the environment, because arguments
 * are visible in the process list.
 */
function withToken(git: Git, { serverUrl, token }: Remote): Git {
  const key = `http.${serverUrl}/.extraheader`;
  if (!token || git.ask(["config", "--get", key])) return git;
  const index = Number(git.env.GIT_CONFIG_COUNT ?? 0);
  return new Git(git.root, {
    ...git.env,
    GIT_CONFIG_COUNT: String(index + 1),
    [`GIT_CONFIG_KEY_${index}`]: key,
    [`GIT_CONFIG_VALUE_${index}`]: `AUTHORIZATION: basic ${Buffer.from(`x-access-token:${token}`).toString("base64")}`,
  });
}
