// Recognizes the units and the texts that come from values which ssa-lint made up.
import type { UnitInfo } from "./unit.js";

/** Whether anyone wrote down all the values that the unit was rendered with. */
export function hasRealValues({ valuesOverride, madeUpValues }: UnitInfo): boolean {
  return !valuesOverride && !madeUpValues;
}

/** Nearly every text that is made up has this word, to recognize it by wherever a template puts it. */
export const MADE_UP_WORD = "made-up";

const MADE_UP_TEXT = new RegExp(`${MADE_UP_WORD.replace("-", ".?")}|${btoa(MADE_UP_WORD).slice(0, 8)}`, "i");

/** A template may have changed the word's case or its hyphen, or encoded it in base64. */
export function hasMadeUpWord(text: string): boolean {
  return MADE_UP_TEXT.test(text);
}
