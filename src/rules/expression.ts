// Rules state their conditions in CEL, as Kubernetes does.
import { type ASTNode, Environment, EvaluationError } from "@marcbachmann/cel-js";
import { lazy, memoize } from "../collections.js";
import { matchesRulePattern } from "../patterns.js";
import { printable } from "../words.js";
import { FUNCTIONS } from "./functions.js";

export type Bindings = Readonly<Record<string, unknown>>;

/** All that a condition can read. Messages have a few more words. */
const VARIABLES = [
  "object",
  "annotations",
  "labels",
  "value",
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

/** `undefined` where the expression reads a field that is absent or of another type: manifests may hold anything. */
export function evaluate(expression: string, bindings: Bindings): unknown {
  const program = compile(expression);
  // An absent field is thrown as an error, and its stack would cost more than the expression.
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    return program(bindings);
  } catch (error) {
    if (error instanceof EvaluationError) return undefined;
    throw error;
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

export function holds(expression: string, bindings: Bindings): boolean {
  return evaluate(expression, bindings) === true;
}

/** Why the expression can never be evaluated, if so. */
export function faultIn(expression: string, use: "condition" | "text"): string | undefined {
  return (use === "text" ? environment : closedEnvironment)().check(expression).error?.message.split("\n", 1).join("");
}

const PLACEHOLDER = /\$\{([^{}]+)\}/g;

export function expressionsIn(template: string): string[] {
  return Array.from(template.matchAll(PLACEHOLDER), (match) => match[1] ?? "");
}

/** Fills each `${expression}`. */
export function fill(template: string, bindings: Bindings): string {
  return template.trim().replace(PLACEHOLDER, (_, expression: string) => {
    const value = evaluate(expression, bindings);
    return ["string", "number", "bigint", "boolean"].includes(typeof value) ? printable(String(value)) : "?";
  });
}
