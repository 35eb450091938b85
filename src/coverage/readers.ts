// Finds out which of a list of files each render read.
import { lazy, memoize } from "../collections.js";
import type { RenderRecord } from "../render/record.js";
import { RENDERERS } from "../render/renderers.js";
import type { Tree } from "../run/context.js";
import { type PathSet, pathSetOf } from "../source/path-set.js";

type Reader = Pick<RenderRecord, "dependsOn">;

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

/** Returns a function that gives the files among `paths` that a render read. */
export function filesReadAmong(paths: readonly string[], tree: Tree): (record: RenderRecord) => readonly string[] {
  const search = searchAmong(paths);
  const isSkipped = memoize((path: string) => RENDERERS.some((renderer) => renderer.skips?.(path, tree)));
  return memoize((record: RenderRecord) => {
    const named = lazy(() => new Set(record.namedFiles?.()));
    return search(record).filter((path) => !isSkipped(path) || named().has(path));
  });
}
