// Rules state their conditions in CEL, as Kubernetes does.
import { Environment, EvaluationError } from "@marcbachmann/cel-js";
import { lazy, memoize } from "../collections.js";
import { printable } from "../words.js";

export type Bindings = Readonly<Record<string, unknown>>;

const environment = lazy(
  () =>
    new Environment({ unlistedVariablesAreDyn: true, enableOptionalTypes: true, homogeneousAggregateLiterals: false }),
);

const compile = memoize((expression: string) => environment().parse(expression));

/** `undefined` where the expression reads a field that is absent or of another type: manifests may hold anything. */
export function evaluate(expression: string, bindings: Bindings): unknown {
  try {
    return compile(expression)(bindings);
  } catch (error) {
    if (error instanceof EvaluationError) return undefined;
    throw error;
  }
}

export function holds(expression: string, bindings: Bindings): boolean {
  return evaluate(expression, bindings) === true;
}

/** Why the expression can never be evaluated, if so. */
export function faultIn(expression: string): string | undefined {
  return environment().check(expression).error?.message.split("\n", 1).join("");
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
