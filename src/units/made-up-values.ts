// Tells whether a fault lies in a value that ssa-lint made up because a chart demands it.
import { childrenOf, type Path, type Value, valueAt } from "../manifest/value.js";
import type { Manifest, UnitInfo } from "./unit.js";

/** Whether anyone wrote down all the values that the unit was rendered with. */
export function hasRealValues({ valuesOverride, madeUpValues }: UnitInfo): boolean {
  return !valuesOverride && !madeUpValues;
}

/** Nearly every text that is made up has this word, to recognize it by wherever a template puts it. */
export const MADE_UP_WORD = "made-up";

const MADE_UP_TEXT = new RegExp(`${MADE_UP_WORD.replace("-", ".?")}|${btoa(MADE_UP_WORD).slice(0, 8)}`, "i");

function scalarsIn(value: Value | undefined): string[] {
  if (typeof value !== "object") return value === undefined ? [] : [String(value)];
  return childrenOf(value).flatMap(([, child]) => scalarsIn(child));
}

export function liesInMadeUpValue({ unit, body }: Manifest, path: Path): boolean {
  if (!unit.madeUpValues) return false;
  const supplied = unit.madeUpValues.flatMap(scalarsIn);
  const isMadeUp = (text: string): boolean => MADE_UP_TEXT.test(text) || supplied.includes(text);
  if (path.some((step) => MADE_UP_TEXT.test(String(step)))) return true;
  const value = valueAt(body, path);
  // A map or a list item that is made up may lack a field.
  if (value === undefined || value === null)
    return unit.madeUpValues.some(
      (made) =>
        typeof made === "object" &&
        scalarsIn(valueAt(body, path.slice(0, -1))).some((text) => scalarsIn(made).includes(text)),
    );
  const scalars = scalarsIn(value);
  return scalars.length > 0 && scalars.every(isMadeUp);
}
