// Recognizes a fault in the renders of one chart with different values.
import { MADE_UP } from "../render/trial.js";
import type { Problem } from "./problem.js";

export interface Fault extends Problem {
  /** It is in the step from the base's object, and not in the object itself. */
  readonly isOfChange: boolean;
}

/** Identifies a fault across renders. Other values can move a list's items and rename them, so those are left out. */
export function keyOfFault({ rule, manifest, path = [], item }: Problem, name = manifest?.name): string {
  const keys = path.filter((step) => typeof step === "string");
  return [rule.id, manifest?.file, manifest?.kind, keys.join("."), item, name].join("\n");
}

export function isSameFault(wanted: Problem, other: Problem): boolean {
  const name = wanted.manifest?.name.includes(MADE_UP.word) ? other.manifest?.name : wanted.manifest?.name;
  return keyOfFault(wanted, name) === keyOfFault(other);
}
