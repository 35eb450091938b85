import type { Problem } from "../check/problem.js";
import { valueAt } from "../manifest/value.js";

/** Whether the line of these problems also serves an object that has none of them. */
export function isNeededElsewhere(problems: readonly Problem[]): boolean {
  const faulty = new Set(problems.flatMap(({ manifest }) => manifest ?? []));
  const ids = new Set([...faulty].map(({ unit }) => unit.id));
  const byUnit = new Map(problems.map((problem) => [problem.manifest?.unit, problem]));
  return [...byUnit].some(([unit, problem]) => {
    const origin = problem.origin();
    const { path = [] } = problem;
    if (!unit || !origin.usedBy) return false;
    if (origin.usedBy().some(({ id }) => !ids.has(id))) return true;
    // Within one unit, a loop, a helper or a patch's target can carry a line into several objects.
    return unit.objectsInScope().some((other) => {
      const traced = faulty.has(other) || valueAt(other.body, path) === undefined ? undefined : other.trace(path);
      return traced?.file === origin.file && traced.start === origin.start;
    });
  });
}
