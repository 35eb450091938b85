// Deletions that lose data or stop a deployer's workloads. Each is reported once, for the step that starts the cascade.
import { groupBy } from "../../collections.js";
import { repositoryIndexOf } from "../../deployers/repository-index.js";
import { definedKindOf, kindOf } from "../../kubernetes/kinds.js";
import { containersOf } from "../../kubernetes/workloads.js";
import { CLAIM, deletesItsClaims, isRetained, mayHoldData, NAMESPACE, VOLUME } from "../../units/stored-data.js";
import type { Manifest } from "../../units/unit.js";
import { code } from "../../words.js";
import type { Change, Changes } from "../changes.js";
import type { Inventory } from "../inventory.js";
import { destroys, rootCauseOf, type Step } from "../step.js";
import { type Harm, namesOf, renamedCopiesOf } from "./harm.js";

const RETAINED =
  "The volume's reclaim policy is `Retain`, so the data stays on the storage, but no new claim binds to it by itself.";

interface Cascade {
  readonly root: Step;
  /** All its steps, the root included. */
  readonly steps: readonly Step[];
  /** The root is a release that is uninstalled and installed again. */
  readonly isReinstall: boolean;
}

export function harmOfDeletions(steps: readonly Step[], all: Changes): Harm[] {
  const lookUp = (kind: string, name: string): Manifest | undefined =>
    repositoryIndexOf(all.trees.base).unit.named(kind, name)[0];
  const isSafe = ({ object }: Step): boolean => isRetained(object, lookUp);
  const deployerOf = ({ object, inventory }: Step): Inventory | undefined => all.declaredBy(object, inventory)[0];
  const filesOfClaims = new Set(
    steps.flatMap((step) => (destroys(step) && step.object.groupKind === CLAIM ? step.object.file : [])),
  );
  // A retained volume that goes together with its claim adds nothing to the claim's finding.
  const isSaid = ({ root }: Cascade): boolean =>
    root.object.groupKind === VOLUME && filesOfClaims.has(root.object.file) && isSafe(root);
  return cascadesIn(steps, all.changes)
    .filter((cascade) => !isSaid(cascade) && !isRoutine(cascade.root))
    .flatMap((cascade) => lostData(cascade, isSafe) ?? stoppedWorkloads(cascade, deployerOf) ?? []);
}

/** Every deploy of the base replaced this hook too, so it holds nothing that this change loses. */
function isRoutine({ action, object, inventory }: Step): boolean {
  const hook = action === "replace" ? inventory.pruning.hookOf?.(object) : undefined;
  return hook !== undefined && hook.runsOnUpgrade && hook.isDeletedFirst;
}

function cascadesIn(steps: readonly Step[], changes: readonly Change[]): Cascade[] {
  const byCause = groupBy(steps, (step): Step | Change => {
    const root = rootCauseOf(step);
    return root.change?.reinstalledFor ? root.change : root;
  });
  return [
    ...steps.flatMap((root) => {
      const own = destroys(root) ? byCause.get(root) : undefined;
      return own ? { root, steps: own, isReinstall: false } : [];
    }),
    // An uninstall counts even where the chart cannot be read, and so gave no step.
    ...changes.flatMap((change) => {
      const { base, reinstalledFor, latest } = change;
      if (!base?.declaration || !reinstalledFor) return [];
      const reason = `The ${reinstalledFor.title} changes, so Flux uninstalls the release before it installs it again.`;
      const { doubt } = latest.pruning.onRemoval;
      const root: Step = { action: "update", object: base.declaration, inventory: base, change, reason, doubt };
      return { root, steps: [root, ...(byCause.get(change) ?? [])], isReinstall: true };
    }),
  ];
}

function lostData(cascade: Cascade, isSafe: (step: Step) => boolean): Harm | undefined {
  const { root, steps } = cascade;
  const data = steps.filter((step) => destroys(step) && (mayHoldData(step.object) || deletesItsClaims(step.object)));
  const lost = data.filter((step) => !isSafe(step));
  const [first] = lost.length > 0 ? lost : data;
  if (!first) return undefined;
  const isClaim = ({ object }: Step): number => Number(object.groupKind === CLAIM);
  const others = (lost.length > 0 ? lost : data).filter((step) => step !== root);
  const words = {
    data: namesOf(others.toSorted((a, b) => isClaim(b) - isClaim(a))),
    kind: code(kindOf(definedKindOf(root.object.body) ?? "")),
    keep: (first.change?.latest ?? first.inventory).pruning.adviceToKeep?.(first.object) ?? "",
    isRenamed: root.object.groupKind !== NAMESPACE && renamedCopiesOf(root).length > 0,
  };
  const doubt = lost.length === 0 ? RETAINED : lost.every((step) => step.doubt) ? first.doubt : undefined;
  return { rule: "data-loss", says: messageFor(cascade, data.includes(root)), step: root, words, doubt };
}

function messageFor({ root, isReinstall }: Cascade, holdsDataItself: boolean): string {
  if (isReinstall) return "reinstall";
  if (!holdsDataItself) return "deployer";
  return root.action === "replace" ? "replaced" : root.object.kind;
}

function stoppedWorkloads(
  { root, steps, isReinstall }: Cascade,
  deployerOf: (step: Step) => Inventory | undefined,
): Harm | undefined {
  const isUninstalled = (step: Step): boolean => {
    const pruning = deployerOf(step)?.pruning;
    return pruning?.releaseSettings !== undefined && pruning.onDeletion?.deletes === true;
  };
  // What a deployer takes from another repository is not known, and most likely runs something.
  const stops = (step: Step): boolean =>
    containersOf(step.object.body).length > 0 || isUninstalled(step) || step.deletesUnseen === true;
  const running = steps.filter((step) => step !== root && destroys(step) && stops(step));
  const { pruning } = root.inventory.pruning.generatesDeployers ? root.inventory : (deployerOf(root) ?? root.inventory);
  const words = { running: namesOf(running), keepAll: pruning.adviceToKeepAll ?? "" };
  const harm = { rule: "deployer-deleted", step: root, words, doubt: root.doubt };
  if (isReinstall) return { ...harm, says: "reinstall" };
  // A release that goes on under another declaration is reported as changing hands.
  if (running.length === 0 && steps.some(({ action }) => action === "move")) return undefined;
  if (isUninstalled(root)) return { ...harm, says: "uninstall" };
  return running.length > 0 || root.deletesUnseen ? { ...harm, says: "default" } : undefined;
}
