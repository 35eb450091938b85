// Finds the template line that printed a field. The chart is rendered a second time, with a marker key inserted before
// each key of each template. Unlike a comment, a key survives `include`, `tpl`, `fromYaml` and `toYaml`.
import { mappingAt, type Path, type Value } from "../../manifest/value.js";
import type { SourceFile } from "../../source/file.js";
import { type Action, actionsIn } from "./templates.js";

export interface TemplateKey {
  readonly file: SourceFile;
  readonly start: number;
  readonly key: string;
}

const PREFIX = "ssa-lint-marker-";
const BLOCK_KEY = /^( *(?:- +)*)(["']?)([\w./-]+)\2 *:(?=\s|\{\{|$)/gm;

/**
 * Whether a preceding `-}}` trims the key's indentation. A marker could then not be aligned with the key in the output.
 */
function losesIndent(file: SourceFile, before: Action | undefined, offset: number, lead: string): boolean {
  if (!before || !/^-\}\}\s*$/.test(file.text.slice(before.end - 3, offset))) return false;
  const printedIndent = file.text.startsWith("{{-", before.start) ? 0 : file.positionAt(before.start).column - 1;
  return lead.search(/-|$/) !== printedIndent;
}

export class Markers {
  private readonly places: TemplateKey[] = [];

  /** The template's text, with markers. */
  mark(file: SourceFile, isWanted: (offset: number) => boolean): string {
    const actions = actionsIn(file);
    let next = 0;
    return file.text.replace(BLOCK_KEY, (line: string, lead: string, _quote: string, key: string, offset: number) => {
      while ((actions[next]?.end ?? Infinity) <= offset) next++;
      if ((actions[next]?.start ?? Infinity) < offset || !isWanted(offset)) return line;
      if (losesIndent(file, actions[next - 1], offset, lead)) return line;
      const id = this.places.push({ file, start: offset + lead.length, key }) - 1;
      return `${lead}${PREFIX}${id}: x\n${" ".repeat(lead.length)}${line.slice(lead.length)}`;
    });
  }

  /** The template key that printed the last key of `path` in a marked object. Of duplicate keys, the last one wins. */
  placeOf(marked: Value | undefined, path: Path): TemplateKey | undefined {
    return Object.keys(mappingAt(marked, ...path.slice(0, -1)))
      .flatMap((name) => (name.startsWith(PREFIX) ? (this.places[Number(name.slice(PREFIX.length))] ?? []) : []))
      .findLast(({ key }) => key === path.at(-1));
  }

  /** The template position of a list item's first key. */
  placeOfItem(marked: Value | undefined, path: Path): TemplateKey | undefined {
    const first = Object.keys(mappingAt(marked, ...path)).find((name) => name.startsWith(PREFIX));
    return first === undefined ? undefined : this.places[Number(first.slice(PREFIX.length))];
  }
}
