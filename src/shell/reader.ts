// Lists the commands that a shell script runs, as far as its text shows. Nothing is executed.
import { posix } from "node:path";
import type * as Shell from "unbash";
import { groupBy, memoizeWeakly } from "../collections.js";
import { loadUnbash } from "../unbash.js";
import {
  type Command,
  outputOfAll,
  programOf,
  resolvePath,
  type Script,
  type State,
  type Surroundings,
  withoutWrappers,
} from "./command.js";
import { type Context, ControlFlow, type Printing } from "./control-flow.js";
import { type Expander, textOf, wordsOf } from "./expansion.js";
import { commandsForEachFile, filesListedBy } from "./file-lists.js";
import { CHECKOUT, namesEnvironment, soleUnknownIn, UNKNOWN, unknown, withUnknowns, type Words } from "./words.js";

const MAX_NESTED_SCRIPTS = 20;

const SHELL = /^(?:a|ba|da|k|z)?sh$|^source$|^\.$/;

/** The commands of scripts that run one after the other in one shell. */
export function commandsIn(scripts: readonly Script[], state: State, surroundings: Surroundings): Command[] {
  const reader = new Reader(contextOf(state), surroundings);
  reader.readAll(scripts);
  if (surroundings.hasUnknownEnvironment) return reader.commands;
  // Each reading lists most commands again.
  const keyOf = ({ path, line, folder, words, input }: Command): string =>
    [path, line, folder, ...words, ...input.map(keyOf)].join("\n");
  return [...groupBy(reader.commands, keyOf).values()].map(([first]) => first);
}

function contextOf({ variables, folder }: State, outer?: Context): Context {
  const { assumed = new Map<string, string>(), ruledOut = [] } = outer ?? {};
  return { variables, folder, assumed, ruledOut, functions: new Map(), earlierFolders: [] };
}

const syntaxOf = memoizeWeakly((script: Script) => loadUnbash().parse(script.text));

const lineEndsOf = memoizeWeakly(({ text }: Script) => Array.from(text.matchAll(/\n/g), ({ index }) => index));

class Reader extends ControlFlow {
  readonly commands: Command[] = [];
  private script: Script = { path: "", line: 1, text: "" };
  private output: string | undefined;
  private nestedScripts = 0;
  private readonly called = new Set<Shell.SyntaxNode>();
  /** For each variable that holds what some commands printed, those commands. */
  private readonly captured = new Map<string, Printing>();
  private lastCapture: Printing = [];

  readAll(scripts: readonly Script[]): void {
    this.readings.repeat(() => this.apart(() => this.readInOneShell(scripts)));
  }

  private readInOneShell(scripts: readonly Script[]): Printing {
    const hasKnownArguments = this.context.variables.has("@") && !this.surroundings.hasUnknownEnvironment;
    const printing = scripts.flatMap((script) => this.within(script, syntaxOf(script)));
    // The script's arguments may name a function that it never calls itself.
    for (const { body, script } of hasKnownArguments ? [] : this.context.functions.values())
      if (scripts.includes(script) && !this.called.has(body))
        this.apart(() => this.inBranch(script, body, () => this.within(script, body)));
    return printing;
  }

  private within(script: Script, node: Shell.SyntaxNode): Printing {
    const outer = this.script;
    this.script = script;
    const printing = this.visit(node);
    this.script = outer;
    return printing;
  }

  protected expander(takesDefaults = !this.surroundings.hasUnknownEnvironment): Expander {
    return {
      takesDefaults,
      valueOf: (name) =>
        this.variable(name)?.map((word) => withUnknowns(word, (each) => this.context.assumed.get(each))),
      outputOf: (script) => {
        this.lastCapture = this.capture(script);
        return filesListedBy(this.lastCapture[0], this.surroundings)?.join(" ") ?? outputOfAll(this.lastCapture);
      },
    };
  }

  protected sourceOf({ pos, end }: Shell.SyntaxNode): string {
    return this.script.text.slice(pos, end);
  }

  private variable(name: string): Words | undefined {
    const { variables, folder, assumed } = this.context;
    const args = variables.get("@");
    if (/^[1-9]$/.test(name) && args) return [args[Number(name) - 1] ?? ""];
    if (name === "#") return args && [String(args.length)];
    if (name === "*") return args;
    if (name === "BASH_SOURCE") return [posix.join(CHECKOUT, this.script.path)];
    return name === "PWD" ? [folder] : (variables.get(name) ?? (assumed.has(name) ? [unknown(name)] : undefined));
  }

  private capture(script: Shell.ParsedScript): Printing {
    const { output } = this;
    this.output = undefined;
    const printing = this.apart(() => this.visit(script));
    this.output = output;
    return printing;
  }

  protected readOwn(node: Shell.Command | Shell.Redirected | Shell.Function): Printing {
    if (node.type === "Function") {
      const functions = new Map(this.context.functions).set(node.name.value, { body: node.body, script: this.script });
      this.context = { ...this.context, functions };
      return [];
    }
    const { input, output } = this;
    const line = this.lineOf(node);
    for (const redirect of node.redirects) this.redirect(redirect, line);
    const printing = node.type === "Command" ? this.command(node, line) : this.visit(node.command);
    const isRedirected = this.output !== output;
    [this.input, this.output] = [input, output];
    return isRedirected ? [] : printing;
  }

  private lineOf({ pos }: Shell.SyntaxNode): number {
    const { line, isFolded } = this.script;
    return isFolded ? line : line + 1 + lineEndsOf(this.script).findLastIndex((end) => end < pos);
  }

  private redirect(redirect: Shell.Redirection, line: number): void {
    if (redirect.type !== "Redirect") {
      const text = (redirect.type === "HereDoc" ? redirect.body : redirect.target)?.text ?? "";
      const variable = /^"?\$\{?(\w+)\}?"?$/.exec(text)?.[1] ?? "";
      this.input = this.captured.get(variable) ?? [this.commandOf(["<<", text], line)];
      return;
    }
    const { operator, descriptor, target } = redirect;
    const [path = UNKNOWN] = target ? this.wordsOf(target) : [];
    if (operator === "<" && path !== "-") this.input = [this.commandOf(["cat", path], line)];
    else if (/^>[>|]?$/.test(operator) && descriptor === undefined)
      this.output = resolvePath(this.context.folder, path);
  }

  /** `<(command)` counts as `-`, with that command as the input. */
  private wordsOf(word: Shell.Word): Words {
    const [part] = word.parts ?? [];
    if (part?.type !== "ProcessSubstitution" || !part.script) return wordsOf(word, this.expander());
    this.input = [...this.input, ...this.capture(part.script)];
    return ["-"];
  }

  private command({ name, prefix, args }: Shell.Command, line: number): Printing {
    const words = name ? [name, ...args].flatMap((part) => (part.type === "Word" ? this.wordsOf(part) : [])) : [];
    // An assignment before a program's name holds only for that program. One after it belongs to `export` or the like.
    for (const part of args) if (part.type === "Assignment") this.assign(part);
    const before = this.context;
    for (const part of prefix) if (part.type === "Assignment") this.assign(part);
    if (!name) return [];
    if (name.value === ":") for (const part of args) if (part.type === "Word") this.assignDefault(part);
    const hasOwnVariables = prefix.some(({ type }) => type === "Assignment");
    const printing = this.run(withoutWrappers(words), line);
    if (hasOwnVariables) this.context = before;
    return printing;
  }

  private assign({ name, value, append, index }: Shell.Assignment): void {
    const expander = namesEnvironment(name) ? this.expander(false) : this.expander();
    const earlier = append ? (this.context.variables.get(name) ?? []) : [];
    if (value.type !== "Word") {
      this.set(name, [...earlier, ...value.elements.flatMap((word) => wordsOf(word, expander))]);
      return;
    }
    const text = index ? UNKNOWN : earlier.join(" ") + textOf(value, expander);
    if (text === UNKNOWN && /^"?\$\(/.test(value.text)) this.captured.set(name, this.lastCapture);
    // What a command prints, or an argument, is known from here on by the name of its variable.
    this.set(name, [/^\d*$/.test(soleUnknownIn(text) ?? "-") ? unknown(name) : text]);
  }

  /** `: "${NAME:=default}"` is how a script gives a variable a default. */
  private assignDefault(word: Shell.Word): void {
    const name = /^"?\$\{(\w+):?=/.exec(word.text)?.[1];
    if (name && !namesEnvironment(name)) this.set(name, [textOf(word, this.expander())]);
  }

  private commandOf(words: Words, line: number): Command {
    const { variables, folder, ruledOut } = this.context;
    const { script, input, output, branches } = this;
    return { words, path: script.path, line, variables, folder, ruledOut, input, output, branches };
  }

  private run(words: Words, line: number): Printing {
    const [program = "", ...args] = words;
    const callee = this.context.functions.get(program);
    const printing = callee ? this.call(callee.script, callee.body, args) : this.runScript(words, line);
    if (printing) {
      if (this.leaving === "return") this.leaving = undefined;
      this.answer = undefined;
      return printing;
    }
    const command = this.commandOf(words, line);
    this.commands.push(command);
    this.runBuiltIn(program, args);
    for (const each of commandsForEachFile(command, this.surroundings)) this.run(each, line);
    const echoed = /^(?:echo|printf)$/.test(program) ? soleUnknownIn(args.at(-1) ?? "") : undefined;
    return this.captured.get(echoed ?? "") ?? [command];
  }

  private call(script: Script, body: Shell.SyntaxNode, args: Words): Printing {
    const own = this.context.variables.get("@");
    this.called.add(body);
    this.set("@", args);
    const printing = this.within(script, body);
    this.set("@", own);
    return printing;
  }

  /** Nothing if the words start no script that is in sight. */
  private runScript(words: Words, line: number): Printing | undefined {
    const [program = "", ...rest] = words;
    const isSourced = program === "source" || program === ".";
    const at = SHELL.test(programOf({ words }))
      ? 1 + rest.findIndex((word, index) => !/^[-+]/.test(word) && !/^[-+]\w*o$/.test(rest[index - 1] ?? ""))
      : 0;
    const [operand = "", ...args] = words.slice(at);
    const isInline = program === "eval" || words.slice(1, at).some((word) => /^-\w*c\w*$/.test(word));
    const script = isInline
      ? { text: program === "eval" ? rest.join(" ") : operand, path: this.script.path, line, isFolded: true }
      : this.surroundings.scriptAt?.(operand, this.context.folder, isSourced);
    if (!script) return undefined;
    if (this.nestedScripts >= MAX_NESTED_SCRIPTS) return [];
    this.nestedScripts++;
    const printing =
      isSourced || program === "eval"
        ? this.within(script, syntaxOf(script))
        : this.apart(() => {
            this.context = contextOf(this.context, this.context);
            this.set("0", [posix.join(CHECKOUT, script.path)]);
            this.set("@", args);
            return this.readInOneShell([script]);
          });
    this.nestedScripts--;
    return printing;
  }

  private runBuiltIn(program: string, args: Words): void {
    const { folder, earlierFolders, variables } = this.context;
    const operands = args.filter((word) => !/^-./.test(word));
    const [first = UNKNOWN] = operands;
    if (program === "popd" || (program === "cd" && first === "-"))
      this.context = { ...this.context, folder: earlierFolders[0] ?? folder, earlierFolders: earlierFolders.slice(1) };
    else if (program === "cd" || program === "pushd")
      this.context = {
        ...this.context,
        folder: resolvePath(folder, first),
        earlierFolders: [folder, ...earlierFolders],
      };
    else if (program === "shift") this.set("@", variables.get("@")?.slice(Number(args[0] ?? 1)));
    else if (program === "read" || program === "getopts") for (const name of operands) this.set(name, [unknown(name)]);
    else if ((program === "exit" || program === "return") && !this.surroundings.hasUnknownEnvironment)
      this.leaving = program;
    const tested = program === "test" ? args : program === "[" ? args.slice(0, -1) : undefined;
    this.answer = tested ? this.answerTo(tested) : /^(?:true|false)$/.test(program) ? program === "true" : undefined;
  }
}
