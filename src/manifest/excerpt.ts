// Parsing with positions is ten times slower than parsing values, so only the lines of the map entry that contains a
// field are parsed that way.
import { memoize } from "../collections.js";
import { hasAliases, ParseError, parseValue } from "./parse.js";
import { type Member, SyntaxTree } from "./syntax-tree.js";
import { isMapping, isSameValue, type Path, type Value, valueAt } from "./value.js";

/**
 * Matches a line that starts a map entry at this indentation. Comments and list items at the same indentation do not.
 */
const entryLinesAt = memoize(
  (indent: number) => new RegExp(String.raw`\n {${indent}}(?=[^\s#])(?!-\s)(?:(["']?)([\w./-]+)\1 *:(?!\S))?`, "g"),
);

type Place = Pick<Member, "start" | "keyEnd" | "end">;

const ONE_LINE = /^( *)([a-z][\w./-]*)(: +(?:\w[\w./:@=+-]*|"[^"\\\n]*"|'[^'\n]*'))(?: +#.*)?\s*$/;

/** The lines of one map entry, or of a whole document, which can be parsed on their own. */
export class Excerpt {
  // These are plain fields because a document has a dozen excerpts, and closures from `lazy` would dominate memory use.
  #tree: SyntaxTree | undefined;
  #isFaithful: boolean | undefined;
  #entries: ReadonlyMap<string, Excerpt> | undefined;

  private constructor(
    readonly start: number,
    private readonly text: string,
    /** The parsed value of this entry or document. */
    private readonly value: Value | undefined,
    /** The length of the path to the map that contains this entry, or -1 for the document. */
    private readonly depth: number,
  ) {}

  static ofDocument(text: string, value: Value): Excerpt {
    // A field that comes from an alias or a merge key is written elsewhere, so such a document is not split into
    // excerpts.
    return new Excerpt(0, text, text.includes("<<") || hasAliases(text) ? undefined : value, -1);
  }

  tree(): SyntaxTree {
    return (this.#tree ??= new SyntaxTree(this.text));
  }

  /** Returns the places along a path that `around` gave. The usual entry, a key and a word on one line, needs no parser. */
  placesAlong(rest: Path): readonly Place[] {
    const [, indent, key = "", value = ""] = (rest.length === 1 && ONE_LINE.exec(this.text)) || [];
    if (indent === undefined) return this.tree().walk(rest);
    const keyEnd = indent.length + key.length;
    return [{ start: indent.length, keyEnd, end: keyEnd + value.length }];
  }

  /**
   * Returns the smallest excerpt that contains `path`, and the path within it. Returns nothing if the whole document is
   * needed.
   */
  around(path: Path): { excerpt: Excerpt; rest: Path } | undefined {
    const step = path[this.depth + 1];
    const inner = typeof step === "string" ? (this.#entries ??= this.entries()).get(step)?.around(path) : undefined;
    if (inner || this.depth < 0) return inner;
    this.#isFaithful ??= this.parsesToValue();
    return this.#isFaithful ? { excerpt: this, rest: path.slice(this.depth) } : undefined;
  }

  /**
   * Checks that the lines parse to the expected value. They were chosen by indentation, which a multi-line string can
   * imitate.
   */
  private parsesToValue(): boolean {
    try {
      const parsed = parseValue(this.text);
      return isMapping(parsed) && isSameValue(Object.values(parsed), [this.value ?? null]);
    } catch (error) {
      if (error instanceof ParseError) return false;
      throw error;
    }
  }

  /**
   * Splits the map into one excerpt per key. The result is empty unless the lines at that indentation match the keys
   * one to one.
   */
  private entries(): ReadonlyMap<string, Excerpt> {
    const { text, value, depth } = this;
    const [lead, indent = ""] = (depth < 0 ? FIRST_LINE : FIRST_LINE_BELOW).exec(text) ?? [];
    if (!isMapping(value) || lead === undefined) return new Map();
    const from = lead.length - indent.length;
    const lines = [...`\n${text.slice(from)}`.matchAll(entryLinesAt(indent.length))];
    const entries = new Map(
      lines.flatMap(({ index, 2: key = "" }, place): [string, Excerpt][] => {
        const [start, end] = [from + index, from + (lines[place + 1]?.index ?? text.length)];
        const child = valueAt(value, [key]);
        return child === undefined
          ? []
          : [[key, new Excerpt(this.start + start, text.slice(start, end), child, depth + 1)]];
      }),
    );
    return entries.size === lines.length && entries.size === Object.keys(value).length ? entries : new Map();
  }
}

const FIRST_LINE = /^(?: *(?:#.*)?\r?\n)*( *)(?=[\w"'])/;
const FIRST_LINE_BELOW = /^[^:]*:(?: *(?:#.*)?\r?\n)+( +)(?=[\w"'])/;
