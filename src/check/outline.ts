// Classifies each line of a manifest or a template without parsing it, to find the line that a suppression comment is
// for.
import { memoizeWeakly } from "../collections.js";
import type { SourceFile } from "../source/file.js";

export interface Line {
  readonly number: number;
  readonly text: string;
  readonly indent: number;
  /** `filler` is a blank line, a comment, template actions that print nothing, or a `---` that follows no content. */
  readonly role: "content" | "filler" | "separator";
  /** If it lies in a block scalar, the number of the line that opens the block. */
  readonly block?: number;
  /** The text of a template comment on this line. */
  readonly templateComment: string;
}

const TEMPLATE_COMMENT = /\{\{-?\s*\/\*((?:(?!\*\/|\{\{-?\s*\/\*)[^])*?)\*\/\s*-?\}\}/g;
const SILENT_ACTION = /\{\{-?\s*(?:(?:if|else|end|range|with|define)\b|\$\w+\s*:?=)(?:(?!\}\}|\{\{)[^])*?\}\}/g;
const BLOCK_HEADER = /^(?:[^\s#].*: +)?(?:[!&]\S+ +){0,2}[|>][-+\d]*$/;

export const outlineOf = memoizeWeakly((file: SourceFile): readonly Line[] => [...readLines(file)]);

function* readLines(file: SourceFile): Generator<Line> {
  const comments = templateCommentsIn(file);
  const blank = (text: string): string => text.replace(/[^\n]/g, " ");
  const printed = file.text.replace(TEMPLATE_COMMENT, blank).replace(SILENT_ACTION, blank).split(/\r?\n/);
  let block: { readonly header: number; indent: number; hasText: boolean } | undefined;
  let hasContent = false;
  for (const [index, text] of printed.entries()) {
    const number = index + 1;
    const indent = file.lineText(number).search(/[^ ]|$/);
    if (block && text.trim() !== "") {
      if (indent < block.indent) block = undefined;
      else if (!block.hasText) Object.assign(block, { indent, hasText: true });
    }
    const isSeparator = /^---+\s*(?:#|$)/.test(text);
    const isContent: boolean = !isSeparator && !/^\s*(?:- +)?(?:#|$)/.test(text);
    const role = isContent ? "content" : isSeparator && hasContent ? "separator" : "filler";
    if (role !== "filler") hasContent = isContent;
    yield { number, text, indent, role, block: block?.header, templateComment: comments.get(number) ?? "" };

    const lead = block ? undefined : leadOfBlockHeader(text);
    // A block that is a list item has no key, so its text only has to be indented further than the dash.
    if (lead !== undefined)
      block = { header: number, indent: (text.includes(":") ? lead.length : indent) + 1, hasText: false };
  }
}

/**
 * If the line opens a block scalar, returns its indentation and dashes. A single pattern for the whole line would
 * backtrack.
 */
function leadOfBlockHeader(text: string): string | undefined {
  const lead = /^ *(?:- +)*/.exec(text)?.[0] ?? "";
  return BLOCK_HEADER.test(text.slice(lead.length).replace(/\s#.*/, "").trimEnd()) ? lead : undefined;
}

function templateCommentsIn(file: SourceFile): Map<number, string> {
  const comments = new Map<number, string>();
  for (const { 1: words = "", index } of file.text.matchAll(TEMPLATE_COMMENT)) {
    const { line } = file.positionAt(index);
    words.split("\n").forEach((text, below) => comments.set(line + below, text));
  }
  return comments;
}
