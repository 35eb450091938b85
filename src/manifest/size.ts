// Detects, without parsing, text that would take too much time or memory to parse. Each reason completes "This file
// ...".
import { LIMITS } from "../limits.js";

export function fileSizeError(text: string): string | undefined {
  return hasMoreEntries(text, LIMITS.fileEntries)
    ? `has more lines and entries than the limit of ${LIMITS.fileEntries}`
    : undefined;
}

/** Returns a function that gives the reason why a document of this file, or the file itself, is too large. */
export function documentSizeErrors(file: string): (document: string) => string | undefined {
  // If the whole file is within the limit for one document, as most are, no document needs to be counted.
  const isLarge = hasMoreEntries(file, LIMITS.documentEntries);
  const ofFile = isLarge ? fileSizeError(file) : undefined;
  return (document) => {
    if (ofFile) return ofFile;
    if (document.length > LIMITS.documentBytes)
      return `has a document larger than the limit of ${LIMITS.documentBytes / 2 ** 20} MiB`;
    return isLarge && hasMoreEntries(document, LIMITS.documentEntries)
      ? `has a document with more lines and entries than the limit of ${LIMITS.documentEntries}`
      : undefined;
  };
}

/** Characters that can start a line, a list item or a map entry. They are counted inside strings and comments too. */
const ENTRY_MARKS = ["\n", ",", "[", "{", "- ", "-\t", "? ", "?\t"];

function hasMoreEntries(text: string, limit: number): boolean {
  if (text.length <= limit) return false;
  let entries = 0;
  for (const mark of ENTRY_MARKS)
    for (let at = text.indexOf(mark); at >= 0 && entries <= limit; at = text.indexOf(mark, at + 1)) entries++;
  return entries > limit;
}
