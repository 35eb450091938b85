// actions/checkout brings one commit, and for a pull request that is neither its head nor its base.
import { SetupError } from "../errors.js";
import { Git } from "../source/git.js";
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
export function fetchCommits(git: Git, trigger: Trigger, remote: Remote): Commits {
  const { base, head, branchedFrom } = trigger;
  if (!head) return {};
  if (trigger.isBaseRequired) {
    fetchHistory(git, base ? [base, head] : [head], remote);
    return { base, head };
  }
  // A push has no `before` on a new branch, and after a forced push the server may have dropped it.
  const isReachable = (commit: string | undefined): boolean =>
    commit !== undefined && canFetchHistory(git, [commit, head], remote);
  if (isReachable(base)) return { base };
  const tip =
    branchedFrom &&
    withToken(git, remote)
      .ask(["ls-remote", "origin", `refs/heads/${branchedFrom}`])
      ?.split("\t", 1)[0];
  return tip && isReachable(tip) ? { base: tip } : {};
}

function canFetchHistory(git: Git, commits: readonly string[], remote: Remote): boolean {
  try {
    fetchHistory(git, commits, remote);
    return true;
  } catch (error) {
    if (error instanceof SetupError) return false;
    throw error;
  }
}

/** Fetches until every commit is present and they all share an ancestor. */
function fetchHistory(checkout: Git, commits: readonly string[], remote: Remote): void {
  const isComplete = (): boolean =>
    commits.every((commit) => checkout.commitOf(commit)) &&
    checkout.ask(["merge-base", "--octopus", ...commits]) !== undefined;
  if (isComplete()) return;
  const git = withToken(checkout, remote);
  // A depth would cut the history of a full clone, which later steps may need.
  for (const depth of checkout.isShallow() ? DEPTHS : [undefined]) {
    git.text([
      "fetch",
      "--quiet",
      "--no-tags",
      "--no-recurse-submodules",
      ...(depth ? [`--depth=${depth}`] : []),
      "origin",
      ...commits,
    ]);
    if (isComplete()) return;
  }
  throw new SetupError(`the commits ${commits.join(" and ")} have no ancestor in common.`);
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
