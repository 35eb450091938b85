// A pull request can bring its own CRD, so the work that a CRD may cause is limited by the size of the object it judges.
import { LIMITS } from "../../limits.js";
import { childrenOf, type Value } from "../../manifest/value.js";
import { matchesInRe2 } from "../../patterns.js";

export class OverBudget extends Error {}

/** Handling this many characters takes about as long as one step of an expression. */
const CHARACTERS_PER_STEP = 16;

/** Even the smallest object may be judged as if it had this many values. */
const LEAST_VALUES = 50;

export class Budget {
  private left: number;

  constructor(object: Value) {
    this.left = LIMITS.validationSteps * (LEAST_VALUES + sizeOf(object));
  }

  spend(steps = 1): void {
    this.left -= steps;
    if (this.left < 0) throw new OverBudget();
  }

  spendOnText(length: number): void {
    this.spend(length / CHARACTERS_PER_STEP);
  }

  /** Undefined if the pattern is not one that the server would take. */
  matches(pattern: string, text: string): boolean | undefined {
    return matchesInRe2(pattern, text, (characters) => {
      this.spendOnText(characters);
    });
  }
}

export function sizeOf(value: Value): number {
  if (typeof value === "string") return 1 + value.length / CHARACTERS_PER_STEP;
  return childrenOf(value).reduce((sum, [, child]) => sum + sizeOf(child), 1);
}
