import { documentsOf } from "../manifest/document.js";
import type { Fix } from "../report/finding.js";
import type { Lines } from "./diff.js";

/** A longer line is most likely minified JSON, which nobody can review in a comment. */
const MAX_CHARACTERS = 8000;

/** A suggested change. GitHub replaces whole lines, and keeps the file's line endings. */
export interface Suggestion extends Lines {
  readonly before: readonly string[];
  readonly after: readonly string[];
}

/** The edit that `--fix` makes, as a suggested change. Undefined if the rest of the line cannot be quoted safely. */
export function suggestionOf({ document: { file }, cut }: Fix): Suggestion | undefined {
  const [start, end] = [file.positionAt(cut.start), file.positionAt(cut.end)];
  const takesWholeLines = start.column === 1 && end.column === 1;
  const [first, last] = [start.line, takesWholeLines ? end.line - 1 : end.line];
  const before = Array.from({ length: last - first + 1 }, (_, index) => file.lineText(first + index));
  if (takesWholeLines) return { first, last, before, after: [] };

  const kept = file.lineText(first).slice(0, start.column - 1) + file.lineText(last).slice(end.column - 1);
  // Several JSON documents can share a line, so check every document on these lines for secrets.
  const [from, to] = [file.offsetOfLine(first), file.offsetOfLine(last + 1)];
  const isSensitive = documentsOf(file).some(
    (document) => document.start < to && from < document.start + document.text.length && document.mayHoldSecrets,
  );
  // Markdown would alter a control character, and U+FFFD stands for an invalid byte that decoding has lost.
  const isQuotable = !isSensitive && kept.length <= MAX_CHARACTERS && !/[^\P{Cc}\t]|\ufffd/u.test(kept);
  return isQuotable ? { first, last, before, after: [kept] } : undefined;
}
