// Combines several fixes to one file, and applies them to its text or its bytes.
import { isUtf8 } from "node:buffer";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { groupBy } from "../collections.js";
import { SetupError } from "../errors.js";
import type { Document } from "../manifest/document.js";
import { SyntaxTree } from "../manifest/syntax-tree.js";
import { type Path, startsWith } from "../manifest/value.js";
import { SourceFile } from "../source/file.js";
import { applyCut, type Cut, cutFor } from "./remove-field.js";

/** One field to delete from a file. */
export interface Deletion {
  readonly document: Document;
  readonly path: Path;
  /** The range of the file's text to delete, if this were the only deletion. */
  readonly cut: Cut;
}

export interface FileEdit {
  /** Apply them in order: each has offsets into the text that the previous one leaves. */
  readonly cuts: readonly Cut[];
  /** The deletions that the others made impossible, such as a map's last remaining entry with a comment above it. */
  readonly skipped: ReadonlySet<Deletion>;
}

export function editFor(deletions: readonly Deletion[]): FileEdit {
  const [cuts, skipped] = [new Array<Cut>(), new Set<Deletion>()];
  // Work backwards from the end of the file, so that a cut does not shift the offsets and list indexes of the next.
  for (const group of groupBy(outermost(deletions).toReversed(), ({ document }) => document.start).values()) {
    const { document } = group[0];
    let { text } = document;
    for (const deletion of group) {
      const cut = cutFor(new SyntaxTree(text), deletion.path);
      if (cut) {
        text = applyCut(text, cut);
        cuts.push({ start: document.start + cut.start, end: document.start + cut.end });
      } else skipped.add(deletion);
    }
  }
  return { cuts, skipped };
}

/**
 * Sorts the deletions by position, and drops those that repeat another or lie inside it. Deleting the same list index
 * twice would delete the next item too.
 */
function outermost(deletions: readonly Deletion[]): Deletion[] {
  const kept: Deletion[] = [];
  for (const deletion of deletions.toSorted((a, b) => a.cut.start - b.cut.start || a.path.length - b.path.length)) {
    const last = kept.at(-1);
    if (last?.document.start !== deletion.document.start || !startsWith(deletion.path, last.path)) kept.push(deletion);
  }
  return kept;
}

export function cutAll(path: string, bytes: Buffer, cuts: readonly Cut[]): Buffer {
  if (!isUtf8(bytes)) return cuts.reduce((rest, cut) => cutBytes(path, rest, cut), bytes);
  // Valid UTF-8 can be decoded and encoded without loss, which is faster than finding the byte offsets of each cut.
  const mark = bytes.subarray(0, getBOMEncoding(bytes) ? 3 : 0);
  return Buffer.concat([mark, Buffer.from(cuts.reduce(applyCut, bytes.toString("utf8", mark.length)))]);
}

/** Cuts the bytes directly, because decoding and encoding the file would corrupt any invalid byte in it. */
function cutBytes(path: string, bytes: Buffer, cut: Cut): Buffer {
  const file = new SourceFile(path, () => bytes);
  const encoding = getBOMEncoding(bytes);
  const byteOffset = (offset: number): number => {
    if (encoding?.startsWith("utf-16")) return 2 + 2 * offset;
    const { line, column } = file.positionAt(offset);
    const linesAbove = bytes
      .toString("latin1")
      .split(/(?<=\n|\r(?!\n))/, line - 1)
      .join("");
    return (
      (line === 1 && encoding ? 3 : linesAbove.length) + Buffer.byteLength(file.text.slice(offset - column + 1, offset))
    );
  };
  const result = Buffer.concat([bytes.subarray(0, byteOffset(cut.start)), bytes.subarray(byteOffset(cut.end))]);
  if (new SourceFile(path, () => result).text === applyCut(file.text, cut)) return result;
  throw new SetupError(`line ${file.positionAt(cut.start).line} is not valid UTF-8. Save the file as UTF-8.`);
}
