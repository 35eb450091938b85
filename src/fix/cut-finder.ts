import { LIMITS } from "../limits.js";
import type { Document } from "../manifest/document.js";
import type { Path } from "../manifest/value.js";
import type { SourceFile } from "../source/file.js";
import { type Cut, cutFor } from "./remove-field.js";

export type CutFinder = (document: Document, path: Path) => Cut | undefined;

/** Each cut is proven by parsing its document again, so a long List gets only its first fixes in one run. */
export function rationedCutFinder(): CutFinder {
  const spent = new Map<SourceFile, number>();
  return (document, path) => {
    const before = spent.get(document.file) ?? 0;
    if (before >= LIMITS.fixBytes) return undefined;
    spent.set(document.file, before + document.text.length);
    return cutFor(document.tree(), path);
  };
}
