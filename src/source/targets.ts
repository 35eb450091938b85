// The paths that the user gave, as places on disk.
import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { SetupError } from "../errors.js";
import { isOutside, relativePath } from "./folders.js";
import { type Environment, Git } from "./git.js";
import { isGlob } from "./globs.js";

export interface Target {
  readonly pattern: string;
  /** The longest part of it that exists. */
  readonly start: string;
}

export function targetOf(cwd: string, path: string): Target {
  const absolute = resolve(cwd, path);
  if (existsSync(absolute)) {
    if (statSync(absolute).isFIFO() || absolute === "/dev/stdin")
      throw new SetupError(`"${path}" is a pipe. Send it to standard input, and give - as the path.`);
    // A link that lies in the checkout is the repository's word, so only the revision may follow it.
    const real = isOutside(relativePath(cwd, absolute)) ? realpathSync(absolute) : absolute;
    return { pattern: real, start: real };
  }
  // Below the current folder, another revision may have it.
  if (!isGlob(path) && isOutside(relativePath(cwd, absolute))) throw new SetupError(`"${path}" does not exist.`);
  let start = absolute;
  while (!existsSync(start)) start = dirname(start);
  return { pattern: absolute, start };
}

/** The repository of the current folder if it holds every path, else that of the paths. */
export function repositoryOf(cwd: string, targets: readonly Target[], env: Environment): Git | undefined {
  const holdsAll = (git: Git | undefined): boolean =>
    git !== undefined && targets.every(({ start }) => !isOutside(relativePath(git.root, start)));
  const own = Git.around(cwd, env);
  const first = targets[0]?.start ?? cwd;
  if (holdsAll(own) || first === cwd) return own;
  const other = Git.around(statSync(first).isDirectory() ? first : dirname(first), env);
  return holdsAll(other) ? other : own;
}
