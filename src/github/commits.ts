// actions/checkout brings one commit, and for a pull request that is neither its head nor its base.
import { lazy } from "../collections.js";
import { SetupError } from "../errors.js";
import { Git, GitError } from "../source/git.js";
import type { Trigger } from "./event.js";

/** Most branches are short, so the history is deepened in steps; the last is git's own word for all of it. */
const DEPTHS = [16, 256, 4096, 2 ** 31 - 1];

export interface Remote {
  readonly serverUrl: string;
  readonly token: string;
}

export interface Commits {
  readonly base?: string;
  readonly head?: string;
}

/** Makes the event's commits present in the checkout, and says which to compare. */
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
    throw new SetupError(`the base of this change is out of reach. ${remedy}\n${error.message}`);
  }
  return { base, head };
}

/** The event's base can lag behind its branch, which the merge commit never does. */
async function tipOfTarget(git: Git, head: string, trigger: Trigger, remote: Remote): Promise<string | undefined> {
  if (!trigger.isPrivileged) {
    const [tip, merged] = parentsOf(git, "HEAD");
    return merged === head ? tip : undefined;
  }
  const tip = await tipOf(git, trigger.pullRequest?.target, remote);
  // Once the change is merged, the branch is no base for it.
  return tip && (await forkPointOf(git, tip, head, remote)) ? tip : undefined;
}

/** A push has no `before` on a new branch, and after a forced push the server may have dropped it. */
async function baseOfPush(git: Git, head: string, trigger: Trigger, remote: Remote): Promise<string | undefined> {
  const { base: before, branchedFrom, isForced } = trigger;
  const trunk = lazy(() => tipOf(git, branchedFrom, remote));
  const reached = async (commit: string | undefined): Promise<string | undefined> =>
    commit && (await canFetchHistory(git, [commit, head], remote)) ? commit : undefined;
  // After a rebase or a merge, all that the default branch has gained lies between `before` and the head.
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

/** The merge base, unless `tip` holds all of `commit` or is out of reach. */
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
  // A depth would cut the history of a full clone, which later steps may need.
  for (const depth of checkout.isShallow() ? DEPTHS : [undefined]) {
    const flags = ["--quiet", "--no-tags", "--no-recurse-submodules", ...(depth ? [`--depth=${depth}`] : [])];
    await git.overNetwork(["fetch", ...flags, "origin", ...commits]);
    if (knowsMergeBase(checkout, commits)) return;
  }
  throw new SetupError(`the commits ${commits.join(" and ")} have no ancestor in common.`);
}

/** A common ancestor is not enough: a later one may lie behind a commit at which the clone is cut off. */
function knowsMergeBase(git: Git, commits: readonly string[]): boolean {
  const ancestor = git.ask(["merge-base", "--octopus", ...commits]);
  if (ancestor === undefined) return false;
  if (commits.includes(ancestor)) return true;
  const ends = git.text(["rev-list", "--max-parents=0", ...commits, `^${ancestor}`]).split("\n");
  return !ends.some((end) => end !== "" && parentsOf(git, end).length > 0);
}

/** From the commit itself, which names its parents even where a shallow clone hides them. */
function parentsOf(git: Git, commit: string): string[] {
  const [header = ""] = git.ask(["cat-file", "commit", commit])?.split("\n\n", 1) ?? [];
  return header.match(/(?<=^parent )\w+$/gm) ?? [];
}

/** For `persist-credentials: false`. The token goes through the environment, which no process list shows. */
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
