// Decides which files are read and which are reported, from the requested paths and from `include` and `exclude`.
import { memoize } from "../collections.js";
import { isGlob, matcherOf, type PathMatcher } from "./globs.js";

const SKIPPED_FOLDER = /(?:^|\/)(?:vendor|testdata|node_modules)(?:\/|$)/;

export interface Scope {
  /** Whether the file is read at all, even if only as context for other files. */
  readonly reads: PathMatcher;
  /** Whether the configuration or a flag excludes the file. */
  readonly isExcluded: PathMatcher;
  /** Whether findings in the file are reported. */
  readonly reports: PathMatcher;
  /** Whether the user gave this exact path. Such a file is read as a manifest whatever its extension. */
  readonly isNamed: PathMatcher;
}

interface Lists extends Record<"paths" | "include" | "exclude", readonly string[]> {
  /** The `paths` that exist on disk, and so are not treated as globs. */
  readonly names: ReadonlySet<string>;
}

export function scopeOf(lists: Lists): Scope {
  const isRequested = matcherOf(lists.paths, lists.names);
  const isIncluded = lists.include.length === 0 ? () => true : matcherOf(lists.include);
  const isExcluded = matcherOf(lists.exclude.map((pattern) => (isBareGlob(pattern) ? `**/${pattern}` : pattern)));
  const isSkippedButNamed = matcherOf([...lists.paths, ...lists.include].filter((path) => SKIPPED_FOLDER.test(path)));
  const reads = memoize((path: string) => !isExcluded(path) && (!SKIPPED_FOLDER.test(path) || isSkippedButNamed(path)));
  const named = new Set(lists.paths);
  return {
    reads,
    isExcluded,
    isNamed: (path) => named.has(path),
    reports: memoize((path: string) => isRequested(path) && isIncluded(path) && reads(path)),
  };
}

/** Whether the glob has no slash. As in .gitignore, such a glob (`*.gen.yaml`) matches in any folder. */
export function isBareGlob(pattern: string): boolean {
  return isGlob(pattern) && !pattern.includes("/");
}
