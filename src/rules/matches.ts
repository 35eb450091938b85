// Expands a rule's `field` patterns in an object, and evaluates its `variables`.
import { flatMap, memoize } from "../collections.js";
import { expandPattern, type FieldPattern, parsePattern, type PatternMatch } from "../manifest/field-pattern.js";
import type { Value } from "../manifest/value.js";
import { type Bindings, evaluate } from "./expression.js";

const patternOf = memoize((text: string): FieldPattern => parsePattern(text) ?? []);

export function matchesIn(body: Value, fields: readonly string[], onlyIfSet = false): PatternMatch[] {
  return flatMap(fields, (field) => expandPattern(body, patternOf(field), onlyIfSet));
}

export function withVariables(bindings: Bindings, definitions: Readonly<Record<string, string>> | undefined): Bindings {
  if (!definitions) return bindings;
  const variables: Record<string, unknown> = {};
  const all = { ...bindings, variables };
  for (const [name, expression] of Object.entries(definitions)) variables[name] = evaluate(expression, all) ?? null;
  return all;
}
