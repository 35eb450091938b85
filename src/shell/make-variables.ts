// Fills in the variables and the functions of a Makefile.
import { posix } from "node:path";
import type { Script, State } from "./command.js";
import { isKnown, UNKNOWN, unknown } from "./words.js";

/** A variable can refer to itself, or double another. */
const MAX = { depth: 20, length: 20_000, steps: 200_000 };

export interface Invocation extends State {
  /** The variables on make's command line, which win over the file's. */
  readonly overrides: ReadonlyMap<string, string>;
  readonly fileAt: (path: string) => Script | undefined;
  /** What `$(shell …)` prints. */
  readonly outputOf: (command: string) => string;
}

export class MakeVariables {
  /** Each variable's text, with its references still in it. */
  readonly written = new Map<string, string>();
  /** The Makefile and those that it includes. */
  readonly files: string[] = [];
  private steps = 0;

  constructor(private readonly invocation: Invocation) {}

  expand(text: string, local: ReadonlyMap<string, string> = new Map(), depth = 0): string {
    if (depth > MAX.depth || ++this.steps > MAX.steps) return UNKNOWN;
    let result = "";
    for (let at = 0; at < text.length;) {
      const start = text.indexOf("$", at);
      if (start < 0) return result + text.slice(at);
      const end = /[({]/.test(text[start + 1] ?? "") ? closerOf(text, start + 1) : start + 1;
      const reference = end > start + 1 ? text.slice(start + 2, end) : (text[end] ?? "");
      result += text.slice(at, start) + (reference === "$" ? "$" : this.evaluate(reference, local, depth + 1));
      if (result.length > MAX.length) return UNKNOWN;
      at = end + 1;
    }
    return result;
  }

  private evaluate(reference: string, local: ReadonlyMap<string, string>, depth: number): string {
    const [, name, rest = ""] = /^([a-z-]+)\s+(.*)$/s.exec(reference) ?? [];
    const expand = (text: string): string => this.expand(text, local, depth);
    if (name === undefined) return this.valueOf(expand(reference), local, depth);
    if (name === "shell") return this.invocation.outputOf(expand(rest));
    if (name === "foreach") {
      const [variable = "", list = "", ...body] = argumentsIn(rest);
      const withItem = (item: string): Map<string, string> => new Map(local).set(variable.trim(), item);
      const items = expand(list).split(/\s+/).filter(Boolean);
      return items.map((item) => this.expand(body.join(), withItem(item), depth)).join(" ");
    }
    const args = argumentsIn(rest).map(expand);
    if (name !== "call")
      return Object.hasOwn(FUNCTIONS, name) ? (FUNCTIONS[name]?.(args, this.invocation.folder) ?? "") : UNKNOWN;
    const numbered = args.map((arg, index) => [String(index), arg.replaceAll("$", () => "$$")] as const);
    return this.valueOf(args[0]?.trim() ?? "", new Map([...local, ...numbered]), depth);
  }

  valueOf(name: string, local: ReadonlyMap<string, string>, depth: number): string {
    const { overrides, variables, folder } = this.invocation;
    const text = overrides.get(name) ?? local.get(name) ?? this.written.get(name);
    if (text !== undefined) return this.expand(text, local, depth);
    if (name === "MAKE") return "make";
    if (name === "CURDIR" || name === "PWD") return folder;
    if (name === "MAKEFILE_LIST") return this.files.join(" ");
    return variables.get(name)?.join(" ") ?? (/^\d$/.test(name) ? "" : unknown(name));
  }
}

const eachWord =
  (change: (word: string, folder: string) => string) =>
  ([text = ""]: readonly string[], folder: string): string =>
    text
      .trim()
      .split(/\s+/)
      .map((word) => change(word, folder))
      .join(" ");

const absolute = eachWord((word, folder) => (isKnown(word) ? posix.resolve(folder, word) : word));

/** The functions that Makefiles use to find their own folder and to choose a flag. */
const FUNCTIONS: Readonly<Record<string, (args: readonly string[], folder: string) => string | undefined>> = {
  abspath: absolute,
  realpath: absolute,
  dir: eachWord((word) => `${posix.dirname(word)}/`),
  notdir: eachWord((word) => posix.basename(word)),
  strip: eachWord((word) => word),
  wildcard: eachWord((word) => word),
  addprefix: ([prefix = "", text = ""], folder) => eachWord((word) => prefix + word)([text], folder),
  firstword: ([text = ""]) => text.trim().split(/\s+/)[0],
  lastword: ([text = ""]) => text.trim().split(/\s+/).at(-1),
  if: ([test = "", then, otherwise]) => (test.trim() && isKnown(test) ? then : otherwise),
  or: (args) => args.find((arg) => arg.trim() && isKnown(arg)) ?? args[0],
  subst: ([from = "", to = "", text = ""]) => (from ? text.replaceAll(from, () => to) : text),
  patsubst: ([from, to, text = ""]) => (from === "%/" && to === "%" ? text.replace(/\/$/, "") : UNKNOWN),
  info: () => "",
  warning: () => "",
};

/** The place of the bracket that closes the one at `open`, or the end of the text. */
function closerOf(text: string, open: number): number {
  const [opener, closer] = text[open] === "(" ? "()" : "{}";
  for (let at = open, depth = 0; at < text.length; at++) {
    if (text[at] === opener) depth++;
    else if (text[at] === closer && --depth === 0) return at;
  }
  return text.length;
}

/** Splits at the commas that are not inside a reference. */
export function argumentsIn(text: string): string[] {
  const args: string[] = [];
  let start = 0;
  for (let at = 0; at < text.length; at++) {
    if (text[at] === "(" || text[at] === "{") at = closerOf(text, at);
    else if (text[at] === ",") {
      args.push(text.slice(start, at));
      start = at + 1;
    }
  }
  return [...args, text.slice(start)];
}
