// Predicts a condition's result under given values, to choose which values are worth a render. `undefined` is "unknown".
import satisfies from "semver/functions/satisfies.js";
import coerce from "semver/functions/coerce.js";
import {
  childrenOf,
  isMapping,
  isSameValue,
  isTruthy,
  type Mapping,
  type Path,
  type Value,
  valueAt,
} from "../../../manifest/value.js";
import { CONTEXT, type Expression, ITEM } from "./expression.js";

/** Calls that are truthy if any argument is. */
export const ANY_OF: ReadonlySet<string> = new Set(["or", "print", "merge", "concat"]);

/** Calls that are taken to be truthy if one argument is, with that argument's position. */
export const FOLLOWS: Readonly<Record<string, number>> = {
  toString: 0,
  toYaml: 0,
  fromYaml: 0,
  tpl: 0,
  omit: 0,
  pick: 0,
  keys: 0,
  values: 0,
  until: 0,
  without: 0,
  compact: 0,
  b64enc: 0,
  len: 0,
  int: 0,
  lower: 0,
  upper: 0,
  join: 1,
  splitList: 1,
  trunc: 1,
  trimSuffix: 1,
  trimPrefix: 1,
};

function textOf(value: Value | undefined): string {
  return typeof value === "string" ? value : value == null ? "" : JSON.stringify(value);
}

function kindOf(value: Value | undefined): string {
  if (value == null) return "invalid";
  if (typeof value === "object") return isMapping(value) ? "map" : "slice";
  return typeof value === "string" ? "string" : typeof value === "number" ? "float64" : "bool";
}

function typeOf(value: Value | undefined): string {
  const kind = kindOf(value);
  return { invalid: "<nil>", map: "map[string]interface {}", slice: "[]interface {}" }[kind] ?? kind;
}

const itemsOf = (value: Value | undefined): Value[] => childrenOf(value).map(([, item]) => item);

const FUNCTIONS: Readonly<Record<string, (...args: Value[]) => Value>> = {
  eq: (first, ...others) => others.some((other) => isSameValue(first, other)),
  ne: (a, b) => !isSameValue(a, b),
  lt: (a, b) => Number(a) < Number(b),
  le: (a, b) => Number(a) <= Number(b),
  gt: (a, b) => Number(a) > Number(b),
  ge: (a, b) => Number(a) >= Number(b),
  int: (value) => Number(value) || 0,
  add: (...numbers) => numbers.reduce<number>((sum, each) => sum + Number(each), 0),
  sub: (a, b) => Number(a) - Number(b),
  len: (value) => (typeof value === "string" ? value.length : childrenOf(value).length),
  isSet: (value) => value !== null,
  isBlank: (value) => value === null || value === "",
  has: (item, list) => itemsOf(list).some((other) => isSameValue(item, other)),
  list: (...items) => items,
  concat: (...lists) => lists.flatMap(itemsOf),
  without: (list, ...unwanted) => itemsOf(list).filter((item) => !unwanted.includes(item)),
  compact: (list) => itemsOf(list).filter(isTruthy),
  join: (separator, list) => itemsOf(list).map(textOf).join(textOf(separator)),
  toString: (value: Value) => (typeof value === "object" && !isTruthy(value) ? "" : textOf(value)),
  print: (...parts) => parts.map(textOf).join(""),
  printf: (format, ...args) => textOf(format).replace(/%[svd]/g, () => textOf(args.shift())),
  tpl: (text) => text,
  trunc: (length, text) => textOf(text).slice(0, Number(length)),
  trimSuffix: (part, text) =>
    textOf(text).endsWith(textOf(part)) ? textOf(text).slice(0, textOf(text).length - textOf(part).length) : text,
  lower: (text) => textOf(text).toLowerCase(),
  upper: (text) => textOf(text).toUpperCase(),
  contains: (part, text) => textOf(text).includes(textOf(part)),
  hasPrefix: (part, text) => textOf(text).startsWith(textOf(part)),
  hasSuffix: (part, text) => textOf(text).endsWith(textOf(part)),
  kindOf,
  typeOf,
  kindIs: (kind, value) => kindOf(value) === kind,
  typeIs: (type, value) => typeOf(value) === type,
  minor: (version) => textOf(version).split(".")[1] ?? "",
  semverCompare: (range, version) =>
    satisfies(coerce(textOf(version)) ?? "", textOf(range).replace(/-0\b/g, "").replaceAll(",", " "), { loose: true }),
};

export class Prediction {
  private readonly known = new Map<Expression, Value | undefined>();
  private readonly truths = new Map<Expression, boolean | undefined>();

  constructor(readonly values: Mapping) {}

  /** The path with each `ITEM` replaced by the first key or index of its map or list. Undefined if that is empty. */
  pathOf(path: Path): Path | undefined {
    const index = path.indexOf(ITEM);
    if (index < 0) return path;
    const [first] = childrenOf(valueAt(this.values, path.slice(0, index)));
    return first && this.pathOf(path.with(index, first[0]));
  }

  resultOf(expression: Expression | undefined): Value | undefined {
    if (!expression) return undefined;
    if (expression.type === "context") {
      const { prefix, field } = expression;
      if (prefix.length === 0 || !field.startsWith(".Chart.")) return valueAt(this.values, [...CONTEXT, field]);
      return field === ".Chart.Name" ? prefix.at(-1) : undefined;
    }
    if (expression.type === "literal") return expression.value;
    if (expression.type === "value") return valueAt(this.values, this.pathOf(expression.path) ?? [ITEM]) ?? null;
    if (!this.known.has(expression)) this.known.set(expression, this.resultOfCall(expression));
    return this.known.get(expression);
  }

  /** This is often known where the result is not, as for a text of which only a part is known. */
  truthOf(expression: Expression | undefined): boolean | undefined {
    if (!expression) return undefined;
    if (expression.type === "context") return true;
    if (expression.type !== "call") return isTruthy(this.resultOf(expression));
    if (!this.truths.has(expression)) this.truths.set(expression, this.truthOfCall(expression));
    return this.truths.get(expression);
  }

  private resultOfCall(expression: Expression & { type: "call" }): Value | undefined {
    const { name, args } = expression;
    if (name === "not") return this.truthOf(expression);
    if (name === "lookup") return {};
    if (name === "ternary") return this.resultOf(this.choiceOf(args));
    if (name === "and" || name === "or") {
      const deciding = args.find((argument) => this.truthOf(argument) !== (name === "and"));
      return args.length === 0 ? name === "and" : this.resultOf(deciding ?? args.at(-1));
    }
    const compute = Object.hasOwn(FUNCTIONS, name) ? FUNCTIONS[name] : undefined;
    if (!compute) return undefined;
    const results: Value[] = [];
    for (const argument of name === "tpl" ? args.slice(0, 1) : args) {
      const result = this.resultOf(argument);
      // A variable that is doubled again and again would otherwise fill the memory.
      if (result === undefined || ((typeof result === "string" || Array.isArray(result)) && result.length > 1000))
        return undefined;
      results.push(result);
    }
    return compute(...results);
  }

  private truthOfCall(expression: Expression & { type: "call" }): boolean | undefined {
    const { name, args } = expression;
    if (name === "not") {
      const truth = this.truthOf(args[0]);
      return truth === undefined ? undefined : !truth;
    }
    if (name === "ternary") return this.truthOf(this.choiceOf(args));
    if (name === "dict" || name === "list") return args.length > 0;
    if (name === "and" || ANY_OF.has(name)) {
      const deciding = name !== "and";
      if (args.some((argument) => this.truthOf(argument) === deciding)) return deciding;
      return args.some((argument) => this.truthOf(argument) === undefined) ? undefined : !deciding;
    }
    const result = this.resultOf(expression);
    if (result !== undefined) return isTruthy(result);
    if (name === "without" || name === "compact") return undefined;
    return name === "printf" || name === "quote" ? true : this.truthOf(args[FOLLOWS[name] ?? -1]);
  }

  private choiceOf([whenTrue, whenFalse, condition]: readonly Expression[]): Expression | undefined {
    const truth = this.truthOf(condition);
    return truth === undefined ? undefined : truth ? whenTrue : whenFalse;
  }
}
