// Finds the lines of a file that a change adds or edits.
import { diffArrays } from "diff";
import type { SourceFile } from "./file.js";

/** The first and the last line, both counted from 1. */
export type LineRange = readonly [first: number, last: number];

/** A file with more differences than this counts as rewritten, because comparing it takes quadratic time. */
const MAX_EDITS = 2000;

/**
 * Returns the lines of `head` that are not in `base`. Where lines were only deleted, the line before the gap stands for
 * them, because it is nearly always in the block that lost them.
 */
export function changedLinesOf(base: SourceFile | undefined, head: SourceFile): number[] {
  const lines = linesOf(head);
  const parts = base && diffArrays(linesOf(base), lines, { maxEditLength: MAX_EDITS });
  if (!parts) return lines.map((_, index) => index + 1);
  const changed = new Set<number>();
  let line = 0;
  parts.forEach(({ added, removed, count }, index) => {
    if (added) for (let step = 1; step <= count; step++) changed.add(line + step);
    if (!removed) line += count;
    else if (!parts[index + 1]?.added) changed.add(Math.max(line, 1));
  });
  return [...changed];
}

/** Finds a line of `base` in `head`. For a deleted line it gives the one that took its place, or the one before the gap. */
export function lineAtHead(base: SourceFile, head: SourceFile, line: number): { line: number; isKept: boolean } {
  const parts = diffArrays(linesOf(base), linesOf(head), { maxEditLength: MAX_EDITS }) ?? [];
  let [atBase, atHead] = [0, 0];
  for (const [index, { added, removed, count }] of parts.entries()) {
    if (!added && line <= atBase + count) {
      if (!removed) return { line: atHead + line - atBase, isKept: true };
      return { line: parts[index + 1]?.added ? atHead + 1 : Math.max(atHead, 1), isKept: false };
    }
    if (!added) atBase += count;
    if (!removed) atHead += count;
  }
  return { line: 1, isKept: false };
}

function linesOf({ text }: SourceFile): string[] {
  return text.replace(/\r?\n$/, "").split(/\r?\n/);
}

/** Joins neighbouring lines, so that 3, 4, 5 and 9 become 3-5 and 9-9. */
export function rangesOf(lines: Iterable<number>): LineRange[] {
  const ranges: [number, number][] = [];
  for (const line of [...new Set(lines)].sort((a, b) => a - b)) {
    const last = ranges.at(-1);
    if (last?.[1] === line - 1) last[1] = line;
    else ranges.push([line, line]);
  }
  return ranges;
}
