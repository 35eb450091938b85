// Two rules warn that the next version will not deploy. The change that brings that version gets `immutable-field`.
import { placeOf } from "../manifest/origin.js";
import { startsWith } from "../manifest/value.js";
import type { Problem } from "./problem.js";

/** Leaves out an old warning that has come true, and gives the error its advice, which also prevents a repeat. */
export function withOneFindingPerBump(standing: readonly Problem[], ofChange: readonly Problem[]): Problem[] {
  const warningOf = (change: Problem): Problem | undefined =>
    change.rule.id === "immutable-field" ? standing.find((old) => !old.isNew && warnedOf(old, change)) : undefined;
  const cameTrue = new Set(ofChange.map(warningOf));
  return [
    ...standing.filter((problem) => !cameTrue.has(problem)),
    ...ofChange.map((change) => {
      const warning = warningOf(change);
      const message = [change.message, warning?.rule.messages.raised].filter(Boolean).join(" ");
      return warning ? { ...change, message, help: warning.help } : change;
    }),
  ];
}

function warnedOf(warning: Problem, change: Problem): boolean {
  if (!startsWith(warning.path ?? [], change.path ?? [])) return false;
  if (warning.rule.id === "job-shares-image") return true;
  return warning.rule.id === "version-in-immutable-field" && placeOf(warning.origin()) === placeOf(change.origin());
}
