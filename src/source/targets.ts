// Resolves the paths that the user gave, and finds the git repository that contains them.
import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { SetupError } from "../errors.js";
import { isOutside, relativePath } from "./folders.js";
import { type Environment, Git } from "./git.js";
import { isGlob } from "./globs.js";

export interface Target {
  readonly pattern: string;
  /** The longest prefix of the pattern that exists on disk. */
  readonly start: string;
}

export function targetOf(cwd: string, path: string): Target {
  const absolute = resolve(cwd, path);
  if (existsSync(absolute)) {
    if (statSync(absolute).isFIFO() || absolute === "/dev/stdin")
      throw new SetupError(`"${path}" is a pipe. Send it to standard input, and give - as the path.`);
    // A pull request controls the links inside the checkout, so those are left for `Revision` to resolve safely.
    const real = isOutside(relativePath(cwd, absolute)) ? realpathSync(absolute) : absolute;
    return { pattern: real, start: real };
  }
  // A missing path below the current folder is not an error yet, because another revision may have it.
  if (!isGlob(path) && isOutside(relativePath(cwd, absolute))) throw new SetupError(`"${path}" does not exist.`);
  let start = absolute;
  while (!existsSync(start)) start = dirname(start);
  return { pattern: absolute, start };
}

/** Returns the current folder's repository, unless the paths all lie in another one. */
export function repositoryOf(cwd: string, targets: readonly Target[], env: Environment): Git | undefined {
  const holdsAll = (git: Git | undefined): boolean =>
    git !== undefined && targets.every(({ start }) => !isOutside(relativePath(git.root, start)));
  const own = Git.around(cwd, env);
  const first = targets[0]?.start ?? cwd;
  if (holdsAll(own) || first === cwd) return own;
  const other = Git.around(statSync(first).isDirectory() ? first : dirname(first), env);
  return holdsAll(other) ? other : own;
}
