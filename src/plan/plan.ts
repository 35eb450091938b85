// The plan stage: says what the deploy does to each object that the change affects, and finds the steps that do harm.
import { isWantedByUnit } from "../check/check.js";
import type { CheckContext, Problem } from "../check/problem.js";
import { groupBy } from "../collections.js";
import type { BothRevisions, SelectedJobs } from "../deployers/render-jobs.js";
import { reserveMemoryFor } from "../memory.js";
import type { RenderResult } from "../render/job.js";
import type { PlanStep } from "../units/plan.js";
import type { Manifest } from "../units/unit.js";
import { type Change, changesOf } from "./changes.js";
import { harmIn } from "./harm/problems.js";
import { identifierWith } from "./identity.js";
import { publicSteps } from "./public-steps.js";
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
  const identify = identifierWith(context.definitionOf);
  const all = await changesOf({ ...jobs, base: jobs.base }, { ...rendered, base: rendered.base }, identify);
  const successors = new Successors(all, jobs.head.all);
  const removals = new Removals(all, successors);

  const writes: Step[] = [];
  for (const change of all.changes) {
    for (const step of await stepsWithin(change, removals, context))
      if (step.action === "replace") await removals.add(step);
      else writes.push(step);
  }
  for (const inventory of all.abandoned) await removals.abandon(inventory);
  const steps = withMovesSettled(removals.steps, all.changes, successors, context).concat(writes);
  const problems = [...harmIn(steps, all, successors, context.rules), ...refusalsIn(all.changes, steps, context)];
  // Nobody is known to deploy a chart with the values that the search found, so those give findings but no steps.
  const deployed = steps.filter(({ object }) => !object.unit.valuesOverride);
  return { steps: publicSteps(deployed, context.definitionOf), problems: problems.filter(isWantedByUnit) };
}

/** Hands the objects that leave the inventory to `removals`, and returns the steps of those that it keeps. */
async function stepsWithin(change: Change, removals: Removals, context: CheckContext): Promise<Step[]> {
  const { base, head, removed, kept } = change;
  // What becomes of a removed deployer's objects depends on what becomes of its declaration.
  if (!base || (!head && base.declaration)) return [];
  if (change.reinstalledFor) {
    for (const object of removed) await removals.reinstall(object, undefined, base, change);
    for (const { before, after } of kept) await removals.reinstall(before, after, base, change);
    return [];
  }
  for (const object of removed) await removals.remove(object, base, change);
  const steps: Step[] = [];
  for (const { before, after } of kept) {
    reserveMemoryFor(after);
    // An ordinary object that has become a hook has left the release, although the head still prints it.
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
  const dropped = removals.filter(({ inventory }) => inventory.type === "declared");
  const leftOver = new Set(
    [...new Set(dropped.map(({ object }) => successors.arrivalsOf(object)))]
      .flat()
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
