// Splits a file into documents before parsing, as kubectl does, so that one broken document does not hide the others.

export type Range = readonly [start: number, end: number];

/** Returns the range of each document. It stops early once it has found more than `most`. */
export function rangesOf(text: string, most = Infinity): Range[] {
  const ranges: Range[] = [];
  const add = (from: number, to: number): void => {
    if (to - from < 2) return;
    for (const cut of cutsInJson(text.slice(from, to), most).map((offset) => from + offset)) {
      ranges.push([from, cut]);
      from = cut;
    }
    ranges.push([from, to]);
  };
  let start = 0;
  for (const separator of text.matchAll(SEPARATOR)) {
    if (ranges.length > most) break;
    add(start, separator.index + Number(separator[0].startsWith("\n")));
    start = separator.index + separator[0].length;
  }
  add(start, text.length);
  return ranges;
}

/**
 * kubectl treats any line that starts with three dashes as a separator, and drops what follows "...". It also skips a
 * byte order mark at the start of each document, which concatenating files can leave there.
 */
const SEPARATOR = /(?:^|\n)(?:-{3,}|\.\.\.(?!\S))(?:[ \t]*(?:#.*)?\r?\n\ufeff)?/g;

/** kubectl also reads JSON objects one after another, as `jq` prints them. */
function cutsInJson(text: string, most: number): number[] {
  if (!/^\s*\{\s*"/.test(text) || !/\}\s*\{/.test(text)) return [];
  const cuts: number[] = [];
  let depth = 0;
  for (const token of text.matchAll(/"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|\{|\}\s*/g)) {
    const end = token.index + token[0].length;
    if (token[0] === "{") depth++;
    else if (token[0].startsWith("}") && --depth === 0 && text[end] === "{" && cuts.push(end) > most) break;
  }
  return cuts;
}
