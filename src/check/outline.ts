// The rough shape of each line of a manifest or a template, which is all that placing a comment needs.
import { memoizeWeakly } from "../collections.js";
import type { SourceFile } from "../source/file.js";

export interface Line {
  readonly number: number;
  readonly text: string;
  readonly indent: number;
  /** Filler is blank, a comment, template actions that print nothing, or a separator that ends no document. */
  readonly role: "content" | "filler" | "separator";
  /** The line that opens the block scalar which holds it. */
  readonly block?: number;
  /** The words of a template's comment on this line. */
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
    // Without a key, the text need only be indented further than its dash.
    if (lead !== undefined)
      block = { header: number, indent: (text.includes(":") ? lead.length : indent) + 1, hasText: false };
  }
}

/** The indentation and dashes of a line that opens a block scalar. One pattern for it all would backtrack. */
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
