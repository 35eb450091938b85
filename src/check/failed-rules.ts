import { childrenOf, type Value } from "../manifest/value.js";
import { BUILT_IN_RULES } from "../rules/built-in.js";
import { failuresOn } from "../rules/failures.js";
import type { Gap } from "../units/coverage.js";
import { type Manifest, titleOf } from "../units/unit.js";
import { code } from "../words.js";
import type { CheckContext } from "./problem.js";

/**
 * The custom rules whose expression failed on an object that has been checked. A built-in rule fails only on a field
 * of the wrong type, which the schema's check reports.
 */
export function failedRulesOn(manifest: Manifest, { rules }: CheckContext): Gap[] {
  return failuresOn(manifest.body).flatMap(([expression, error]) =>
    rules.all
      .filter((rule) => !BUILT_IN_RULES.includes(rule) && hasText(rule, expression))
      .map(({ id }) => ({
        cause: "An expression of a custom rule fails.",
        reason: `The rule ${code(id)} could not judge ${titleOf(manifest)}, as ${code(expression)} fails with ${code(error)}.`,
        help: "Correct the expression, or the field that it reads. A manifest's numbers are doubles, so write `1.0` for `1` in a sum.",
      })),
  );
}

function hasText(value: Value, text: string): boolean {
  return value === text || childrenOf(value).some(([, child]) => hasText(child, text));
}
