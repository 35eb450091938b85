// Opens the repository that actions/checkout left in the workspace. That action takes its own git settings away when it
// ends, so they are given again here: in the environment of this run's git commands, and never in a file.
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { SetupError } from "../errors.js";
import { ancestorsOf, isOutside, isWithin, relativePath } from "../source/folders.js";
import { type Environment, Git } from "../source/git.js";
import { repositoryOf, type Target, targetOf } from "../source/targets.js";
import type { Runner } from "./runner.js";

/** The environment of the result holds the token, so it is for this repository's git commands only. */
export function openCheckout(runner: Runner, paths: readonly string[], token: string): Git | undefined {
  const workspace = realpathSync(runner.workspace);
  const targets = paths.map((path) => targetOf(workspace, path));
  const readsWorkspace = targets.some(({ start }) => !isOutside(relativePath(workspace, start)));
  if (readsWorkspace && readdirSync(workspace).length === 0)
    throw new SetupError(
      "the workspace is empty, so there is nothing to check. Run actions/checkout before this step.",
    );
  const root = checkoutFolder(workspace, targets);
  // In a container job the checkout belongs to another user, and git refuses to discover it. It does open a repository
  // that is named outright. `safe.directory` would do too, but git before 2.38 reads that only from a file.
  const env = root ? { GIT_DIR: join(root, ".git"), GIT_WORK_TREE: root, ...runner.env } : runner.env;
  const git = Git.around(workspace, env) ?? repositoryOf(workspace, targets, env);
  return git && token ? new Git(git.root, withConfig(env, loginSettings(git, runner, token))) : git;
}

/**
 * Finds the workspace's repository that holds the paths. With the `path` input of actions/checkout it is a subfolder.
 * The outermost one is taken, so that a pull request's links cannot lead to another.
 */
function checkoutFolder(workspace: string, targets: readonly Target[]): string | undefined {
  const [first, ...others] = targets
    .map(({ start }) => relativePath(workspace, start))
    .filter((path) => !isOutside(path));
  if (first === undefined) return undefined;
  const folder = [first, ...ancestorsOf(first)].findLast((path) => existsSync(join(workspace, path, ".git")));
  return folder && others.every((path) => isWithin(path, folder)) ? join(workspace, folder) : undefined;
}

/**
 * The commit that actions/checkout fetched from this repository, if it is still checked out. With that action's `ref`
 * input, as is usual on `workflow_run` and `issue_comment`, it is not the event's commit.
 */
export function fetchedCommit(git: Git, { serverUrl, repository }: Runner): string | undefined {
  const commit = git.commitOf("HEAD");
  const isOwn = git.remotes().includes(`${serverUrl}/${repository}`);
  return isOwn && commit === git.commitOf("FETCH_HEAD") ? commit : undefined;
}

type Setting = readonly [key: string, value: string];

/**
 * The settings that let git fetch after a checkout with `persist-credentials: false`. In a sparse or blobless checkout,
 * reading a file can fetch too.
 */
function loginSettings(git: Git, { serverUrl, repository }: Runner, token: string): Setting[] {
  const header = `http.${serverUrl}/.extraheader`;
  if (git.ask(["config", "--get", header])) return [];
  const settings: Setting[] = [
    [header, `AUTHORIZATION: basic ${Buffer.from(`x-access-token:${token}`).toString("base64")}`],
    // After a redirect, git would send the header to the new host as well.
    [`http.${serverUrl}/.followRedirects`, "false"],
  ];
  // A checkout with `ssh-key` has an SSH address, at which the token is of no use once the key is gone.
  const origin = git.ask(["config", "--get", "remote.origin.url"]) ?? "";
  const isOverSsh = origin.endsWith(`@${new URL(serverUrl).hostname}:${repository}.git`);
  if (isOverSsh && !git.env.GIT_SSH_COMMAND && !git.ask(["config", "--get", "core.sshCommand"]))
    settings.push([`url.${serverUrl}/${repository}.insteadOf`, origin]);
  return settings;
}

/** Adds the settings after those that the job gives. Arguments are not used, because the process list shows them. */
function withConfig(env: Environment, settings: readonly Setting[]): Environment {
  const count = Number(env.GIT_CONFIG_COUNT ?? 0);
  const added = settings.flatMap(([key, value], index): Setting[] => [
    [`GIT_CONFIG_KEY_${count + index}`, key],
    [`GIT_CONFIG_VALUE_${count + index}`, value],
  ]);
  return { ...env, ...Object.fromEntries(added), GIT_CONFIG_COUNT: String(count + settings.length) };
}
