import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";

/**
 * Returns the folder in which downloads are kept. A relative path is ignored, because it would lie inside the checkout,
 * where a pull request could plant a fake download.
 */
export function cacheFolder(preferred: readonly (string | undefined)[], home = homedir()): string {
  return join(preferred.find((folder) => folder && isAbsolute(folder)) ?? resolve("/", home, ".cache"), "ssa-lint");
}
