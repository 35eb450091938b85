// Finds the text to delete for each fix, with a limit on the work spent on one file.
import { LIMITS } from "../limits.js";
import type { Document } from "../manifest/document.js";
import { mappingAt, type Path, without } from "../manifest/value.js";
import type { SourceFile } from "../source/file.js";
import { type Cut, cutFor, leaves } from "./remove-field.js";

export type CutFinder = (document: Document, path: Path) => Cut | undefined;

/**
 * Each cut is verified by parsing its document again. That is slow for a large `List`, so a file gets no more fixes in
 * this run once `LIMITS.fixBytes` of it have been parsed.
 */
export function rationedCutFinder(): CutFinder {
  const spent = new Map<SourceFile, number>();
  return (document, path) => {
    const before = spent.get(document.file) ?? 0;
    if (before >= LIMITS.fixBytes) return undefined;
    spent.set(document.file, before + document.text.length);
    return cutOfLines(document, path) ?? cutFor(document.tree(), path);
  };
}

/**
 * A shortcut for an entry that has siblings and is on lines of its own: only an excerpt around it is parsed with
 * positions, and not the whole document.
 */
function cutOfLines(document: Document, path: Path): Cut | undefined {
  const { excerpt, rest } = document.excerpt().around(path) ?? {};
  const hasSiblings = Object.keys(mappingAt(document.value, ...path.slice(0, -1))).length > 1;
  const own = excerpt && rest?.length === 1 && hasSiblings ? cutFor(excerpt.tree(), rest) : undefined;
  if (!excerpt || !own || excerpt.tree().text[own.end - 1] !== "\n") return undefined;
  const cut = { start: excerpt.start + own.start, end: excerpt.start + own.end };
  return leaves(document.text, cut, without(document.value, path)) ? cut : undefined;
}
