// Evaluates a CRD's CEL rule. The library only parses it: its evaluator cannot be stopped, knows no set or keyed list, and
// has no answer "unknown" for a placeholder or for one of Kubernetes' own functions.
import { type ASTNode, Environment, ParseError } from "@marcbachmann/cel-js";
import { lazy, memoize } from "../../collections.js";
import { code } from "../../words.js";
import type { Budget } from "./budget.js";
import { FUNCTIONS, TYPES } from "./cel-functions.js";
import {
  CelMap,
  type CelValue,
  combine,
  isOpen,
  List,
  MAYBE_UNSET,
  MissingKey,
  Optional,
  UNKNOWN,
  Unknown,
} from "./cel-values.js";

type Variables = Readonly<Record<string, CelValue>>;

const environment = lazy(
  () => new Environment({ enableOptionalTypes: true, unlistedVariablesAreDyn: true, limits: { maxAstNodes: 2000 } }),
);

const parse = memoize((expression: string): ASTNode | undefined => {
  try {
    return environment().parse(expression).ast;
  } catch (error) {
    if (error instanceof ParseError) return undefined;
    throw error;
  }
});

/** Throws `OverBudget` if it takes too many steps. */
export function evaluateRule(expression: string, variables: Variables, budget: Budget): CelValue {
  const tree = parse(expression);
  return tree ? new Evaluation(variables, budget).of(tree) : new Unknown("some of their syntax");
}

/** The macros that take a variable and an expression for each item. */
const MACROS = new Set(["all", "exists", "exists_one", "filter", "map"]);

class Evaluation {
  constructor(
    private readonly variables: Variables,
    private readonly budget: Budget,
  ) {}

  readonly of = (node: ASTNode): CelValue => {
    this.budget.spend();
    switch (node.op) {
      case "value":
        return typeof node.args === "object" && node.args !== null
          ? new Unknown("bytes and unsigned integers")
          : node.args;
      case "id":
        if (Object.hasOwn(this.variables, node.args)) return this.variables[node.args] ?? null;
        return TYPES.get(node.args) ?? new Unknown(code(node.args));
      case "&&":
      case "||":
        return combine(node.op === "||", node.args, this.of);
      case "?:": {
        const condition = this.of(node.args[0]);
        return typeof condition === "boolean"
          ? this.of(node.args[condition ? 1 : 2])
          : (openOf([condition]) ?? UNKNOWN);
      }
      case ".":
      case ".?":
        return select(this.of(node.args[0]), node.args[1], node.op === ".?");
      case "[]":
      case "[?]":
        return select(this.of(node.args[0]), this.of(node.args[1]), node.op === "[?]");
      case "list": {
        const items = node.args.map(this.of);
        return openOf(items) ?? new List(items);
      }
      case "map": {
        const entries = node.args.map(([key, value]): [CelValue, CelValue] => [this.of(key), this.of(value)]);
        return openOf(entries.flat()) ?? new CelMap(new Map(entries));
      }
      case "call":
        return node.args[0] === "has" ? this.has(node.args[1][0]) : this.call(...node.args);
      case "rcall": {
        const [name, receiver, args] = node.args;
        if (receiver.op === "id" && !Object.hasOwn(this.variables, receiver.args))
          return this.call(`${receiver.args}.${name}`, args);
        return MACROS.has(name) ? this.loop(name, this.of(receiver), args) : this.call(name, [receiver, ...args]);
      }
      case "!_":
      case "-_":
        return this.call(node.op, [node.args]);
      default:
        return this.call(node.op, node.args);
    }
  };

  private call(name: string, nodes: readonly ASTNode[]): CelValue {
    const run = FUNCTIONS.get(name);
    const args = nodes.map(this.of);
    if (!run) return args.find((arg) => arg === UNKNOWN) ?? new Unknown(code(`${name}()`));
    // A default is evaluated only if it is needed.
    const open = openOf(name === "orValue" ? args.slice(0, 1) : args);
    if (open) return open;
    for (const arg of args) {
      if (typeof arg === "string") this.budget.spendOnText(arg.length);
      else if (arg instanceof List) this.budget.spendOnText(arg.items.length);
    }
    const result = run(args, this.budget);
    return result === undefined ? new Unknown(`this use of ${code(name)}`) : result;
  }

  private has(node: ASTNode | undefined): CelValue {
    if (node?.op !== ".") return new Unknown("this use of `has`");
    const found = select(this.of(node.args[0]), node.args[1], true);
    return found instanceof Optional ? found.value !== undefined : found;
  }

  private loop(name: string, range: CelValue, [variable, body, more]: readonly ASTNode[]): CelValue {
    if (isOpen(range)) return range;
    const items =
      range instanceof List ? range.items : range instanceof CelMap && !range.isObject && [...range.entries.keys()];
    if (!items || variable?.op !== "id" || !body || more) return new Unknown(`this use of ${code(name)}`);
    this.budget.spendOnText(items.length);
    const run = (item: CelValue): CelValue =>
      new Evaluation({ ...this.variables, [variable.args]: item }, this.budget).of(body);
    if (name === "all" || name === "exists") return combine(name === "exists", items, run);
    const results = items.map(run);
    const open = openOf(results);
    // A map's keys come in no fixed order.
    const isUnordered = range instanceof CelMap;
    if (open ?? name === "map") return open ?? new List(results, isUnordered);
    const kept = items.filter((_, index) => results[index] === true);
    return name === "filter" ? new List(kept, isUnordered) : kept.length === 1;
  }
}

function openOf(values: readonly CelValue[]): CelValue | undefined {
  return values.find((value) => value instanceof Unknown) ?? values.find(isOpen);
}

/** Reads a field, a map's entry or a list's item. After one optional step, the rest of a path is optional too. */
function select(from: CelValue, key: CelValue, isOptional: boolean): CelValue {
  const open = openOf([from, key]);
  if (open) return open === MAYBE_UNSET ? UNKNOWN : open;
  if (from instanceof Optional) return from.value === undefined ? from : select(from.value, key, true);
  let found: CelValue | undefined;
  if (from instanceof List && typeof key === "bigint" && !from.isUnordered) found = from.items[Number(key)];
  else if (from instanceof CelMap)
    found = from.entries.get(from.isObject && typeof key === "string" ? unescaped(key) : key);
  else return UNKNOWN;
  if (found === MAYBE_UNSET) return UNKNOWN;
  if (isOptional) return new Optional(found);
  if (found !== undefined) return found;
  return typeof key === "string" ? new MissingKey(key) : UNKNOWN;
}

const ESCAPES: Record<string, string | undefined> = { underscores: "__", dot: ".", dash: "-", slash: "/" };

/** An expression writes the property `max-size` as `max__dash__size`, and a keyword such as `if` as `__if__`. */
function unescaped(name: string): string {
  return name.replace(/__([a-z]+)__/g, (_, word: string) => (Object.hasOwn(ESCAPES, word) && ESCAPES[word]) || word);
}
