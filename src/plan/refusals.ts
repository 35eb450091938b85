// Finds where an upgrade fails, or falls short, although a new install of the head would work.
import { isInstalledOnce } from "../check/chart-crd.js";
import { hookProblem, isCreatedInTime, needsOf } from "../check/deploy-order.js";
import { type CheckContext, downgradeIfUncertain, locationOf, type Problem, problemAt } from "../check/problem.js";
import { flatMap, groupBy } from "../collections.js";
import { orderOf } from "../deployers/deployers.js";
import { isLeftInCluster } from "../deployers/pruning.js";
import { CRD, definedKindOf } from "../kubernetes/kinds.js";
import { textAt } from "../manifest/value.js";
import type { RuleSet } from "../rules/rule-set.js";
import { isWithin } from "../source/folders.js";
import { type Manifest, titleOf } from "../units/unit.js";
import { shellWord } from "../words.js";
import type { Change } from "./changes.js";
import { exclusivesOf } from "./exclusive.js";
import { nameOf } from "./inventory.js";
import type { Step } from "./step.js";

export function refusalsIn(changes: readonly Change[], steps: readonly Step[], { rules }: CheckContext): Problem[] {
  const upgrades = changes.filter(({ base, head, reinstalledFor }) => base && head && !reinstalledFor);
  const crdsOf = (side: "added" | "removed"): Manifest[] =>
    flatMap(changes, (change) => (change.isInstall ? [] : change[side].filter((object) => object.groupKind === CRD)));
  const [addedCrds, removedCrds] = [crdsOf("added"), crdsOf("removed")];
  const skippedCrds = addedCrds.filter(
    (crd) =>
      isInstalledOnce(crd) &&
      !crd.applySettings.installsNewChartCrds &&
      !removedCrds.some(({ name }) => name === crd.name),
  );
  const ofCrds = skippedCrds.flatMap((crd) => ofSkippedCrd(crd, upgrades, rules));
  const stepsByChange = groupBy(steps, ({ change }) => change);
  return [
    ...ofCrds,
    ...ofRenamedReleases(steps, rules),
    ...flatMap(upgrades, (change) => [
      ...ofUnownedObjects(change, removedCrds.filter(isInstalledOnce), rules),
      ...ofRenamedObjects(change, stepsByChange.get(change) ?? [], rules),
      ...ofEarlyHooks(change, rules),
    ]),
  ].map((problem) => ({ ...problem, isAboutChange: true }));
}

/** A CRD that is new in `crds/` is missing after an upgrade, which fails if the chart has an object of its kind. */
function ofSkippedCrd(crd: Manifest, upgrades: readonly Change[], rules: RuleSet): Problem[] {
  const groupKind = definedKindOf(crd.body) ?? "";
  const bindings = { file: shellWord(crd.file), crd: titleOf(crd) };
  const users = flatMap(upgrades, ({ added }) =>
    added.filter((object) => object.groupKind === groupKind && isWithin(crd.file, chartOf(object))),
  );
  const rule = rules.get("helm-crd-upgrade");
  if (users.length === 0) return [problemAt(rule, crd, [], { says: "new", snippet: "new", bindings })];
  const related = [locationOf(crd, ["kind"], "The new CRD is here.")];
  const details = {
    says: "newWithObject",
    snippet: "new",
    severity: "error",
    bindings,
    related,
    outcome: "rejected",
  } as const;
  return users.map((object) => downgradeIfUncertain(problemAt(rule, object, [], details)));
}

/** The folder of the chart whose template prints the object. A subchart's `crds/` lies within it too. */
function chartOf({ unit, sourceRoot, file }: Manifest): string {
  return unit.type === "helm" ? sourceRoot : file.replace(/\/?templates\/.*/s, "") || ".";
}

/** Hooks and the files in `crds/` get no ownership metadata, and Helm takes over nothing that lacks it. */
function ofUnownedObjects(
  { latest: { pruning }, kept, added }: Change,
  leftCrds: readonly Manifest[],
  rules: RuleSet,
): Problem[] {
  if (!pruning.refusesUnowned) return [];
  const isLeftByHook = (before: Manifest): boolean => {
    const hook = pruning.hookOf?.(before);
    return hook !== undefined && isLeftInCluster(hook);
  };
  const pairs = [
    ...kept.filter(({ before }) => isLeftByHook(before)),
    ...flatMap(leftCrds, (before) =>
      added.flatMap((after) =>
        after.groupKind === CRD && after.name === before.name && isWithin(before.file, chartOf(after))
          ? { before, after }
          : [],
      ),
    ),
  ];
  return pairs
    .filter(
      ({ before, after }) =>
        !pruning.hookOf?.(after) && !textAt(before.body, "metadata", "annotations", "meta.helm.sh/release-name"),
    )
    .map(({ before, after }) =>
      downgradeIfUncertain(
        problemAt(rules.get("helm-ownership"), after, [], {
          says: before.isChartCrd ? "crd" : "hook",
          outcome: "rejected",
        }),
        pruning.hookOf?.(before)?.runsOnInstall === false
          ? "A release that was never upgraded is not affected."
          : undefined,
      ),
    );
}

/** A release that is only taken off its list keeps its objects, so the release that now has them cannot be deployed. */
function ofRenamedReleases(steps: readonly Step[], rules: RuleSet): Problem[] {
  const kept = steps.filter(
    ({ action, mayDelete, inventory: { type, declaration, pruning }, successor }) =>
      action === "move" &&
      !mayDelete &&
      type === "declared" &&
      !declaration &&
      pruning.refusesUnowned &&
      successor?.inventory.pruning.refusesUnowned &&
      successor.inventory.pruning.title !== pruning.title,
  );
  return [...groupBy(kept, ({ successor }) => successor?.inventory).values()].flatMap(([{ inventory, successor }]) => {
    if (!successor) return [];
    const { object } = successor;
    const problem = problemAt(rules.get("helm-ownership"), object, [], {
      says: "release",
      snippet: "release",
      outcome: "rejected",
      bindings: { from: nameOf(inventory), to: nameOf(successor.inventory) },
      origin: object.applySettings.declaredBy?.origin ?? (() => object.trace(["kind"])),
    });
    return downgradeIfUncertain(
      problem,
      "That does not matter if the old release has been removed by then, or the new one takes ownership.",
    );
  });
}

/** Most deployers create the new object first, so the old one is still there if it was only renamed. */
function ofRenamedObjects({ latest: { pruning }, added }: Change, steps: readonly Step[], rules: RuleSet): Problem[] {
  const inTheWay = steps.filter(({ action }) => action === "orphan" || (action === "delete" && !pruning.prunesFirst));
  const holders = new Map(
    flatMap(inTheWay, (step) => exclusivesOf(step.object).map(({ key }) => [key, step] as const)),
  );
  if (holders.size === 0) return [];
  return flatMap(added, (object) => {
    const exclusive = exclusivesOf(object).find(({ key, refuser }) => refuser !== undefined && holders.has(key));
    const holder = exclusive && holders.get(exclusive.key);
    if (!holder) return [];
    const problem = problemAt(rules.get("deploy-order"), object, exclusive.path, {
      says: "renamed",
      snippet: "renamed",
      outcome: "rejected",
      bindings: {
        old: titleOf(holder.object),
        what: exclusive.title,
        refuser: exclusive.refuser,
        isPruned: holder.action === "delete",
      },
      origin: () => object.trace(["metadata", "name"]),
    });
    const ifByHand =
      holder.action === "orphan" ? "That does not matter if someone has deleted the old one by then." : undefined;
    return [downgradeIfUncertain(problem, exclusive.doubt ?? ifByHand)];
  });
}

/** A hook that runs before an upgrade finds what the last deploy left, and not what this one adds. */
function ofEarlyHooks({ added, kept }: Change, rules: RuleSet): Problem[] {
  const isNew = new Set(added);
  return flatMap([...added, ...kept.map(({ after }) => after)], (hook) => {
    const order = orderOf(hook);
    const need = needsOf(hook).find(
      (each) =>
        each.providers.every((provider) => isNew.has(provider)) &&
        !isCreatedInTime(hook, each, "upgrade") &&
        // The hook of a chart on its own that also fails an install is an error already.
        (isCreatedInTime(hook, each, "install") || hook.applySettings.declaredBy !== undefined),
    );
    return order && need
      ? [downgradeIfUncertain({ ...hookProblem(hook, need, "new", order, rules), outcome: "rejected" })]
      : [];
  });
}
