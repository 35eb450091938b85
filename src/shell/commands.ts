// Lists the commands that a shell script runs, as far as its text shows. Nothing is executed.
import { posix } from "node:path";
import type { Assignment, Command, For, SyntaxNode, Word, WordPart } from "unbash";
import { loadUnbash } from "../unbash.js";

/** Stands in a word for text that is known only when the script runs. */
export const UNKNOWN = "\uFFFD";

/** A program and its arguments, without quotes and with the variables filled in. */
export type Words = readonly string[];

export interface Surroundings {
  readonly variables?: ReadonlyMap<string, string>;
  /** The text of another script, if it is in sight. */
  readonly scriptAt?: (path: string) => string | undefined;
}

/** A script can double a variable or nest loops without end, so the reading stops at these limits. */
const MAX = { steps: 20_000, depth: 200, nestedScripts: 20, wordLength: 20_000 };

const SHELL = /^(?:a|ba|da|k|z)?sh$|^source$|^\.$/;

/** These run the command that follows their own options. */
const WRAPPER = /^(?:command|env|exec|nice|nohup|sudo|timeout)$/;

/** The commands that run when a program is started with these words: itself or, for a shell, those of its script. */
export function commandsRunBy(words: Words, surroundings: Surroundings = {}): Words[] {
  const reader = new Reader(surroundings);
  reader.run(words);
  return reader.commands;
}

export function commandsIn(script: string, surroundings?: Surroundings): Words[] {
  return commandsRunBy(["sh", "-c", script], surroundings);
}

/** Reads in the order of the text. It takes every branch, and the body of a function where that is defined. */
class Reader {
  readonly commands: Words[] = [];
  private readonly variables: Map<string, string>;
  private readonly spent = { steps: 0, depth: 0, nestedScripts: 0 };

  constructor(private readonly surroundings: Surroundings) {
    this.variables = new Map(surroundings.variables);
  }

  run(written: Words): void {
    const words = withoutWrappers(written);
    const script = this.scriptRunBy(words);
    if (script === undefined) this.commands.push(words);
    else if (++this.spent.nestedScripts <= MAX.nestedScripts) this.visit(loadUnbash().parse(script));
  }

  private scriptRunBy([program = "", ...rest]: Words): string | undefined {
    if (!SHELL.test(posix.basename(program))) return this.surroundings.scriptAt?.(program);
    const operand = rest.find((word, index) => !/^[-+]/.test(word) && !/^[-+]\w*o$/.test(rest[index - 1] ?? ""));
    return rest.some((word) => /^-\w*c\w*$/.test(word)) ? operand : this.surroundings.scriptAt?.(operand ?? "");
  }

  private visit(node: SyntaxNode): void {
    if (++this.spent.steps > MAX.steps || this.spent.depth >= MAX.depth) return;
    this.spent.depth++;
    if (node.type === "For") this.loop(node);
    else loadUnbash().forEachChild(node, (child) => this.visit(child));
    if (node.type === "Command") this.command(node);
    this.spent.depth--;
  }

  private loop({ name, wordlist, body }: For): void {
    for (const value of wordlist?.flatMap((word) => this.split(word)) ?? [UNKNOWN]) {
      this.variables.set(name.value, value);
      this.visit(body);
    }
  }

  private command({ name, prefix, args }: Command): void {
    // An assignment before a program's name holds only for that program. One after it belongs to `export` or the like.
    for (const part of name ? args : prefix) if (part.type === "Assignment") this.assign(part);
    if (!name) return;
    const words = [name, ...args].flatMap((part) => (part.type === "Word" ? this.split(part) : []));
    if (words[0] === "read") for (const word of words.slice(1)) this.variables.delete(word);
    this.run(words);
  }

  private assign({ name, value, append, index }: Assignment): void {
    this.variables.set(name, value.type === "Word" && !append && !index ? this.expand(value) : UNKNOWN);
  }

  /** A variable without quotes can hold several words. */
  private split(word: Word): string[] {
    const isBare = word.parts?.every(({ type }) => type === "SimpleExpansion" || type === "ParameterExpansion");
    return isBare ? this.expand(word).split(/\s+/).filter(Boolean) : [this.expand(word)];
  }

  private expand({ parts, value }: Word): string {
    return parts ? this.join(parts) : value;
  }

  private join(parts: readonly WordPart[]): string {
    const texts = parts.map((part) => this.textOf(part));
    return texts.reduce((sum, { length }) => sum + length, 0) > MAX.wordLength ? UNKNOWN : texts.join("");
  }

  private textOf(part: WordPart): string {
    if (part.type === "DoubleQuoted") return this.join(part.parts);
    if (part.type === "SimpleExpansion") return this.variables.get(part.text.slice(1)) ?? UNKNOWN;
    if (part.type !== "ParameterExpansion") return "value" in part ? part.value : UNKNOWN;
    const { parameter, prefix, index, operation } = part;
    const value = this.variables.get(parameter);
    const isAsSet = !operation || (operation.type === "Default" && !operation.operator.endsWith("+") && value !== "");
    return (isAsSet && !prefix && !index ? value : undefined) ?? UNKNOWN;
  }
}

function withoutWrappers(words: Words): Words {
  if (!WRAPPER.test(posix.basename(words[0] ?? ""))) return words;
  const start = words.findIndex((word) => !WRAPPER.test(posix.basename(word)) && !/^(?:-|\d|\w+=)/.test(word));
  return start < 0 ? words : words.slice(start);
}
