// Fetches the commits to compare. By default actions/checkout fetches only one commit. For a pull request that is the
// merge commit, which is neither the head nor the base.
import { lazy } from "../collections.js";
import { SetupError } from "../errors.js";
import { Git, GitError } from "../source/git.js";
import type { Trigger } from "./event.js";

/** Most branches are short, so the history is deepened in steps. Git reads the last depth as the whole history. */
const DEPTHS = [16, 256, 4096, 2 ** 31 - 1];

export interface Commits {
  readonly base?: string;
  readonly head?: string;
}

/** Fetches the event's commits into the checkout, and returns the two to compare. */
export async function fetchCommits(git: Git | undefined, trigger: Trigger): Promise<Commits> {
  const { head } = trigger;
  if (!head) return {};
  if (!trigger.isBaseRequired) {
    const base = git && (await baseOfPush(git, head, trigger));
    return { base: base && (await reachesCheckout(git, base)) ? base : undefined };
  }
  if (!git) {
    throw new SetupError(
      "the workspace is not a git repository. Run actions/checkout before this step. If that has a `path`, give the " +
        "same folder in `paths`. In a container, install git first, or actions/checkout downloads only the files.",
    );
  }
  const base = (trigger.pullRequest && (await tipOfTarget(git, head, trigger))) ?? trigger.base;
  try {
    await fetchHistory(git, base ? [base, head] : [head]);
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
async function tipOfTarget(git: Git, head: string, trigger: Trigger): Promise<string | undefined> {
  if (!trigger.isPrivileged) {
    const [tip, merged] = parentsOf(git, "HEAD");
    return merged === head ? tip : undefined;
  }
  const tip = await tipOf(git, trigger.pullRequest?.target);
  // If the pull request is already merged, the branch contains its head and cannot serve as its base.
  return tip && (await forkPointOf(git, tip, head)) ? tip : undefined;
}

/**
 * The commit to compare a push with. That is usually the event's `before`, but a new branch has none, and after a force
 * push the server may have dropped it.
 */
async function baseOfPush(git: Git, head: string, trigger: Trigger): Promise<string | undefined> {
  const { base: before, branchedFrom, isForced } = trigger;
  const trunk = lazy(() => tipOf(git, branchedFrom));
  const reached = async (commit: string | undefined): Promise<string | undefined> =>
    commit && (await canFetchHistory(git, [commit, head])) ? commit : undefined;
  // After a rebase or a merge, the commits since `before` include other people's work from the default branch. Compare
  // with the default branch then, so that their findings do not count as new.
  if (isForced) return (await reached(await trunk())) ?? reached(before);
  if (!before || !(await reached(before))) return reached(await trunk());
  const tip = git.ask(["rev-list", "--merges", "--max-count=1", `${before}..${head}`]) ? await trunk() : undefined;
  const fork = tip && (await forkPointOf(git, tip, head));
  return reached(fork && (await forkPointOf(git, before, fork)) ? tip : before);
}

/** A push is checked as it was checked out, and with the `ref` input of actions/checkout that is another commit. */
async function reachesCheckout(git: Git, base: string): Promise<boolean> {
  const checkedOut = git.commitOf("HEAD");
  return checkedOut !== undefined && canFetchHistory(git, [base, checkedOut]);
}

async function tipOf(git: Git, branch: string | undefined): Promise<string | undefined> {
  if (!branch) return undefined;
  try {
    const listed = await git.overNetwork(["ls-remote", "origin", `refs/heads/${branch}`]);
    return /^\w+/.exec(listed)?.[0];
  } catch (error) {
    if (error instanceof GitError) return undefined;
    throw error;
  }
}

/** The merge base. Undefined if `tip` already contains `commit`, or if their history cannot be fetched. */
async function forkPointOf(git: Git, tip: string, commit: string): Promise<string | undefined> {
  const fork = (await canFetchHistory(git, [tip, commit])) ? git.ask(["merge-base", tip, commit]) : undefined;
  return fork === commit ? undefined : fork;
}

async function canFetchHistory(git: Git, commits: readonly string[]): Promise<boolean> {
  try {
    await fetchHistory(git, commits);
    return true;
  } catch (error) {
    if (error instanceof SetupError) return false;
    throw error;
  }
}

async function fetchHistory(git: Git, commits: readonly string[]): Promise<void> {
  if (knowsMergeBase(git, commits)) return;
  // `--depth` would make a full clone shallow, and later steps of the job may need its history.
  for (const depth of git.isShallow() ? DEPTHS : [undefined]) {
    const flags = ["--quiet", "--no-tags", "--no-recurse-submodules", ...(depth ? [`--depth=${depth}`] : [])];
    await git.overNetwork(["fetch", ...flags, "origin", ...commits]);
    if (knowsMergeBase(git, commits)) return;
  }
  throw new SetupError(`the commits ${commits.join(" and ")} have no ancestor in common.`);
}

/**
 * Whether the clone is deep enough to give the true merge base. Finding a common ancestor is not enough, because a more
 * recent one may lie behind a commit at which the shallow clone ends.
 */
function knowsMergeBase({ root, env }: Git, commits: readonly string[]): boolean {
  // In a partial clone, git would otherwise fetch a missing commit by itself, with its whole history.
  const git = new Git(root, { ...env, GIT_ALLOW_PROTOCOL: "none" });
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
