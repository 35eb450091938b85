// Evaluates the CEL expressions in rules: conditions, and the `${...}` placeholders in messages.
import { type ASTNode, Environment, EvaluationError } from "@marcbachmann/cel-js";
import { lazy, memoize } from "../collections.js";
import type { Value } from "../manifest/value.js";
import { matchesRulePattern } from "../patterns.js";
import { printable } from "../words.js";
import { recordFailure } from "./failures.js";
import { FUNCTIONS } from "./functions.js";

export type Bindings = Readonly<Record<string, unknown>>;

/** The variables that a condition can read. Messages can read more, so their variable names are not validated. */
const VARIABLES = [
  "object",
  "annotations",
  "labels",
  "value",
  "self",
  "item",
  "key",
  "variables",
  "source",
  "reference",
  "before",
  "previous",
  "applierIsAssumed",
];

function createEnvironment(isOpen: boolean): Environment {
  const created = new Environment({
    unlistedVariablesAreDyn: isOpen,
    enableOptionalTypes: true,
    homogeneousAggregateLiterals: false,
  });
  for (const name of isOpen ? [] : VARIABLES) created.registerVariable(name, "dyn");
  for (const [signature, implementation] of Object.entries(FUNCTIONS))
    created.registerFunction(signature, implementation);
  created.registerFunction("matches(string, string): bool", matches);
  created.registerFunction(`string.${OWN_MATCHES}(string): bool`, matches);
  return created;
}

/** The CEL library's `text.matches(pattern)` knows no RE2 and cannot be replaced, so calls are renamed to this method. */
const OWN_MATCHES = "ssaLintMatches";

function matches(text: string, pattern: string): boolean {
  const result = matchesRulePattern(pattern, text);
  if (result === undefined) throw new EvaluationError(`Invalid regular expression: ${pattern}`);
  return result;
}

/** Renames each call of the method `matches` in a syntax tree, or in a list of them. */
function redirectMatches(node: unknown): void {
  if (Array.isArray(node)) node.forEach(redirectMatches);
  else if (typeof node === "object" && node !== null && "op" in node) {
    const call = node as ASTNode;
    if (call.op === "rcall" && call.args[0] === "matches") call.args[0] = OWN_MATCHES;
    redirectMatches(call.args);
  }
}

const environment = lazy(() => createEnvironment(true));
const closedEnvironment = lazy(() => createEnvironment(false));

const compile = memoize((expression: string) => {
  const program = environment().parse(expression);
  if (expression.includes("matches")) redirectMatches(program.ast);
  return program;
});

/**
 * Returns `undefined` if the expression reads a field that is absent or has the wrong type, as any manifest's may be.
 */
export function evaluate(expression: string, bindings: Bindings): unknown {
  const program = compile(expression);
  // The library throws for an absent field, and capturing the stack trace would cost more than the evaluation.
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    return program(bindings);
  } catch (error) {
    if (!(error instanceof EvaluationError)) throw error;
    recordFailure((bindings.object ?? bindings.source) as Value, expression, error);
    return undefined;
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

export function holds(expression: string, bindings: Bindings): boolean {
  return evaluate(expression, bindings) === true;
}

/** Returns the expression's syntax or type error, if it has one. */
export function errorInExpression(expression: string, use: "condition" | "text"): string | undefined {
  return (use === "text" ? environment : closedEnvironment)().check(expression).error?.message.split("\n", 1).join("");
}

const PLACEHOLDER = /\$\{([^{}]+)\}/g;

export function expressionsIn(template: string): string[] {
  return Array.from(template.matchAll(PLACEHOLDER), (match) => match[1] ?? "");
}

/** Replaces each `${expression}` with its value, or with "?" if that is not a scalar. */
export function fill(template: string, bindings: Bindings): string {
  return template.trim().replace(PLACEHOLDER, (_, expression: string) => {
    const value = evaluate(expression, bindings);
    return ["string", "number", "bigint", "boolean"].includes(typeof value) ? printable(String(value)) : "?";
  });
}
