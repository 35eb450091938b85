// Finds the position of a field in the text. This parse is slow, so it runs only on documents with a finding.
import {
  type Alias,
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  type Node,
  type Pair,
  parseDocument,
  visit,
  type YAMLMap,
  type YAMLSeq,
} from "yaml";
import { groupBy, lazy, memoize } from "../collections.js";
import { reserveMemory } from "../memory.js";
import { SCHEMA_KEY, withoutSchemas } from "./abridge.js";
import { hasAliases } from "./parse.js";
import { resolveScalar } from "./scalars.js";
import type { Path } from "./value.js";

const MAX_REPARSED_CHARACTERS = 500_000;
const LONG_TEXT = 100_000;
const LONG_STRING = 100;
/** About what a tree takes while it is made. */
const BYTES_PER_CHARACTER = 40;
/** `resolveKnownTags` is off so that the key `!!merge <<` keeps its text, like a `<<` without the tag. */
const OPTIONS = { schema: "failsafe", resolveKnownTags: false, uniqueKeys: false, prettyErrors: false };

/** A map entry or a list item, by offsets into the document's text. */
export interface Member {
  readonly start: number;
  /** The end of the key; for a list item, its start. */
  readonly keyEnd: number;
  readonly end: number;
  readonly parent: YAMLMap | YAMLSeq;
  readonly index: number;
  readonly value: unknown;
}

export class SyntaxTree {
  private readonly whole = lazy(() => parseLeniently(this.text));
  private readonly abridged = lazy(() => {
    const shorter = hasAliases(this.text) ? this.text : withoutSchemas(this.text);
    const document = shorter === this.text ? undefined : parseTree(shorter);
    return document?.errors.length === 0 ? document : this.whole();
  });

  constructor(readonly text: string) {}

  /**
   * Returns the members along `path`, as far as it exists. An aliased or merged field is found where its key is
   * written.
   */
  walk(path: Path): Member[] {
    const members: Member[] = [];
    let node: unknown = (path.includes(SCHEMA_KEY) ? this.whole() : this.abridged()).contents;
    for (const step of path) {
      const member = this.childOf(node, step);
      if (!member) break;
      members.push(member);
      node = member.value;
    }
    return members;
  }

  /** The paths of the keys that a map has more than once. A value that a later one replaces is not searched. */
  repeatedKeys(node: unknown = this.whole().contents, path: Path = []): Path[] {
    if (isSeq(node)) return node.items.flatMap((item, index) => this.repeatedKeys(item, [...path, index]));
    if (!isMap(node)) return [];
    return [...groupBy(node.items, ({ key }) => this.nameOf(key))].flatMap(([name, pairs]) => {
      if (name === undefined || name === "<<") return [];
      const below = this.repeatedKeys(pairs.at(-1)?.value ?? null, [...path, name]);
      return pairs.length > 1 ? [[...path, name], ...below] : below;
    });
  }

  memberAt(parent: YAMLMap | YAMLSeq, index: number): Member | undefined {
    const item = parent.items[index];
    const { key, value } = isMap(parent) ? ((item as Pair | undefined) ?? {}) : { key: undefined, value: item };
    const start = (rangeOf(key) ?? rangeOf(value))?.[0];
    if (start === undefined) return undefined;
    const keyEnd = rangeOf(key)?.[1] ?? start;
    return { start, keyEnd, end: Math.max(keyEnd, this.contentEnd(value)), parent, index, value };
  }

  private childOf(written: unknown, step: string | number): Member | undefined {
    const node = this.resolve(written);
    if (isSeq(node)) return typeof step === "number" ? this.memberAt(node, step) : undefined;
    if (!isMap(node)) return undefined;
    const { indexOf, merges } = this.keysOf(node);
    const own = indexOf.get(step) ?? -1;
    for (const index of merges.filter((merge) => merge > own).reverse()) {
      const value = node.items[index]?.value;
      for (const source of isSeq(value) ? value.items : [value]) {
        const merged = this.childOf(source, step);
        if (merged) return merged;
      }
    }
    return this.memberAt(node, own);
  }

  /** Indexes a map's keys, because one map may have thousands of findings. */
  private readonly keysOf = memoize((map: YAMLMap) => {
    const names = map.items.map(({ key }) => this.nameOf(key));
    return {
      indexOf: new Map<unknown, number>(names.map((name, index) => [name, index])),
      merges: names.flatMap((name, index) => (name === "<<" ? index : [])),
    };
  });

  /** Maps each alias to its anchor in one pass, because `Alias.resolve` searches the whole document on every call. */
  private readonly targets = lazy(() => {
    const [anchors, targets] = [new Map<string, Node>(), new Map<Alias, Node | undefined>()];
    visit(this.whole(), {
      Node(_, node) {
        if (isAlias(node)) targets.set(node, anchors.get(node.source));
        else if (node.anchor) anchors.set(node.anchor, node);
      },
    });
    return targets;
  });

  private resolve(written: unknown): unknown {
    return isAlias(written) ? this.targets().get(written) : written;
  }

  private nameOf(written: unknown): string | undefined {
    const key = this.resolve(written);
    if (!isScalar(key)) return undefined;
    return String(key.type === "PLAIN" ? resolveScalar(String(key.value)) : key.value);
  }

  /** Returns where a node's content ends. A block's own range also covers the comments and blank lines after it. */
  private contentEnd(node: unknown): number {
    if ((isMap(node) || isSeq(node)) && !node.flow) return this.memberAt(node, node.items.length - 1)?.end ?? 0;
    let end = rangeOf(node)?.[1] ?? 0;
    while (end > 0 && /\s/.test(this.text.charAt(end - 1))) end--;
    return end;
  }
}

function rangeOf(node: unknown): Node["range"] {
  return isNode(node) ? node.range : undefined;
}

function parseTree(text: string): Document {
  reserveMemory(text.length * BYTES_PER_CHARACTER);
  return parseDocument(text, OPTIONS);
}

/**
 * kubectl lets quotes and brackets continue on an under-indented line, which the `yaml` library cannot parse. Each such
 * line break is replaced by a space, which keeps all offsets the same.
 */
function parseLeniently(text: string): Document {
  for (let budget = MAX_REPARSED_CHARACTERS; ; budget -= text.length) {
    const document = parseTree(text);
    const cut = document.errors.find(({ message }) => /sufficiently indented|Missing closing/.test(message));
    const lineBreak = cut ? text.lastIndexOf("\n", cut.pos[1]) : -1;
    if (lineBreak < 0 || budget < 0) return text.length > LONG_TEXT ? withoutLongStrings(document) : document;
    const dropped = trailerLength(text.slice(0, lineBreak));
    text = text.slice(0, lineBreak - dropped) + " ".repeat(dropped + 1) + text.slice(lineBreak + 1);
  }
}

/**
 * Frees long strings, of which only the position is needed. `yaml` stores a quoted string at about 30 bytes per
 * character.
 */
function withoutLongStrings(document: Document): Document {
  visit(document, {
    Scalar(role, node) {
      if (role !== "key" && String(node.value).length > LONG_STRING) node.value = node.source = "";
    },
  });
  return document;
}

/**
 * Returns the length of the comment or carriage return at the end of the text. The lexer tells a comment from a quoted
 * `#`.
 */
function trailerLength(text: string): number {
  const content = text.replace(/\r$/, "");
  const last = content.includes("#", content.lastIndexOf("\n")) ? [...new Lexer().lex(content)].at(-1) : undefined;
  return text.length - content.length + (last?.startsWith("#") ? last.length : 0);
}
