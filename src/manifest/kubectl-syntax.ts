// Finds syntax that js-yaml accepts and kubectl rejects. Each case is reported as an error, so only certain ones are
// listed.
import type { SourceFile } from "../source/file.js";
import { type Document, documentsOf } from "./document.js";
import { ParseError, parseValue } from "./parse.js";

/** Confirming a candidate costs a parse, so only the first few are tried. */
const MAX_CANDIDATES = 8;
const PROBE = "ssa-lint-probe";

const TAB_LINE = /^\t[ \t]*(?:#.*)?$/gm;
const TAB_OPENING_BLOCK = /[|>](?<=[:-] +.)[-+]? *(?: #.{0,500})?\r?\n(?: *\r?\n)* *\t/g;

/** Returns the first such error in a file whose documents all parse. Its offset is relative to the file. */
export function kubectlSyntaxErrorIn(file: SourceFile): ParseError | undefined {
  const separator = file.text.includes("----") ? /(^|\n)----/.exec(file.text) : undefined;
  if (separator)
    return new ParseError(
      "a document separator has exactly three dashes",
      separator.index + (separator[1]?.length ?? 0),
    );
  return file.text.includes("\t") ? documentsOf(file).map(tabFaultOf).find(Boolean) : undefined;
}

function tabFaultOf({ start, text }: Document): ParseError | undefined {
  // JSON may be indented with tabs.
  if (/^\s*\{/.test(text)) return undefined;

  // If the text before the tab parses, the tab is not inside an open quote or bracket.
  const line = candidates(text, TAB_LINE).find(({ index }) => jsonOf(text.slice(0, index)) !== undefined);
  if (line) return new ParseError("a line starts with a tab", start + line.index);
  // Replace the `|` or `>` with a word. If that word parses as a whole value, the mark really opens a block scalar.
  const block = candidates(text, TAB_OPENING_BLOCK).find(({ index }) =>
    jsonOf(text.slice(0, index) + PROBE)?.includes(`"${PROBE}"`),
  );
  return block && new ParseError("a block of text starts with a tab", start + block.index + block[0].length - 1);
}

function candidates(text: string, pattern: RegExp): RegExpExecArray[] {
  return [...text.matchAll(pattern)].slice(0, MAX_CANDIDATES);
}

function jsonOf(text: string): string | undefined {
  try {
    return JSON.stringify(parseValue(text));
  } catch (error) {
    if (error instanceof ParseError) return undefined;
    throw error;
  }
}
