// Tells from the text alone what would take too much time or memory to parse. Each reason completes "This file ...".
import { LIMITS } from "../limits.js";

/** What can start a line, a list item or a map entry. Strings and comments count too, as only a parser knows them. */
const ENTRY = /[\n,[{]|[-?][ \t]/g;

export function excessOfFile(text: string): string | undefined {
  return hasMoreEntries(text, LIMITS.fileEntries)
    ? `has more lines and entries than the limit of ${LIMITS.fileEntries}`
    : undefined;
}

export function excessOfDocument(text: string): string | undefined {
  if (text.length > LIMITS.documentBytes)
    return `has a document larger than the limit of ${LIMITS.documentBytes / 2 ** 20} MiB`;
  return hasMoreEntries(text, LIMITS.documentEntries)
    ? `has a document with more lines and entries than the limit of ${LIMITS.documentEntries}`
    : undefined;
}

function hasMoreEntries(text: string, limit: number): boolean {
  if (text.length <= limit) return false;
  ENTRY.lastIndex = 0;
  for (let entries = 0; entries <= limit; entries++) if (!ENTRY.test(text)) return false;
  return true;
}
