import { flatMap, lazy } from "../collections.js";
import { ancestorsOf } from "./folders.js";
import type { PathMatcher } from "./globs.js";

/** A set of files, such as those that a change touches, which can also be queried by folder. */
export interface PathSet {
  readonly hasFile: PathMatcher;
  readonly hasFileIn: PathMatcher;
  readonly hasMatch: (matches: PathMatcher) => boolean;
}

export function pathSetOf(paths: readonly string[]): PathSet {
  const files = new Set(paths);
  const folders = lazy(() => new Set(flatMap([...new Set(paths.map(ancestorsOf))], (ancestors) => ancestors)));
  return {
    hasFile: (path) => files.has(path),
    hasFileIn: (folder) => folders().has(folder),
    hasMatch: (matches) => paths.some(matches),
  };
}
