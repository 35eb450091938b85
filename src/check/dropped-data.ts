import type { RuleSet } from "../rules/rule-set.js";
import { claimTemplatesOf, mayHoldData } from "../units/stored-data.js";
import { identityOf, type Unit } from "../units/unit.js";
import { type Problem, problemAt } from "./problem.js";

/**
 * Marks the objects with data that a chart printed at the base and, with the same values, no longer prints. The search
 * keeps values that show one, and the plan then decides whether the data is lost.
 */
export function droppedDataIn(head: Unit, base: Unit | undefined, rules: RuleSet): Problem[] {
  const withData = base
    ?.objectsInScope()
    .filter((object) => mayHoldData(object) || claimTemplatesOf(object).length > 0);
  return (withData ?? [])
    .filter((object) => !head.named(object.kind, object.name).some((other) => identityOf(other) === identityOf(object)))
    .map((object) => problemAt(rules.get("data-loss"), object, []));
}
