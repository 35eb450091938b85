// Sums up the plan for the terminal and the summary. JSON lists every step.
import { groupBy } from "../collections.js";
import { withoutCredentials } from "../credentials.js";
import { groupKindOf } from "../kubernetes/kinds.js";
import { mayHoldData } from "../units/stored-data.js";
import { hasGap } from "../units/coverage.js";
import { type Action, ACTIONS, type PlanStep } from "../units/plan.js";
import { code, count, listOf } from "../words.js";
import type { Report } from "./finding.js";

/** An object, with the number of units in which it takes the step. */
export interface PlannedObject {
  readonly kind: string;
  /** With its namespace, if that is known. */
  readonly name: string;
  readonly steps: number;
}

/** The objects that take the same step in the same places, for the same reason. */
export interface StepGroup {
  readonly action: Action;
  readonly objects: readonly PlannedObject[];
  readonly units: readonly string[];
  readonly clusters: readonly string[];
  /** Absent for a creation and an update, which need no explanation. */
  readonly reason?: string;
}

/** Such as "Plan: 1 to delete, 2 to update." */
export function planLineOf({ plan = [], coverage }: Report): string {
  const byAction = groupBy(plan, ({ action }) => action);
  const counts = ACTIONS.flatMap((action) => {
    const steps = byAction.get(action);
    return steps ? `${steps.length} to ${action}` : [];
  });
  const { size } = new Set(plan.flatMap(({ clusters = [] }) => clusters));
  const steps = `${counts.join(", ")}${size > 1 ? `, in ${count(size, "cluster")}` : ""}`;
  return coverage.some(hasGap) ? `Incomplete plan: ${steps}. What was not checked may add steps.` : `Plan: ${steps}.`;
}

/** Deletions come first. Within an action, the objects that hold data do, so that they are the last to be cut. */
export function stepGroupsOf({ plan = [] }: Report): StepGroup[] {
  const rankOf = ({ action, object: { apiVersion, kind } }: PlanStep): number =>
    2 * ACTIONS.indexOf(action) + Number(!mayHoldData({ groupKind: groupKindOf(apiVersion, kind) }));
  const byObject = groupBy(
    plan.toSorted((a, b) => rankOf(a) - rankOf(b)),
    ({ action, object }) => JSON.stringify([action, object.kind, object.namespace, object.name]),
  );
  const singles = [...byObject.values()].map((steps): StepGroup => {
    const [{ action, object, reason }] = steps;
    const isShared = steps.every((step) => step.reason === reason);
    const name = object.namespace ? `${object.namespace}/${object.name}` : object.name;
    return {
      action,
      objects: [{ kind: object.kind, name, steps: steps.length }],
      units: [...new Set(steps.map(({ unit }) => unit))],
      clusters: [...new Set(steps.flatMap(({ clusters = [] }) => clusters))],
      reason: action === "create" || action === "update" ? undefined : isShared ? reason : `In the first: ${reason}`,
    };
  });
  const alike = groupBy(singles, ({ action, units, clusters, reason }) =>
    JSON.stringify([action, units, clusters, reason]),
  );
  return [...alike.values()].map((group) => ({ ...group[0], objects: group.flatMap(({ objects }) => objects) }));
}

/** Prose that names up to `most` units. It names the clusters only where the plan has several. */
export function placesOf({ units, clusters }: StepGroup, hasSeveralClusters: boolean, most: number): string {
  const named = (names: readonly string[]): string =>
    listOf(
      names.map((name) => code(withoutCredentials(name))),
      most,
    );
  if (!hasSeveralClusters || clusters.length === 0) return named(units);
  return `${named(units)}, for ${clusters.length > most ? count(clusters.length, "cluster") : named(clusters)}`;
}

export function hasSeveralClusters(groups: readonly StepGroup[]): boolean {
  return new Set(groups.flatMap(({ clusters }) => clusters)).size > 1;
}

/** Such as "40 more steps, including 3 deletions". `shown` holds the objects that are listed. */
export function describeUnlisted(groups: readonly StepGroup[], shown: ReadonlySet<PlannedObject>): string | undefined {
  const unlistedIn = (some: readonly StepGroup[]): number =>
    some.flatMap(({ objects }) => objects).reduce((sum, object) => (shown.has(object) ? sum : sum + object.steps), 0);
  const [all, deletions] = [unlistedIn(groups), unlistedIn(groups.filter(({ action }) => action === "delete"))];
  if (all === 0) return undefined;
  if (deletions === all) return count(all, "more deletion");
  return `${count(all, "more step")}${deletions > 0 ? `, including ${count(deletions, "deletion")}` : ""}`;
}
