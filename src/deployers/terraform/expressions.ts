// Evaluates Terraform's expressions as far as the files show. All else gives a text that is marked as unknown.
import { posix } from "node:path";
import { type Origin, originAt } from "../../manifest/origin.js";
import { isMapping, isSameValue, type Value } from "../../manifest/value.js";
import { textOf } from "../../render/files.js";
import { scalarAt } from "../../render/helm/release.js";
import { resolvePath } from "../../shell/command.js";
import { CHECKOUT, isKnown, UNKNOWN, unknown } from "../../shell/words.js";
import { SourceFile } from "../../source/file.js";
import { matcherOf } from "../../source/globs.js";
import type { Revision } from "../../source/revision.js";
import { type Parse, sourceOf, type Syntax } from "./hcl.js";
import { collectionOf, decoded, entriesOf, memberOf, type Result, resultAt } from "./result.js";

export interface Scope {
  /** Resolves the first two names of a reference, as in `var.name` or `path.module`, and three for `data`. */
  readonly resolve: (names: readonly string[]) => Result | undefined;
  /** Terraform's working directory, which relative paths start from. */
  readonly root: string;
  readonly revision: Revision;
  readonly parse: Parse;
  /** Gets each path that an expression reads, whether or not it exists. */
  readonly read: Set<string>;
  /** A local value can refer to itself. */
  readonly budget: { steps: number; depth: number };
}

const MAX = { depth: 100, length: 1_000_000 };

export function evaluate(syntax: Syntax, scope: Scope): Result {
  const { budget } = scope;
  if (--budget.steps < 0 || budget.depth > MAX.depth) return resultAt(syntax, UNKNOWN);
  budget.depth++;
  const result = evaluateNode(syntax, scope);
  budget.depth--;
  return result;
}

function evaluateNode(syntax: Syntax, scope: Scope): Result {
  const { type, children } = syntax;
  const expressions = children.filter((child) => child.type === "expression");
  switch (type) {
    case "expression":
    case "literal_value":
    case "collection_value":
    case "template_expr":
    case "operation":
      return termOf(children, syntax, scope);
    case "numeric_lit":
      return resultAt(syntax, Number(sourceOf(syntax)));
    case "bool_lit":
    case "null_lit":
      return resultAt(syntax, JSON.parse(sourceOf(syntax)) as Value);
    case "string_lit":
    case "quoted_template":
    case "heredoc_template":
      return templateOf(syntax, scope);
    case "tuple":
      return collectionOf(
        syntax,
        expressions.map((item, index) => [index, evaluate(item, scope)]),
        true,
      );
    case "object":
      return collectionOf(
        syntax,
        children.flatMap(({ children: [key, value] }) =>
          key && value ? [[keyOf(key, scope), evaluate(value, scope)] as const] : [],
        ),
        false,
      );
    case "conditional": {
      const [test, then, otherwise] = expressions.map((each) => evaluate(each, scope));
      return (
        (typeof test?.value === "boolean" ? (test.value ? then : otherwise) : undefined) ?? resultAt(syntax, UNKNOWN)
      );
    }
    case "unary_operation":
    case "binary_operation":
      return resultAt(syntax, operationOf(syntax, scope));
    case "function_call": {
      const args = children.find((child) => child.type === "function_arguments")?.children ?? [];
      return (
        called(
          sourceOf(children[0]),
          args.map((arg) => evaluate(arg, scope)),
          syntax,
          scope,
        ) ?? resultAt(syntax, UNKNOWN)
      );
    }
    default:
      // The files that a `for` loop reads still count as read.
      for (const child of children) if (!/^(?:identifier|get_attr)$/.test(child.type)) evaluate(child, scope);
      return resultAt(syntax, UNKNOWN);
  }
}

function keyOf(key: Syntax, scope: Scope): string {
  return /^[\w-]+$/.test(sourceOf(key)) ? sourceOf(key) : (scalarAt(evaluate(key, scope).value) ?? UNKNOWN);
}

/** A value, followed by the attributes and indexes that are taken of it. */
function termOf([first, ...rest]: readonly Syntax[], whole: Syntax, scope: Scope): Result {
  if (!first) return resultAt(whole, UNKNOWN);
  const keys = rest.map((step): string | number => {
    if (step.type === "get_attr") return sourceOf(step.children[0]);
    const index = step.children[0]?.children[0];
    const key = step.type === "index" && index ? evaluate(index, scope).value : UNKNOWN;
    return typeof key === "number" ? key : (scalarAt(key) ?? UNKNOWN);
  });
  if (first.type !== "variable_expr") return keys.reduce(memberOf, evaluate(first, scope));
  const names = [sourceOf(first), ...keys.map(String)];
  const count = names[0] === "data" ? 3 : /^(?:var|local|path|each|count)$/.test(names[0] ?? "") ? 2 : 1;
  const start = scope.resolve(names.slice(0, count));
  return start ? keys.slice(count - 1).reduce(memberOf, start) : resultAt(whole, unknown(names.at(-1) ?? ""));
}

function operationOf(syntax: Syntax, scope: Scope): Value {
  const { children, file } = syntax;
  const second = children.findIndex(({ type }, index) => index > 0 && !/^(?:get_attr|index|splat)$/.test(type));
  if (second < 0) {
    const { value } = termOf(children, syntax, scope);
    return typeof value === "boolean" ? !value : typeof value === "number" ? -value : UNKNOWN;
  }
  const [left, right] = [children.slice(0, second), children.slice(second)].map(
    (term) => termOf(term, syntax, scope).value,
  );
  const operator = file.text.slice(children[second - 1]?.end, children[second]?.start).trim();
  if (!isKnown(JSON.stringify([left, right]))) return UNKNOWN;
  const isEqual = isSameValue(left, right);
  const answers = new Map([
    ["==", isEqual],
    ["!=", !isEqual],
    ["&&", left === true && right === true],
    ["||", left === true || right === true],
  ]);
  return answers.get(operator) ?? UNKNOWN;
}

function templateOf(syntax: Syntax, scope: Scope): Result {
  const { type, children, file, start, end } = syntax;
  const isQuoted = type !== "heredoc_template";
  if (children.some((child) => child.type === "template_directive")) return resultAt(syntax, UNKNOWN);
  const literal = (from: number, to: number): string => {
    const text = file.text.slice(from, to).replace(/([$%])\1\{/g, "$1{");
    return isQuoted
      ? text.replace(/\\([nt"\\])/g, (_, letter: string) => ({ n: "\n", t: "\t" })[letter] ?? letter)
      : text;
  };
  let [text, from] = ["", isQuoted ? start + 1 : file.text.indexOf("\n", start) + 1];
  const last = isQuoted ? end - 1 : file.text.lastIndexOf("\n", end - 1) + 1;
  for (const part of children.filter((child) => child.type === "template_interpolation")) {
    const inner = part.children.find((child) => child.type === "expression");
    const result = inner ? evaluate(inner, scope) : resultAt(part, UNKNOWN);
    // A string that is one interpolation and nothing else gives that value, whatever its type.
    if (isQuoted && part.start === start + 1 && part.end === last) return result;
    // The offset of an interpolation can take in the white space before it.
    text += literal(from, file.text.indexOf("${", part.start)) + (scalarAt(result.value) ?? UNKNOWN);
    from = part.end;
    if (text.length > MAX.length) return resultAt(syntax, UNKNOWN);
  }
  return resultAt(syntax, text + literal(from, last));
}

export function pathOf(written: string, { root }: Pick<Scope, "root">): string {
  const absolute = resolvePath(posix.join(CHECKOUT, root), written);
  return absolute.startsWith("/") ? posix.relative(CHECKOUT, absolute) || "." : absolute;
}

function called(name: string, args: readonly Result[], syntax: Syntax, scope: Scope): Result | undefined {
  const [first, second] = args;
  const text = scalarAt(first?.value) ?? UNKNOWN;
  const isWhole = args.every(({ value }) => typeof value === "object");
  switch (name) {
    case "file":
    case "templatefile":
      return fileAt(pathOf(text, scope), second, syntax, scope);
    case "fileset": {
      const names = [...scope.revision.filesIn(pathOf(text, scope)).keys()];
      return resultAt(syntax, names.filter(matcherOf([scalarAt(second?.value) ?? ""])));
    }
    case "abspath":
      return resultAt(syntax, posix.join(CHECKOUT, pathOf(text, scope)));
    case "yamlencode":
    case "jsonencode":
      return (
        first && {
          ...resultAt(syntax, isKnown(JSON.stringify(first.value)) ? JSON.stringify(first.value) : UNKNOWN),
          encoded: first,
        }
      );
    case "yamldecode":
    case "jsondecode":
      return first && decoded(first);
    case "toset":
    case "tolist":
    case "tomap":
    case "sensitive":
    case "nonsensitive":
    case "trimspace":
    case "chomp":
    case "try":
      return first;
    case "coalesce":
      return args.find(({ value }) => value !== null && value !== "");
    case "lookup":
      return first && isMapping(first.value)
        ? (entriesOf(first).find(([key]) => key === second?.value)?.[1] ?? args[2])
        : undefined;
    case "tostring":
      return resultAt(syntax, text);
    case "merge":
      return isWhole ? collectionOf(syntax, args.flatMap(entriesOf), false) : undefined;
    case "concat":
      return isWhole
        ? collectionOf(
            syntax,
            args.flatMap(entriesOf).map(([, item], index) => [index, item]),
            true,
          )
        : undefined;
    default:
      return undefined;
  }
}

/** With `variables`, the file is a template. Its language is that of a here-document, so it is parsed as one. */
function fileAt(path: string, variables: Result | undefined, syntax: Syntax, scope: Scope): Result {
  scope.read.add(path);
  const file = scope.revision.files.get(path);
  const text = { path, isTemplate: variables !== undefined };
  if (!file) return { ...resultAt(syntax, UNKNOWN), text };
  const trace = (): Origin => originAt(file, 0, true);
  if (!variables) return { value: textOf(file), trace, text };
  const template = scope
    .parse(SourceFile.fromText(path, `text = <<SSA_LINT_END\n${textOf(file)}\nSSA_LINT_END\n`))
    .attributes.get("text");
  const resolve = ([name = "", ...rest]: readonly string[]): Result => [name, ...rest].reduce(memberOf, variables);
  return { value: template ? evaluate(template, { ...scope, resolve }).value : UNKNOWN, trace, text };
}
