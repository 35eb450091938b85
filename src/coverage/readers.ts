// Finds out which of a list of files each render read.
import { lazy, memoize } from "../collections.js";
import type { RenderRecord } from "../render/record.js";
import { RENDERERS } from "../render/renderers.js";
import type { Tree } from "../run/context.js";
import { searchAmong } from "../source/path-set.js";

/** Returns a function that gives the files among `paths` that a render read. */
export function filesReadAmong(paths: readonly string[], tree: Tree): (record: RenderRecord) => readonly string[] {
  const search = searchAmong(paths);
  const isSkipped = memoize((path: string) => RENDERERS.some((renderer) => renderer.skips?.(path, tree)));
  return memoize((record: RenderRecord) => {
    const named = lazy(() => new Set(record.namedFiles?.()));
    return search(record).filter((path) => !isSkipped(path) || named().has(path));
  });
}
