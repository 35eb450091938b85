// Positions cost ten times as much as values, so they are worked out for just the lines of the entry that holds a field.
import { memoize } from "../collections.js";
import { hasAliases, ParseError, parseValue } from "./parse.js";
import { SyntaxTree } from "./syntax-tree.js";
import { isMapping, isSameValue, type Path, type Value, valueAt } from "./value.js";

/** A line that ends an entry at its indentation: no comment, and no item of a list that is level with its key. */
const entryLinesAt = memoize(
  (indent: number) => new RegExp(String.raw`\n {${indent}}(?=[^\s#])(?!-\s)(?:(["']?)([\w./-]+)\1 *:(?!\S))?`, "g"),
);

/** Lines of a document that are YAML by themselves. */
export class Excerpt {
  // Each traced document has a dozen excerpts, for which `lazy` would take more memory than all else.
  #tree: SyntaxTree | undefined;
  #isFaithful: boolean | undefined;
  #entries: ReadonlyMap<string, Excerpt> | undefined;

  private constructor(
    readonly start: number,
    private readonly text: string,
    /** Of the entry that it is, or of the document. */
    private readonly value: Value | undefined,
    /** How many steps of a path lead to the map that its key is in. -1 for the document. */
    private readonly depth: number,
  ) {}

  static ofDocument(text: string, value: Value): Excerpt {
    // An aliased or merged field is written somewhere else.
    return new Excerpt(0, text, text.includes("<<") || hasAliases(text) ? undefined : value, -1);
  }

  tree(): SyntaxTree {
    return (this.#tree ??= new SyntaxTree(this.text));
  }

  /** The least excerpt that has `path`, and what is left of the path in it. Nothing if only the document has it. */
  around(path: Path): { excerpt: Excerpt; rest: Path } | undefined {
    const step = path[this.depth + 1];
    const inner = typeof step === "string" ? (this.#entries ??= this.entries()).get(step)?.around(path) : undefined;
    if (inner || this.depth < 0) return inner;
    this.#isFaithful ??= this.isFaithful();
    return this.#isFaithful ? { excerpt: this, rest: path.slice(this.depth) } : undefined;
  }

  /** Indentation only suggests where an entry lies, and a string may hold lines that look like one. */
  private isFaithful(): boolean {
    try {
      const parsed = parseValue(this.text);
      return isMapping(parsed) && isSameValue(Object.values(parsed), [this.value ?? null]);
    } catch (error) {
      if (error instanceof ParseError) return false;
      throw error;
    }
  }

  /** By key. Empty unless each key of the map starts one line, and no other line is level with them. */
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
