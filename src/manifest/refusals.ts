// Text that js-yaml reads and kubectl does not. Only what is certain is listed, as each is reported as an error.
import type { SourceFile } from "../source/file.js";
import { type Document, documentsOf } from "./document.js";
import { ParseError, parseValue } from "./parse.js";

/** Each candidate costs a parse. */
const MOST_CANDIDATES = 8;
const PROBE = "ssa-lint-probe";

const TAB_LINE = /^\t[ \t]*(?:#.*)?$/gm;
const TAB_OPENING_BLOCK = /[|>](?<=[:-] +.)[-+]? *(?: #.{0,500})?\r?\n(?: *\r?\n)* *\t/g;

/** The first fault of a file whose documents parse, by its offset into the file. */
export function refusalIn(file: SourceFile): ParseError | undefined {
  const separator = file.text.includes("----") ? file.text.search(/(?<=^|\n)----/) : -1;
  if (separator >= 0) return new ParseError("a document separator has exactly three dashes", separator);
  return file.text.includes("\t") ? documentsOf(file).map(tabFaultOf).find(Boolean) : undefined;
}

function tabFaultOf({ start, text }: Document): ParseError | undefined {
  // JSON may be indented with tabs.
  if (/^\s*\{/.test(text)) return undefined;

  // If the text before it parses, no quote or bracket is open.
  const line = candidates(text, TAB_LINE).find(({ index }) => jsonOf(text.slice(0, index)) !== undefined);
  if (line) return new ParseError("a line starts with a tab", start + line.index);
  // If a word in its place is a whole value, the mark opens a block and is not part of a string or comment.
  const block = candidates(text, TAB_OPENING_BLOCK).find(({ index }) =>
    jsonOf(text.slice(0, index) + PROBE)?.includes(`"${PROBE}"`),
  );
  return block && new ParseError("a block of text starts with a tab", start + block.index + block[0].length - 1);
}

function candidates(text: string, pattern: RegExp): RegExpExecArray[] {
  return [...text.matchAll(pattern)].slice(0, MOST_CANDIDATES);
}

function jsonOf(text: string): string | undefined {
  try {
    return JSON.stringify(parseValue(text));
  } catch (error) {
    if (error instanceof ParseError) return undefined;
    throw error;
  }
}
