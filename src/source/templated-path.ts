import { Minimatch } from "minimatch";
import type { PathMatcher } from "./globs.js";

/** Each further star multiplies the time that a match can take. */
const MAX_STARS = 3;

/** Matches the files that a path may name, where a star stands for a variable or a template's action. */
export function matcherOfTemplated(path: string): PathMatcher {
  if (!path.includes("*")) return (candidate) => candidate === path;
  const parts = path.split(/\*+/);
  if (parts.length > MAX_STARS + 1) return () => false;
  const glob = new Minimatch(parts.join("*"), { dot: true });
  return (candidate) => glob.match(candidate);
}
