// Evaluates a Go template that a controller would, and keeps track of the line from which each part of the output came.
// A part that cannot be worked out is left out and noted, so that the other documents are still of use.
import { LIMITS } from "../../limits.js";
import { childrenOf, isMapping, type Value, valueAt } from "../../manifest/value.js";
import { code } from "../../words.js";
import type { Term } from "./pipeline.js";
import {
  CARRIERS,
  DEPENDS_ON_CLUSTER,
  entriesOf,
  FUNCTIONS,
  isTrue,
  printed,
  type TemplateFunction,
} from "./functions.js";
import { type Block, type Node, TemplateError } from "./parse.js";
import { hasUnknownKeys, hasUnknownPart, isUnknown, unknownMemberOf, unknownValue } from "./unknown.js";

export interface Environment {
  readonly dot: Value;
  /** The functions that the controller adds. Like `CARRIERS`, they get unknown values too. */
  readonly functions: Readonly<Record<string, TemplateFunction>>;
  /** Go's `missingkey=error`. */
  readonly refusesMissingKeys: boolean;
  /** The steps that are left. The templates of one object share them. */
  readonly budget: { steps: number };
}

export interface TemplateOutput {
  readonly text: string;
  /** The offset in the template of what printed this offset of the output. */
  readonly sourceOf: (offset: number) => number;
  /** Each place in the output at which something is left out. */
  readonly holes: readonly { readonly at: number; readonly error: TemplateError }[];
}

interface Scope {
  readonly dot: Value;
  readonly variables: Map<string, { value: Value }>;
}

type Jump = "break" | "continue" | undefined;

/** Throws a TemplateError if Go fails on the template, or if nothing that it prints can be relied on. */
export function runTemplate(nodes: readonly Node[], environment: Environment): TemplateOutput {
  const pieces: { at: number; node: Node }[] = [];
  const holes: TemplateOutput["holes"][number][] = [];
  let text = "";

  function write(part: string, node: Node): void {
    spend(part.length / CHARACTERS_OF_STEP, environment);
    pieces.push({ at: text.length, node });
    text += part;
  }

  function runAll(list: readonly Node[], outer: Scope): Jump {
    const scope = { ...outer, variables: new Map(outer.variables) };
    for (const node of list) {
      try {
        const jump = run(node, scope);
        if (jump) return jump;
      } catch (error) {
        if (!(error instanceof TemplateError)) throw error;
        error.offset ??= node.start;
        if (error.isFault || environment.budget.steps < 0 || reachesBeyond(node)) throw error;
        if (node.type === "action" && node.variables.length > 0) assign(node, [unknownValue("value")], scope);
        else holes.push({ at: text.length, error });
      }
    }
    return undefined;
  }

  function run(node: Node, scope: Scope): Jump {
    spend(1, environment);
    if (node.type === "text") write(node.text, node);
    else if (!("term" in node)) return node.type;
    else if (node.type !== "action") return runBlock(node, evaluate(node.term, scope, environment), scope);
    else if (node.variables.length > 0) assign(node, [evaluate(node.term, scope, environment)], scope);
    else {
      const value = evaluate(node.term, scope, environment);
      write(value === null ? "<no value>" : printed(value), node);
    }
    return undefined;
  }

  function runBlock(block: Block, value: Value, outer: Scope): Jump {
    const scope = { ...outer, variables: new Map(outer.variables) };
    assign(block, [value], scope);
    if (!isTrue(value)) return runAll(block.otherwise, scope);
    if (block.type !== "range") return runAll(block.body, block.type === "with" ? { ...scope, dot: value } : scope);
    if (typeof value !== "object" || hasUnknownKeys(value)) throw new TemplateError(DEPENDS_ON_CLUSTER);
    for (const [key, dot] of entriesOf(value)) {
      spend(1, environment);
      assign(block, block.variables.length > 1 ? [key, dot] : [dot], scope);
      if (runAll(block.body, { ...scope, dot }) === "break") break;
    }
    return undefined;
  }

  const { dot } = environment;
  runAll(nodes, { dot, variables: new Map([["$", { value: dot }]]) });
  function sourceOf(offset: number): number {
    const { at = 0, node } = pieces.findLast((piece) => piece.at <= offset) ?? {};
    return (node?.start ?? 0) + (node?.type === "text" ? offset - at : 0);
  }
  return { text, holes, sourceOf };
}

function assign({ variables, declares }: Pick<Block, "variables" | "declares">, values: Value[], scope: Scope): void {
  variables.forEach((name, index) => {
    const [value, declared] = [values[index] ?? null, scope.variables.get(name)];
    if (declares || !declared) scope.variables.set(name, { value });
    else declared.value = value;
  });
}

/** These change a map in place, which later lines see. */
const EDITS_A_MAP = /"(?:set|unset|(?:mustM|m)erge(?:Overwrite)?)"/;

/** Whether leaving a node out would also change what comes after it. */
function reachesBeyond(node: Node): boolean {
  if (node.type === "action") return EDITS_A_MAP.test(JSON.stringify(node.term));
  const isFarReaching = (inner: Node): boolean =>
    inner.type === "break" ||
    inner.type === "continue" ||
    (inner.type === "action" && inner.variables.length > 0 && !inner.declares) ||
    reachesBeyond(inner);
  return "body" in node && [...node.body, ...node.otherwise].some(isFarReaching);
}

const CHARACTERS_OF_STEP = 10;

function spend(steps: number, { budget }: Environment): void {
  if ((budget.steps -= steps) < 0) throw new TemplateError(`it takes more than ${LIMITS.templateSteps} steps`);
}

/** Also pays for the value's size, so that no loop can build one that is too large to print. */
function holdsUnknown(value: Value, environment: Environment, depth = 0): boolean {
  spend(typeof value === "string" ? 1 + value.length / CHARACTERS_OF_STEP : 1, environment);
  if (depth > LIMITS.nesting) throw new TemplateError("it builds a value that is nested too deeply");
  if (typeof value === "string") return hasUnknownPart(value);
  return childrenOf(value).filter(([, child]) => holdsUnknown(child, environment, depth + 1)).length > 0;
}

function evaluate(term: Term, scope: Scope, environment: Environment): Value {
  const [head, ...rest] = typeof term === "string" ? [term] : term;
  if (typeof head !== "string") throw new TemplateError("this expression is not evaluated");
  const literal = literalOf(head);
  if (literal !== undefined) return literal;
  const [name = "", ...keys] = head === "." ? [""] : head.split(".");
  const owner = (): Value => {
    if (name === "") return scope.dot;
    if (!name.startsWith("$")) return call(name, rest, scope, environment);
    const variable = scope.variables.get(name);
    if (!variable) throw new TemplateError(`undefined variable "${name}"`, true);
    return variable.value;
  };
  return keys.reduce((inner, key) => fieldOf(inner, key, environment), owner());
}

function literalOf(word: string): Value | undefined {
  if (word.startsWith("`")) return word.slice(1, -1);
  if (word === "nil") return null;
  if (!/^(?:"|-?\d|true$|false$)/.test(word)) return undefined;
  try {
    return JSON.parse(word) as Value;
  } catch {
    throw new TemplateError("this literal is not evaluated");
  }
}

function fieldOf(owner: Value, key: string, { refusesMissingKeys }: Environment): Value {
  const value = valueAt(owner, [key]);
  if (value !== undefined) return value;
  const unknown = unknownMemberOf(owner, key);
  if (unknown !== undefined || !refusesMissingKeys) return unknown ?? null;
  throw new TemplateError(isMapping(owner) ? `map has no entry for key "${key}"` : `can't evaluate field ${key}`, true);
}

function call(name: string, terms: readonly Term[], scope: Scope, environment: Environment): Value {
  if (name === "and" || name === "or") {
    // Go evaluates no argument after the one that decides.
    let result: Value = null;
    for (const [index, term] of terms.entries()) {
      result = evaluate(term, scope, environment);
      if (index < terms.length - 1 && isTrue(result) === (name === "or")) break;
    }
    return result;
  }
  const table = [environment.functions, CARRIERS, FUNCTIONS].find((each) => Object.hasOwn(each, name));
  const run = table?.[name];
  if (!run) throw new TemplateError(`the function ${code(name)} is not evaluated`);
  const args = terms.map((term) => evaluate(term, scope, environment));
  if (args.length < run.length) throw new TemplateError(`wrong number of args for ${name}`, true);
  if (holdsUnknown(args, environment) && table === FUNCTIONS) return args.find(isUnknown) ?? unknownValue("value");
  return run(...args);
}
