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

interface Reader {
  readonly dependsOn: (paths: PathSet) => boolean;
}

/**
 * A render only says whether it reads any file of a set. Asking about halves, and halves of those, finds its few files
 * among thousands with few questions.
 */
export function searchAmong(paths: readonly string[]): (reader: Reader) => readonly string[] {
  const pathSet: () => PathSet = lazy(() => pathSetOf(paths));
  const middle = paths.length >> 1;
  const halves = lazy(() => [paths.slice(0, middle), paths.slice(middle)].map(searchAmong));
  return (reader) => {
    if (!reader.dependsOn(pathSet())) return [];
    return paths.length <= 1 ? paths : halves().flatMap((search) => search(reader));
  };
}
