// A template expression with its dot, variables and includes resolved, so that it speaks only of the chart's values.
import { memoizeWeakly } from "../../../collections.js";
import type { Path, Value } from "../../../manifest/value.js";

export type Expression =
  | { readonly type: "literal"; readonly value: Value }
  /** `isRoot` marks `.Values` itself, in which `global` leads to the top chart's. */
  | { readonly type: "value"; readonly path: Path; readonly isRoot?: boolean }
  /** The object that Helm passes to a template, or a part of it such as `.Release.Name`. */
  | { readonly type: "context"; readonly prefix: Path; readonly field: string }
  | { readonly type: "call"; readonly name: string; readonly args: readonly Expression[] };

/** In a path, this stands for the item of a `range`. The search sets only the first. */
export const ITEM = -1;

/** The search keeps what Helm takes from flags among the values, under a key that no chart uses. */
export const FLAGS = "ssa-lint flags";
export const IS_INSTALL: Path = [FLAGS, "isInstall"];
export const KUBE_VERSION: Path = [FLAGS, "kubeVersion"];
export const APIS: Path = [FLAGS, "apis"];
/** What is known of `.Release` and `.Chart`, by fields such as `.Release.Name`. It is never set. */
export const CONTEXT: Path = [FLAGS, "context"];

export const literal = (value: Value): Expression => ({ type: "literal", value });
export const call = (name: string, ...args: Expression[]): Expression => ({ type: "call", name, args });
export const valueNamed = (path: Path): Expression => ({ type: "value", path });
export const not = (operand: Expression): Expression => call("not", operand);

export const UNKNOWN = call("unknown");

/** Each reassignment of a variable nests its expression deeper. */
const MAX_DEPTH = 6;

/** What `.key` or `index` gives. */
export function memberOf(owner: Expression | undefined, key: string | number, depth = 0): Expression {
  if (!owner || depth > MAX_DEPTH) return UNKNOWN;
  if (owner.type === "literal") return literal(null);
  if (owner.type === "context") return fieldOfContext(owner.prefix, `${owner.field}.${key}`);
  if (owner.type === "value") {
    if (key === "AsMap") return owner;
    return valueNamed(owner.isRoot && key === "global" ? [key] : [...owner.path, key]);
  }
  const { name, args } = owner;
  const inner = (argument: Expression | undefined): Expression => memberOf(argument, key, depth + 1);
  switch (name) {
    case "dict": {
      if (key === ITEM) return args[1] ?? UNKNOWN;
      const index = args.findLastIndex((each, at) => at % 2 === 0 && each.type === "literal" && each.value === key);
      return index < 0 ? literal(null) : (args[index + 1] ?? UNKNOWN);
    }
    case "list":
      return args[key === ITEM ? 0 : Number(key)] ?? UNKNOWN;
    case "ternary":
      return call(name, inner(args[0]), inner(args[1]), args[2] ?? UNKNOWN);
    case "or":
    case "merge":
    case "concat":
    case "print": {
      const members = args.map(inner).filter((member) => member.type !== "literal" || member.value !== null);
      // A copy of Helm's object with a few keys added still has the chart's own `.Values`.
      const root = members.find((member) => member.type === "context" || (member.type === "value" && member.isRoot));
      return root ?? (members.length === 1 ? (members[0] ?? UNKNOWN) : call("or", ...members));
    }
    case "toYaml":
    case "fromYaml":
    case "toString":
    case "tpl":
    case "omit":
    case "pick":
      return inner(args[0]);
    case "lookup":
      return literal(null);
    default:
      return UNKNOWN;
  }
}

function fieldOfContext(prefix: Path, field: string): Expression {
  if (field === ".Values") return { type: "value", path: prefix, isRoot: true };
  if (field === ".Release.IsInstall") return valueNamed(IS_INSTALL);
  if (field === ".Release.IsUpgrade") return not(valueNamed(IS_INSTALL));
  if (/^\.Capabilities\.KubeVersion\.(?:Git)?Version$/.test(field)) return valueNamed(KUBE_VERSION);
  if (field === ".Capabilities.KubeVersion.Minor") return call("minor", valueNamed(KUBE_VERSION));
  const subchart = /^\.Subcharts\.(.+)/.exec(field)?.[1];
  return { type: "context", prefix: subchart ? [...prefix, subchart] : prefix, field: subchart ? "" : field };
}

/** Functions that do the same, as far as a condition can tell. */
const SYNONYMS: Readonly<Record<string, string>> = {
  coalesce: "or",
  empty: "not",
  toJson: "toYaml",
  toPrettyJson: "toYaml",
  toRawJson: "toYaml",
  fromJson: "fromYaml",
  fromYamlArray: "fromYaml",
  fromJsonArray: "fromYaml",
  tuple: "list",
  int64: "int",
  float64: "int",
  atoi: "int",
  trim: "toString",
};

/** A call of a template function, in terms of the few that the search knows. */
export function functionCall(written: string, args: readonly Expression[]): Expression {
  const name = written.replace(/^must(.)/, (_, initial: string) => initial.toLowerCase());
  const [first = UNKNOWN, second = UNKNOWN] = args;
  const last = args.at(-1) ?? UNKNOWN;
  const below = (owner: Expression, keys: readonly Expression[]): Expression =>
    keys.reduce((inner, key) => memberOf(inner, keyOf(key)), owner);
  switch (name) {
    case "index":
    case "get":
      return below(first, args.slice(1));
    case "dig":
      return call("or", below(last, args.slice(0, -2)), args.at(-2) ?? UNKNOWN);
    case "hasKey":
      return call("isSet", below(first, [second]));
    case "first":
    case "last":
      return memberOf(first, ITEM);
    case "default":
      return call("or", ...args.toReversed());
    case "append":
    case "prepend":
      return call("concat", first, call("list", second));
    case "mergeOverwrite":
      return call("merge", ...args.toReversed());
    case "set":
      return call("merge", call("dict", second, last), first);
    case "required":
    case "deepCopy":
    case "indent":
    case "nindent":
    case "uniq":
    case "sortAlpha":
      return last;
    default:
      return call(SYNONYMS[name] ?? name, ...args);
  }
}

/** A key that is computed nearly always comes from a `range` over the same map. */
function keyOf(key: Expression): string | number {
  return key.type === "literal" && (typeof key.value === "string" || typeof key.value === "number") ? key.value : ITEM;
}

/** The values and the literals in an expression. */
const leavesOf = memoizeWeakly((expression: Expression): readonly Expression[] =>
  expression.type === "call" ? [...new Set(expression.args.flatMap(leavesOf))] : [expression],
);

/** The values and the literals that an expression's result is made of, without those that only choose among them. */
export const operandsOf = memoizeWeakly((expression: Expression): readonly Expression[] => {
  if (expression.type !== "call") return [expression];
  return [...new Set(expression.args.slice(0, expression.name === "ternary" ? 2 : undefined).flatMap(operandsOf))];
});

export const pathsIn = memoizeWeakly((expression: Expression): readonly Path[] => {
  const paths = leavesOf(expression).flatMap((leaf) => (leaf.type === "value" ? [leaf.path] : []));
  return [...new Map(paths.map((path) => [path.join("\n"), path])).values()];
});

/** Whether setting one of these values can change the other. */
export function overlap(a: Path, b: Path): boolean {
  return a.every((step, index) => index >= b.length || step === b[index] || step === ITEM || b[index] === ITEM);
}
