import { isUtf8 } from "node:buffer";
import { join } from "node:path";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { sync as writeAtomically } from "write-file-atomic";
import { groupBy } from "../collections.js";
import { messageOf, SetupError } from "../errors.js";
import { applyCut, type Cut, removeAll } from "../fix/remove-field.js";
import type { Finding } from "../report/finding.js";
import { SourceFile } from "../source/file.js";

/** Edits the files on disk, and returns the findings whose fix was made. */
export function applyFixes(findings: readonly Finding[], root: string, allowUnsafe: boolean): Finding[] {
  const fixable = findings.flatMap((finding) =>
    finding.fix && (finding.fix.isSafe || allowUnsafe) ? { finding, ...finding.fix } : [],
  );
  for (const [file, fixes] of groupBy(fixable, ({ document }) => document.file)) {
    // From the end of the file, so that each edit leaves the offsets and list positions before it as they were.
    const lastFirst = fixes.toSorted((a, b) => b.cut.start - a.cut.start);
    const cuts = [...groupBy(lastFirst, ({ document }) => document)].flatMap(([{ start, text }, group]) => {
      const paths = group.map(({ path }) => path);
      return removeAll(text, paths).map((cut) => ({ start: start + cut.start, end: start + cut.end }));
    });
    const bytes = cutAll(file.path, file.readBytes(), cuts);
    try {
      writeAtomically(join(root, file.path), bytes);
    } catch (error) {
      throw new SetupError(`could not write ${file.path}, which is unchanged: ${messageOf(error)}`);
    }
  }
  return fixable.map(({ finding }) => finding);
}

function cutAll(path: string, bytes: Buffer, cuts: readonly Cut[]): Buffer {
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
  throw new SetupError(
    `${path}:${file.positionAt(cut.start).line} is not valid UTF-8, so the file was left as it is. Save it as UTF-8.`,
  );
}
