// Fills in the values that a template reads and that are still empty, as a user does who turns its feature on.
import type { Origin } from "../../../manifest/origin.js";
import { isTruthy, valueAt } from "../../../manifest/value.js";
import type { ValueSetting } from "../../trial.js";
import { branchAt } from "../branches.js";
import type { Batcher } from "./batch.js";
import type { Choices } from "./choices.js";
import { FLAGS, valueNamed } from "./expression.js";
import type { Use } from "./outline.js";
import type { Attempt } from "./solver.js";

/** These rename every object, and no chart needs them. */
const RENAMES = /^(?:full)?name(?:space)?Override$|^namespace$/i;

/** `uses` are those of one template. The conditions around `origin` stay true. */
export function withBlanksFilled(
  start: Attempt,
  uses: readonly Use[],
  origin: Origin,
  batcher: Batcher,
  choices: Choices,
): ValueSetting[] {
  const add = batcher.open(start);
  let current = start;
  const mayRun = ({ conditions }: Use["route"]): boolean =>
    conditions.every((condition) => current.prediction.truthOf(condition) !== false);
  const branch = branchAt(origin.file, origin.start);
  const own = (branch && batcher.outline.routes.get(branch))?.find(
    (route) => route.template === uses[0]?.route.template && mayRun(route),
  );
  add(own?.conditions.filter((condition) => start.prediction.truthOf(condition) === true) ?? []);
  for (const { path: written, by, route } of uses) {
    const path = current.prediction.pathOf(written);
    if (!path || path[0] === FLAGS || RENAMES.test(String(path.at(-1))) || !mayRun(route)) continue;
    const value = valueAt(current.prediction.values, path) ?? null;
    if (isTruthy(value) || choices.truthy(path, value)[0]?.value === true) continue;
    // Nobody knows to fill in a value that is printed with no test, and that `values.yaml` never names.
    if (by === "print" && choices.isUnheardOf(path)) continue;
    current = add([valueNamed(path)]) ?? current;
  }
  return [...current.settings];
}
