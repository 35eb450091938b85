// To find which line printed a field, the chart is rendered once more with a marker key beside every key of every
// template. Unlike a comment, a key survives include, tpl, and a trip through fromYaml and toYaml.
import { mappingAt, type Path, type Value } from "../../manifest/value.js";
import type { SourceFile } from "../../source/file.js";
import { actionsIn } from "./templates.js";

export interface KeyPlace {
  readonly file: SourceFile;
  readonly start: number;
  readonly key: string;
}

const PREFIX = "ssa-lint-marker-";
const BLOCK_KEY = /^( *(?:- +)*)(["']?)([\w./-]+)\2 *:(?=\s|\{\{|$)/gm;

export class Markers {
  private readonly places: KeyPlace[] = [];

  /** The template's text, with markers. */
  mark(file: SourceFile, value: string): string {
    const actions = actionsIn(file);
    let next = 0;
    return file.text.replace(BLOCK_KEY, (line: string, lead: string, _quote: string, key: string, offset: number) => {
      while ((actions[next]?.end ?? Infinity) <= offset) next++;
      if ((actions[next]?.start ?? Infinity) < offset) return line;
      const id = this.places.push({ file, start: offset + lead.length, key }) - 1;
      return `${lead}${PREFIX}${id}: ${value}\n${" ".repeat(lead.length)}${line.slice(lead.length)}`;
    });
  }

  /** The place that printed the last key of `path` in a marked object. Of two, the later one is in force. */
  placeOf(marked: Value | undefined, path: Path): KeyPlace | undefined {
    return Object.keys(mappingAt(marked, ...path.slice(0, -1)))
      .flatMap((name) => (name.startsWith(PREFIX) ? (this.places[Number(name.slice(PREFIX.length))] ?? []) : []))
      .findLast(({ key }) => key === path.at(-1));
  }

  /** The first key of a list item. */
  placeOfItem(marked: Value | undefined, path: Path): KeyPlace | undefined {
    const first = Object.keys(mappingAt(marked, ...path)).find((name) => name.startsWith(PREFIX));
    return first === undefined ? undefined : this.places[Number(first.slice(PREFIX.length))];
  }
}
