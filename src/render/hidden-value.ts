import { ERROR_WORDS } from "../manifest/error-words.js";
import type { SourceFile } from "../source/file.js";
import { textOf } from "./files.js";

/** Each costs a search of every file. */
const MOST_SEARCHES = 5;

/**
 * Adds the line on which the hidden text is written. Many messages have no place, and the value that they quote was
 * the user's only way to find the fault. Of several files that have the text, the first is named.
 */
export function withPlaceOfValue(shown: string, original: string, files: readonly SourceFile[]): string {
  const hidden = (original.match(/[^\s"'`()[\]{},:=\\]{4,}/g) ?? [])
    .filter((piece) => !shown.includes(piece) && !ERROR_WORDS.has(piece))
    .sort((a, b) => b.length - a.length);
  for (const piece of hidden.slice(0, MOST_SEARCHES)) {
    const file = files.find((candidate) => textOf(candidate).includes(piece));
    if (file) return `${shown} (see ${file.path}:${file.positionAt(file.text.indexOf(piece)).line})`;
  }
  return shown;
}
