import type { Obstacle } from "../render/rendering.js";
import { fill } from "../rules/expression.js";
import type { Rulebook } from "../rules/rulebook.js";
import type { Problem } from "./problem.js";

const RULE_OF: Record<Obstacle["type"], string> = {
  syntax: "invalid-manifest",
  template: "not-checked",
  unreadable: "unreadable-file",
};

/** Findings of these rules mean that something went unchecked. */
export const GAP_RULES: ReadonlySet<string> = new Set(Object.values(RULE_OF));

export function problemOfObstacle({ type, origin, reason }: Obstacle, rules: Rulebook): Problem {
  const rule = rules.get(RULE_OF[type]);
  return {
    rule,
    severity: rule.severity,
    evidence: "static",
    origin: () => origin,
    message: fill(rule.messages[type] ?? rule.summary, { reason }),
    help: fill(rule.advice, {}),
  };
}
