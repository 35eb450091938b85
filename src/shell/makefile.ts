// Reads a Makefile's rules, and gives the recipes of a target with the variables filled in. Nothing is run.
import { posix } from "node:path";
import { groupBy, lazy } from "../collections.js";
import type { Script, State } from "./command.js";
import { argumentsIn, type Invocation, MakeVariables } from "./make-variables.js";
import { CHECKOUT, isKnown, namesEnvironment, soleUnknownIn, unknown, type Words } from "./words.js";

/** A Makefile can include itself, and a pattern rule can need a longer name without end. */
const MAX = { includes: 50, targets: 500 };

const ASSIGNMENT = /^(?:(?:export|override)\s+)*([\w.-]+)\s*(\?|\+|:{1,3}|!)?=\s*(.*)$/s;
const RULE = /^([^:=#]+?)\s*::?(?!=)\s*(.*)$/s;

interface Rule {
  readonly prerequisites: string[];
  readonly recipe: Script[];
  /** The variables that hold for this target alone, and for its prerequisites. */
  readonly variables: Map<string, string>;
}

export interface Recipe {
  readonly target: string;
  /** Each line runs in a shell of its own, unless the file says `.ONESHELL`. */
  readonly shells: readonly (readonly Script[])[];
  /** The shells' environment. Filling it in is slow, and most recipes are never read. */
  readonly variablesOf: () => State["variables"];
}

export class Makefile {
  /** The environments that a conditional asks for while the variable is not known, as `ifeq ($(ENV),prod)` does. */
  readonly testedEnvironments: [variable: string, value: string][] = [];
  private readonly variables: MakeVariables;
  private readonly rules = new Map<string, Rule>();
  /** A pinned version counts as exported, because it says which program the recipes get. */
  private readonly exported = new Set<string>();

  constructor(
    file: Script,
    private readonly invocation: Invocation,
  ) {
    this.variables = new MakeVariables(invocation);
    this.include(file);
  }

  /** The first is the one that `make` alone builds. */
  get targets(): string[] {
    return [...this.rules.keys()].filter((name) => !name.startsWith("."));
  }

  /** The targets with such a line in their recipe, and those that need or make one of them. */
  targetsLeadingTo(isWanted: (line: string) => boolean): string[] {
    const rules = [...this.rules].map(([name, { prerequisites, recipe, variables }]) => {
      const lines = recipe.map(({ text }) => this.variables.expand(text, variables));
      return {
        name,
        isWanted: lines.some(isWanted),
        needs: [...prerequisites, ...lines.flatMap((line) => /\bmake .*/s.exec(line)?.[0].split(/\s+/) ?? [])],
      };
    });
    const wanted = new Set(rules.flatMap((rule) => (rule.isWanted ? rule.name : [])));
    const users = groupBy(
      rules.flatMap(({ name, needs }) => needs.map((need) => ({ name, need }))),
      ({ need }) => this.ruleFor(need)?.[0],
    );
    for (const target of wanted) for (const { name } of users.get(target) ?? []) wanted.add(name);
    return this.targets.filter((target) => wanted.has(target));
  }

  /** The recipes that building a target runs, with those of its prerequisites first. */
  recipesOf(target: string, inherited = new Map<string, string>(), seen = new Set<string>()): Recipe[] {
    const [name, rule, stem] = this.ruleFor(target) ?? [];
    if (name === undefined || !rule || seen.has(target) || seen.size > MAX.targets) return [];
    seen.add(target);
    const prerequisites = rule.prerequisites.map((each) => each.replace("%", stem ?? ""));
    const own = new Map([...inherited, ...rule.variables]);
    const automatic = {
      "@": target.replace("%", stem ?? ""),
      "*": stem,
      "<": prerequisites[0],
      "^": prerequisites.join(" "),
    };
    const local = new Map([...own, ...Object.entries(automatic).map(([key, value]) => [key, value ?? ""] as const)]);
    const lines = rule.recipe.map((line) => ({
      ...line,
      text: this.variables.expand(line.text, local).replace(/^[\s@+-]+/, ""),
    }));
    const exported = (): [string, Words][] =>
      [...this.invocation.overrides.keys(), ...own.keys(), ...this.exported].map((key) => [
        key,
        [this.variables.valueOf(key, local, 0)],
      ]);
    return [
      ...prerequisites.flatMap((each) => this.recipesOf(each, own, seen)),
      {
        target: name,
        shells: this.rules.has(".ONESHELL") ? [lines] : lines.map((line) => [line]),
        variablesOf: lazy(() => new Map([...this.invocation.variables, ...exported()])),
      },
    ];
  }

  private ruleFor(target: string): [name: string, rule: Rule, stem?: string] | undefined {
    const exact = this.rules.get(target);
    if (exact) return [target, exact, target.includes("%") ? unknown("stem") : undefined];
    for (const [name, rule] of this.rules) {
      const [before = "", after] = name.split("%");
      if (after !== undefined && target.startsWith(before) && target.endsWith(after))
        return [name, rule, target.slice(before.length, target.length - after.length)];
    }
    return undefined;
  }

  private include({ text, path }: Script): void {
    if (this.variables.files.length >= MAX.includes) return;
    this.variables.files.push(posix.join(CHECKOUT, path));
    let current: Rule[] = [];
    let definition: string | undefined;
    // For each open conditional, whether its present branch is read, and whether one has been.
    const conditionals: { isRead: boolean; wasRead: boolean }[] = [];
    let number = 1;
    for (const written of text.replaceAll("\r", "").split(/(?<!\\)\n/)) {
      const line = number;
      number += written.split("\n").length;
      const plain = written
        .replace(/\s*\\\n\s*/g, " ")
        .replace(/(?<!\\)#.*/, "")
        .trim();
      const [word = ""] = plain.split(/[\s(]/, 1);
      const isRead = conditionals.every((each) => each.isRead);
      if (definition !== undefined) {
        if (word === "endef") definition = undefined;
        else
          this.variables.written.set(
            definition,
            `${this.variables.written.get(definition) ?? ""}${written.replace(/^[\s@]+/, "")}\n`,
          );
      } else if (written.startsWith("\t") && current.length > 0) {
        if (isRead) for (const { recipe } of current) recipe.push({ text: written, path, line });
      } else if (/^ifn?(?:eq|def)$/.test(word)) {
        const holds = this.holds(plain);
        conditionals.push({ isRead: holds, wasRead: holds });
      } else if (word === "else") {
        const wasRead = conditionals.pop()?.wasRead ?? false;
        const holds = !wasRead && (plain === word || this.holds(plain.slice(word.length).trim()));
        conditionals.push({ isRead: holds, wasRead: wasRead || holds });
      } else if (word === "endif") conditionals.pop();
      else if (word === "define") this.variables.written.set((definition = plain.split(/[\s=:]+/)[1] ?? ""), "");
      else if (isRead && plain) current = this.readLine(plain, word, { path, line });
    }
  }

  /** Returns the rules that the next recipe lines belong to. */
  private readLine(plain: string, word: string, place: Omit<Script, "text">): Rule[] {
    if (/^[-s]?include$/.test(word)) {
      for (const name of this.words(plain.slice(word.length))) {
        const file = this.invocation.fileAt(name);
        if (file) this.include(file);
      }
      return [];
    }
    if (word === "export") this.exported.add(/^export\s+([\w.-]*)/.exec(plain)?.[1] ?? "");
    if (this.assign(plain, this.variables.written)) return [];
    const [, targets = "", rest = ""] = RULE.exec(plain) ?? [];
    return this.words(targets).map((target) => {
      const rule: Rule = this.rules.get(target) ?? { prerequisites: [], recipe: [], variables: new Map() };
      this.rules.set(target, rule);
      if (this.assign(rest, rule.variables)) return rule;
      const [prerequisites = "", ...command] = rest.split(";");
      rule.prerequisites.push(...this.words(prerequisites));
      if (command.length > 0) rule.recipe.push({ ...place, text: command.join(";") });
      return rule;
    });
  }

  private assign(line: string, variables: Map<string, string>): boolean {
    const [, name, operator = "", text = ""] = ASSIGNMENT.exec(line) ?? [];
    if (name === undefined) return false;
    const earlier = variables.get(name) ?? this.variables.written.get(name);
    if (name.endsWith("_VERSION")) this.exported.add(name);
    if (operator === "?" && (earlier !== undefined || this.invocation.variables.has(name) || namesEnvironment(name)))
      return true;
    if (operator === "+") variables.set(name, `${earlier ?? ""} ${text}`);
    else if (operator === "!") variables.set(name, `$(shell ${text})`);
    else variables.set(name, operator.startsWith(":") ? this.variables.expand(text).replaceAll("$", () => "$$") : text);
    return true;
  }

  /** A variable that nothing sets is empty, as it is when somebody runs `make` with no arguments. */
  private holds(condition: string): boolean {
    const [, not, test, rest = ""] = /^if(n?)(eq|def)\s*(.*)$/s.exec(condition) ?? [];
    const knownOrEmpty = (text: string): string => (isKnown(text) ? text.trim() : "");
    if (test === "def") return (knownOrEmpty(this.variables.expand(`$(${rest})`)) !== "") === !not;
    const [left = "", right = ""] = rest.startsWith("(") ? argumentsIn(rest.slice(1, -1)) : rest.split(/(?<=["'])\s+/);
    const sides = [left, right].map((side) => this.variables.expand(side).replace(/["']/g, "").trim());
    const variable = sides.map(soleUnknownIn).find((name) => name && namesEnvironment(name));
    const value = sides.find(isKnown);
    if (variable && value) this.testedEnvironments.push([variable, value]);
    const [first, second] = sides.map(knownOrEmpty);
    return (first === second) === !not;
  }

  private words(text: string): string[] {
    return this.variables.expand(text).split(/\s+/).filter(Boolean);
  }
}
