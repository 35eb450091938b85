import { existsSync, mkdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join, resolve } from "node:path";

/**
 * Returns the folder in which downloads are kept. A relative path is ignored, because it would lie inside the checkout,
 * where a pull request could plant a fake download.
 */
export function cacheFolder(preferred: readonly (string | undefined)[], home = homedir()): string {
  return join(preferred.find((folder) => folder && isAbsolute(folder)) ?? resolve("/", home, ".cache"), "ssa-lint");
}

/** Makes a folder and its parents. Node's `recursive` option never returns for a path below /proc, so it is not used. */
export function makeFolder(folder: string, mode?: number): void {
  const parent = dirname(folder);
  if (parent !== folder && !existsSync(parent)) makeFolder(parent, mode);
  try {
    mkdirSync(folder, { mode });
  } catch (error) {
    if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) throw error;
  }
}
