import { memoize } from "../collections.js";
import { isGlob, matcherOf, type PathMatcher } from "./globs.js";

const FOREIGN_FOLDER = /(?:^|\/)(?:vendor|testdata|node_modules)(?:\/|$)/;

export interface Scope {
  /** Whether the file counts at all, be it only as evidence about another. */
  readonly reads: PathMatcher;
  readonly reports: PathMatcher;
  /** The user gave this very path, so it is a manifest whatever its extension. */
  readonly isNamed: PathMatcher;
}

interface Lists extends Record<"paths" | "include" | "exclude", readonly string[]> {
  /** Those of the paths that exist, and so are no globs. */
  readonly names: ReadonlySet<string>;
}

export function scopeOf(lists: Lists): Scope {
  const isRequested = matcherOf(lists.paths, lists.names);
  const isIncluded = lists.include.length === 0 ? () => true : matcherOf(lists.include);
  const isExcluded = matcherOf(lists.exclude.map((pattern) => (isBareGlob(pattern) ? `**/${pattern}` : pattern)));
  const isForeignButNamed = matcherOf([...lists.paths, ...lists.include].filter((path) => FOREIGN_FOLDER.test(path)));
  const reads = memoize((path: string) => !isExcluded(path) && (!FOREIGN_FOLDER.test(path) || isForeignButNamed(path)));
  const named = new Set(lists.paths);
  return {
    reads,
    isNamed: (path) => named.has(path),
    reports: memoize((path: string) => isRequested(path) && isIncluded(path) && reads(path)),
  };
}

/** As in .gitignore, `*.gen.yaml` means any folder. */
export function isBareGlob(pattern: string): boolean {
  return isGlob(pattern) && !pattern.includes("/");
}
