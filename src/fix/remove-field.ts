// Finds the range of YAML or JSON text whose deletion removes one field and changes nothing else.
import { isMap } from "yaml";
import { LIMITS } from "../limits.js";
import type { Document } from "../manifest/document.js";
import { ParseError, parseValue } from "../manifest/parse.js";
import { type Member, SyntaxTree } from "../manifest/syntax-tree.js";
import { isSameValue, mappingAt, type Path, type Value, without } from "../manifest/value.js";
import type { SourceFile } from "../source/file.js";

/** A range of text to delete. `end` is exclusive. */
export interface Cut {
  readonly start: number;
  readonly end: number;
}

export function applyCut(text: string, { start, end }: Cut): string {
  return text.slice(0, start) + text.slice(end);
}

/**
 * The cut that removes one field from a document, or `undefined` where no cut does just that, as when an alias shares
 * the field with another object. The result is parsed and compared, so a wrong cut is never offered.
 */
export function cutFor(tree: SyntaxTree, path: Path): Cut | undefined {
  const members = tree.walk(path);
  if (members.length < path.length) return undefined;
  // Deleting a block's only entry would leave `key: null`, which still sets the parent field. So delete the parent's
  // key too, unless that would delete a comment.
  const last = Math.max(
    0,
    members.findLastIndex(({ parent }) => parent.flow === true || parent.items.length > 1),
  );
  const member = members[last];
  if (!member) return undefined;
  if (tree.text.slice(member.start, members.at(-1)?.start).includes("#")) return undefined;
  const cut = member.parent.flow ? cutInFlow(tree, member) : cutInBlock(tree, member);
  return parsesAsAfterCut(tree.text, cut, without(parseValue(tree.text), path.slice(0, last + 1))) ? cut : undefined;
}

function parsesAsAfterCut(text: string, cut: Cut, expected: Value): boolean {
  try {
    // One line of a template is treated as a document of its own. Deleting it leaves null, which counts as `{}`.
    return isSameValue(parseValue(applyCut(text, cut)) ?? {}, expected);
  } catch (error) {
    if (error instanceof ParseError) return false;
    throw error;
  }
}

function cutInBlock(tree: SyntaxTree, member: Member): Cut {
  const { text } = tree;
  const start = isMap(member.parent) ? member.start : text.lastIndexOf("-", member.start - 1);
  // The first key of a list item shares its line with the dash. Keep the dash, and move the next key up to it.
  const next = tree.memberAt(member.parent, member.index + 1);
  return wholeLines(text, start, lineEnd(text, member.end)) ?? { start, end: next?.start ?? member.end };
}

function cutInFlow(tree: SyntaxTree, { parent, index, start, end }: Member): Cut {
  const { text } = tree;
  const comma = /^\s*,[ \t]*/.exec(text.slice(end))?.[0];
  if (comma !== undefined) return wholeLines(text, start, end + comma.length) ?? { start, end: end + comma.length };
  const previous = tree.memberAt(parent, index - 1);
  // JSON allows no trailing comma, so delete the comma before the last entry. If there is a comment between the two
  // entries, the file is YAML, where the comma can stay.
  if (previous && !text.slice(previous.end, start).includes("#")) return { start: previous.end, end };
  return wholeLines(text, start, end) ?? { start, end };
}

function lineEnd(text: string, offset: number): number {
  const lineBreak = text.indexOf("\n", offset);
  return lineBreak < 0 ? text.length : lineBreak;
}

/**
 * Widens a range to whole lines. Returns undefined if those lines hold anything else, apart from a trailing comment.
 */
function wholeLines(text: string, start: number, end: number): Cut | undefined {
  const [first, last] = [text.lastIndexOf("\n", start - 1) + 1, lineEnd(text, end)];
  if (text.slice(first, start).trim() !== "" || !/^\s*(?:#|$)/.test(text.slice(end, last))) return undefined;
  if (last < text.length) return { start: first, end: last + 1 };
  // The file has no final line break. Delete the line break before the range, so that it still has none.
  return { start: first - (/\r?\n$/.exec(text.slice(0, first))?.[0].length ?? 0), end: last };
}

export type CutFinder = (document: Document, path: Path) => Cut | undefined;

/**
 * Each cut is verified by parsing its document again. That is slow for a large `List`, so a file gets no more fixes in
 * this run once `LIMITS.fixBytes` of it have been parsed.
 */
export function limitedCutFinder(): CutFinder {
  const spent = new Map<SourceFile, number>();
  return (document, path) => {
    const before = spent.get(document.file) ?? 0;
    if (before >= LIMITS.fixBytes) return undefined;
    spent.set(document.file, before + document.text.length);
    return cutOfLines(document, path) ?? cutFor(document.tree(), path);
  };
}

/**
 * A shortcut for an entry that has siblings and is on lines of its own: only an excerpt around it is parsed with
 * positions, and not the whole document.
 */
function cutOfLines(document: Document, path: Path): Cut | undefined {
  const { excerpt, rest } = document.excerpt().around(path) ?? {};
  const hasSiblings = Object.keys(mappingAt(document.value, ...path.slice(0, -1))).length > 1;
  const own = excerpt && rest?.length === 1 && hasSiblings ? cutFor(excerpt.tree(), rest) : undefined;
  if (!excerpt || !own || excerpt.tree().text[own.end - 1] !== "\n") return undefined;
  const cut = { start: excerpt.start + own.start, end: excerpt.start + own.end };
  return parsesAsAfterCut(document.text, cut, without(document.value, path)) ? cut : undefined;
}
