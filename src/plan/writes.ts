// The steps for the objects that the head has: created, updated or replaced.
import { isInstalledOnce } from "../check/chart-crd.js";
import { checkChangedFields } from "../check/faults.js";
import { checkFrozenFields } from "../check/frozen-fields.js";
import type { CheckContext } from "../check/problem.js";
import { isLeftInCluster } from "../deployers/pruning.js";
import { applierOf } from "../units/apply-settings.js";
import type { Manifest } from "../units/unit.js";
import { code } from "../words.js";
import type { Change } from "./changes.js";
import { areEqual } from "./difference.js";
import { nameOf } from "./inventory.js";
import type { Step } from "./step.js";

export function creationOf(object: Manifest, change: Change): Step[] {
  const { latest: inventory, base, isInstall } = change;
  const hook = inventory.pruning.hookOf?.(object);
  if (hook && !(isInstall ? hook.runsOnInstall : hook.runsOnUpgrade)) return [];
  if (isInstalledOnce(object) && !isInstall && !object.applySettings.installsNewChartCrds) return [];
  const reason = hook ? "It is a hook that this deploy runs." : base ? "It is new." : `${nameOf(inventory)} is new.`;
  return [{ action: "create", object, inventory, change, reason }];
}

export function updateOf(before: Manifest, after: Manifest, change: Change, context: CheckContext): Step[] {
  if (areEqual(before, after) || isInstalledOnce(after)) return [];
  const { latest: inventory } = change;
  const replacement = (reason: string): Step[] => [
    { action: "replace", object: before, inventory, change, reason, successor: { object: after, inventory } },
  ];
  const [earlierHook, hook] = [before, after].map((object) => inventory.pruning.hookOf?.(object));
  if (earlierHook && !isLeftInCluster(earlierHook)) return creationOf(after, change);
  const update: Step[] = [{ action: "update", object: after, inventory, change, reason: "Its manifest differs." }];
  if (hook && !hook.runsOnUpgrade) return [];
  if (hook) return hook.isDeletedFirst ? replacement("A hook is created anew each time that it runs.") : update;

  const { recreates } = after.applySettings;
  if (applierOf(after).mode === "create")
    return recreates ? replacement(`${inventory.pruning.title} is told to replace it whenever it changes.`) : [];
  const field = recreates ? immutableFieldIn(before, after, context) : undefined;
  if (field !== undefined)
    return replacement(
      `${code(field)} cannot be changed, so ${inventory.pruning.title} deletes it and creates it anew.`,
    );
  return update;
}

/** The checks pass over an object that is recreated, so they are asked as if it were not. */
function immutableFieldIn(before: Manifest, after: Manifest, context: CheckContext): string | undefined {
  const inPlace = { ...after, applySettings: { ...after.applySettings, recreates: false } };
  return [checkChangedFields, checkFrozenFields]
    .flatMap((check) => check(inPlace, before, context))
    .find(({ outcome, severity }) => outcome === "rejected" && severity === "error")?.field;
}
