import { valueAt } from "../manifest/value.js";
import type { Placed } from "./merge.js";

/** Whether the line of these problems also serves an object that has none of them. */
export function isNeededElsewhere(entries: readonly Placed[]): boolean {
  const faulty = new Set(entries.flatMap(({ problem }) => problem.manifest ?? []));
  const ids = new Set([...faulty].map(({ unit }) => unit.id));
  const byUnit = new Map(entries.map((entry) => [entry.problem.manifest?.unit, entry]));
  return [...byUnit].some(([unit, { origin, problem }]) => {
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
