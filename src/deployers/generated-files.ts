// A pipeline may generate its manifests into a folder that git ignores, and then apply that folder.
import { hasManifestExtension } from "../render/files.js";
import type { RunContext } from "../run/context.js";
import { isKnown } from "../shell/words.js";
import { isOutside } from "../source/folders.js";
import { DEPLOYERS } from "./deployers.js";

/** Keeps git's command line short. */
const MAX_PATHS = 100;

/** Nothing is generated from these. */
const PROSE = /\.(?:md|rst|adoc|txt|png|jpe?g|svg)$/i;

/**
 * The ignored manifests on disk that a command applies. Nobody knows what they were at the base, so they count as added,
 * and are read only if the change can have had a say in them.
 */
export function generatedFilesOf({ workspace: { git, head, change, patterns }, reads }: RunContext): string[] {
  if (!git || patterns.length === 0 || (change && [...change.paths].every((path) => PROSE.test(path)))) return [];
  const missing = DEPLOYERS.flatMap((deployer) => deployer.missingPathsIn?.(head, reads) ?? []);
  const paths = [...new Set(missing)].filter((path) => isKnown(path) && !isOutside(path) && !path.includes("\0"));
  if (paths.length === 0) return [];
  // Git lists nothing behind a symbolic link or outside the repository.
  const specs = paths
    .slice(0, MAX_PATHS)
    .map((path) => `:(glob)${path}${path.includes("*") || hasManifestExtension(path) ? "" : "/**"}`);
  return git
    .records(["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", ...specs])
    .filter((path) => hasManifestExtension(path) && reads(path));
}
