import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";

/** Where downloads are kept. A relative folder would lie in the checkout, where a pull request could plant one. */
export function cacheFolder(preferred: readonly (string | undefined)[], home = homedir()): string {
  return join(preferred.find((folder) => folder && isAbsolute(folder)) ?? resolve("/", home, ".cache"), "ssa-lint");
}
