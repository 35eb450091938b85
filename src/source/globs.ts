import { posix } from "node:path";
import { Minimatch } from "minimatch";
import { memoize } from "../collections.js";
import { ancestorsOf, isOutside } from "./folders.js";

export type PathMatcher = (path: string) => boolean;

export function isGlob(pattern: string): boolean {
  return /[*?[{]/.test(pattern);
}

/**
 * A pattern that matches a folder matches everything in it. Patterns listed in `names` are literal paths, not globs.
 */
export function matcherOf(patterns: readonly string[], names: ReadonlySet<string> = new Set()): PathMatcher {
  const clean = patterns.map((pattern) => posix.normalize(pattern).replace(/^\/|\/$/g, "") || ".");
  const literals = new Set(clean);
  const options = { dot: true, nonegate: true, nocomment: true };
  const globs = clean
    .filter((pattern) => isGlob(pattern) && !names.has(pattern))
    .map((pattern) => new Minimatch(pattern, options));
  if (literals.size === 0) return () => false;
  const matches = (place: string): boolean =>
    place !== "." && (literals.has(place) || globs.some((glob) => glob.match(place)));
  const matchesFolder = memoize(matches);
  return (path) => (literals.has(".") && !isOutside(path)) || matches(path) || ancestorsOf(path).some(matchesFolder);
}
