// Makes several fixes in one file, in its text or in its bytes.
import { isUtf8 } from "node:buffer";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { groupBy } from "../collections.js";
import { SetupError } from "../errors.js";
import type { Document } from "../manifest/document.js";
import type { Path } from "../manifest/value.js";
import { SourceFile } from "../source/file.js";
import { applyCut, type Cut, removeAll } from "./remove-field.js";

/** One field to delete from a file. */
export interface Deletion {
  readonly document: Document;
  readonly path: Path;
  /** By offsets into the file's text, if this were the only deletion. */
  readonly cut: Cut;
}

/** The cuts to make in one file, each in the text that the one before it leaves. */
export function cutsFor(deletions: readonly Deletion[]): Cut[] {
  // From the end of the file, so that each edit leaves the offsets and list positions before it as they were.
  const lastFirst = deletions.toSorted((a, b) => b.cut.start - a.cut.start);
  // Two findings can name one field, and deleting a list position twice would take the next item too.
  const distinct = lastFirst.filter(({ cut }, index) => cut.start !== lastFirst[index - 1]?.cut.start);
  return [...groupBy(distinct, ({ document }) => document.start).values()].flatMap((group) => {
    const { start, text } = group[0].document;
    const paths = group.map(({ path }) => path);
    return removeAll(text, paths).map((cut) => ({ start: start + cut.start, end: start + cut.end }));
  });
}

export function cutAll(path: string, bytes: Buffer, cuts: readonly Cut[]): Buffer {
  if (!isUtf8(bytes)) return cuts.reduce((rest, cut) => cutBytes(path, rest, cut), bytes);
  // Valid UTF-8 survives decoding, which spares a search of the whole file for each cut.
  const mark = bytes.subarray(0, getBOMEncoding(bytes) ? 3 : 0);
  return Buffer.concat([mark, Buffer.from(cuts.reduce(applyCut, bytes.toString("utf8", mark.length)))]);
}

/** Cuts bytes, not text: encoding the file anew would spoil any byte that is not valid in its encoding. */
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
