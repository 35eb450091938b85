import { ERROR_WORDS } from "../manifest/error-words.js";
import type { SourceFile } from "../source/file.js";
import { textOf } from "./files.js";

/** Each search reads every file. */
const MAX_SEARCHES = 5;

/**
 * Appends to a redacted error message the file and line of the text that was redacted. Many errors give no position, so
 * the quoted value was the user's only way to find the problem. If several files have the text, the first is named.
 */
export function withPlaceOfValue(shown: string, original: string, files: readonly SourceFile[]): string {
  const hidden = (original.match(/[^\s"'`()[\]{},:=\\]{4,}/g) ?? [])
    .filter((piece) => !shown.includes(piece) && !ERROR_WORDS.has(piece))
    .sort((a, b) => b.length - a.length);
  for (const piece of hidden.slice(0, MAX_SEARCHES)) {
    const file = files.find((candidate) => textOf(candidate).includes(piece));
    if (file) return `${shown} (see ${file.path}:${file.positionAt(file.text.indexOf(piece)).line})`;
  }
  return shown;
}
