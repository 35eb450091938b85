// The plan stage: says what the deploy does to each object that the change affects, and finds the steps that do harm.
import { isWantedByUnit } from "../check/check.js";
import type { CheckContext, Problem } from "../check/problem.js";
import { compareText, groupBy } from "../collections.js";
import type { BothRevisions, SelectedJobs } from "../deployers/render-jobs.js";
import type { RenderResult } from "../render/job.js";
import { hasKnownNamespace } from "../units/destination.js";
import { ACTIONS, type PlanStep } from "../units/plan.js";
import type { Manifest } from "../units/unit.js";
import { type Change, changesOf } from "./changes.js";
import { nameOfCluster } from "./clusters.js";
import { identifierWith, isClusterScoped } from "./difference.js";
import { harmIn } from "./harm/problems.js";
import { refusalsIn } from "./refusals.js";
import { Removals } from "./removals.js";
import type { Step } from "./step.js";
import { Successors } from "./successors.js";
import { creationOf, updateOf } from "./writes.js";

export interface Plan {
  readonly steps: readonly PlanStep[];
  readonly problems: readonly Problem[];
}

/** Without a base there is no plan. */
export async function planOf(
  jobs: BothRevisions<SelectedJobs>,
  rendered: BothRevisions<RenderResult>,
  context: CheckContext,
): Promise<Plan | undefined> {
  if (!jobs.base || !rendered.base) return undefined;
  const trees = { base: jobs.base.all.tree, head: jobs.head.all.tree };
  const identify = identifierWith(context.definitionOf);
  const all = await changesOf({ ...jobs, base: jobs.base }, { ...rendered, base: rendered.base }, identify);
  const successors = new Successors(all, identify, jobs.head.all);
  const removals = new Removals(all, successors, identify, trees.base);

  const writes: Step[] = [];
  for (const change of all.changes) {
    for (const step of await stepsWithin(change, removals, context))
      if (step.action === "replace") await removals.add(step);
      else writes.push(step);
  }
  const steps = withMovesSettled(removals.steps, all.changes, successors, context).concat(writes);
  const problems = [
    ...harmIn(steps, all, successors, trees, context.rules),
    ...refusalsIn(all.changes, steps, context),
  ];
  // Nobody is known to deploy a chart with the values that the search found, so those give findings but no steps.
  const deployed = steps.filter(({ object }) => !object.unit.valuesOverride);
  return { steps: publicSteps(deployed, context), problems: problems.filter(isWantedByUnit) };
}

/** Hands the objects that leave the inventory to `removals`, and returns the steps of those that it keeps. */
async function stepsWithin(change: Change, removals: Removals, context: CheckContext): Promise<Step[]> {
  const { base, head, removed, kept } = change;
  // What becomes of a removed deployer's objects depends on what becomes of its declaration.
  if (!base || (!head && base.type === "declared")) return [];
  if (change.reinstalledFor) {
    for (const object of removed) await removals.reinstall(object, undefined, base, change);
    for (const { before, after } of kept) await removals.reinstall(before, after, base, change);
    return [];
  }
  for (const object of removed) await removals.remove(object, base, change);
  const steps: Step[] = [];
  for (const { before, after } of kept) {
    const hook = base.pruning.hookOf?.(before) ? undefined : change.latest.pruning.hookOf?.(after);
    if (hook?.runsBeforePruning && !hook.runsOnUpgrade) await removals.remove(before, base, change);
    // The hook takes the old object's place, so only its own protection counts when the upgrade prunes.
    else if (hook?.runsBeforePruning && !base.pruning.protectionOf?.(after, "removal")) {
      const reason = "It has become a hook, so it has left the release, and the upgrade deletes it after it has run.";
      await removals.add({ action: "delete", object: before, inventory: base, change, reason, doubt: change.doubt });
    } else steps.push(...updateOf(before, after, change, context));
  }
  return steps;
}

/** Adds the creation of each new object that has not come from elsewhere, and drops the moves that deploy nothing. */
function withMovesSettled(
  removals: readonly Step[],
  changes: readonly Change[],
  successors: Successors,
  context: CheckContext,
): Step[] {
  const arrived = groupBy(removals, ({ successor }) => successor?.object);
  const hasArrived = (object: Manifest, { latest }: Change): boolean =>
    arrived.get(object)?.some(({ successor }) => successor?.inventory === latest) ?? false;
  // A file that a deployer has dropped is left over, and nobody is about to deploy it.
  const leftOver = new Set(
    removals
      .filter(({ inventory }) => inventory.type === "declared")
      .flatMap(({ object }) => successors.arrivalsOf(object))
      .flatMap(({ object, inventory }) => (inventory.type === "declared" ? [] : object)),
  );
  const creations = changes.flatMap((change) =>
    change.added.flatMap((object) =>
      hasArrived(object, change) || leftOver.has(object) ? [] : creationOf(object, change),
    ),
  );
  const settled = removals.flatMap((step): Step[] => {
    const { action, object, inventory, successor, change } = step;
    if (action !== "move" || !successor || inventory.type === "declared") return [step];
    if (successor.inventory === inventory) return [];
    // Helm knows which release has an object. To kubectl, one file or folder is as good as another.
    if (inventory.type === "root" && step.mayDelete) return [step];
    return change ? updateOf(object, successor.object, { ...change, latest: successor.inventory }, context) : [];
  });
  return [...settled, ...creations];
}

/** Merges the steps that several clusters or sets of values share. */
function publicSteps(steps: readonly Step[], { definitionOf }: CheckContext): PlanStep[] {
  const keyOf = ({ action, object, inventory }: Step): string =>
    [action, object.groupKind, object.namespace, object.name, inventory.folder].join("\n");
  const merged = [...groupBy(steps, keyOf).values()].map((group): PlanStep => {
    const [{ action, object, inventory, reason, doubt }] = group;
    const { apiVersion, kind, name } = object;
    const hasNamespace = hasKnownNamespace(object) && !isClusterScoped(object, definitionOf);
    const declared = group.filter((step) => step.inventory.type === "declared");
    const clusters = [...new Set(declared.map((step) => nameOfCluster(step.inventory.cluster)))].sort(compareText);
    return {
      action,
      object: { apiVersion, kind, name, namespace: hasNamespace ? object.namespace : undefined },
      unit: inventory.folder,
      reason: doubt && action !== "orphan" ? `${reason} ${doubt}` : reason,
      clusters: clusters.length > 0 ? clusters : undefined,
    };
  });
  return merged.sort(
    (a, b) =>
      ACTIONS.indexOf(a.action) - ACTIONS.indexOf(b.action) ||
      compareText(a.unit, b.unit) ||
      compareText(a.object.kind, b.object.kind) ||
      compareText(a.object.name, b.object.name),
  );
}
