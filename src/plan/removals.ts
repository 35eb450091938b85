// The steps for the objects that the base has and the head lacks, and for all that their deletion takes along.
import { isInstalledOnce } from "../check/chart-crd.js";
import { memoize } from "../collections.js";
import { type Decision, deletes, isLeftInCluster, leaves } from "../deployers/pruning.js";
import { NAMESPACE } from "../units/stored-data.js";
import { type Manifest, titleOf } from "../units/unit.js";
import { code } from "../words.js";
import type { Change, Changes } from "./changes.js";
import { keyOfCluster } from "./clusters.js";
import { containedIn } from "./containers.js";
import { doubtAboutTemplate } from "./doubts.js";
import { releasesOf } from "./inventories.js";
import { type Inventory, nameOf, objectsIn } from "./inventory.js";
import type { Step } from "./step.js";
import type { Successors } from "./successors.js";

/** The server refuses to delete these. */
const SYSTEM_NAMESPACES = ["default", "kube-system", "kube-public"];

type Context = Pick<Step, "change" | "cause">;

export class Removals {
  private readonly byObject = new Map<string, Step>();
  private readonly changeOf: Map<Inventory | undefined, Change>;

  constructor(
    private readonly all: Changes,
    private readonly successors: Successors,
  ) {
    this.changeOf = new Map(all.changes.map((change) => [change.base, change]));
  }

  get steps(): Step[] {
    return [...this.byObject.values()];
  }

  /** For an object that has left an inventory which the head still has, or whose file or folder is gone. */
  async remove(object: Manifest, from: Inventory, change: Change): Promise<void> {
    const { pruning } = change.latest;
    const gone =
      from.type === "root"
        ? `${code(from.folder)} is gone, and nothing here deletes what was deployed from it.`
        : `Nothing uninstalls ${pruning.title}, which is no longer deployed from ${code(from.home.root)}.`;
    const decision =
      !change.head && from.type !== "file"
        ? leaves(gone)
        : ((change.isEmptied ? pruning.whenEmpty : undefined) ?? pruning.onRemoval);
    const doubt = decision.doubt ?? doubtAboutTemplate(object, this.all.trees);
    await this.drop(object, from, unlessProtected({ ...decision, doubt }, object, change.latest, "removal"), {
      change,
    });
  }

  /** For an object of a release that is uninstalled and installed again. `successor` is its new version, if any. */
  async reinstall(object: Manifest, successor: Manifest | undefined, from: Inventory, change: Change): Promise<void> {
    const reason = `The ${change.reinstalledFor?.title ?? ""} changes, so ${from.pruning.title} uninstalls the release first.`;
    const decision = unlessProtected(deletes(reason, change.latest.pruning.onRemoval.doubt), object, from, "deletion");
    if (!successor) return this.drop(object, from, decision, { change });
    if (!decision.deletes) return;
    const { latest: inventory } = change;
    await this.add({
      ...decision,
      action: "replace",
      object,
      inventory,
      change,
      successor: { object: successor, inventory },
    });
  }

  /** For an inventory whose deployer has turned to another cluster, and so no longer sees these objects. */
  async abandon(inventory: Inventory): Promise<void> {
    const reason = `${inventory.pruning.title} now deploys to another cluster, and leaves it in the old one.`;
    for (const object of objectsIn((await inventory.contents())?.documents))
      if (!inventory.pruning.hookOf?.(object)) await this.add({ action: "orphan", object, inventory, reason });
  }

  /** Records the step, and follows what it takes along. A deletion wins over any other step for the same object. */
  async add(given: Step): Promise<void> {
    const { action, object, inventory } = given;
    // One cluster has an object once, whoever deploys it. Charts and folders on their own may each go to any cluster.
    const key = [
      this.all.identify(object),
      keyOfCluster(inventory.cluster),
      inventory.type === "declared" || inventory.id,
    ].join("\n");
    const earlier = this.byObject.get(key);
    if (earlier && (earlier.action === "delete" || action !== "delete")) return;
    const children = action === "move" ? [] : await this.inventoriesDeclaredBy(object, inventory);
    const cascading = action === "delete" ? children.filter(({ pruning }) => pruning.onDeletion?.deletes) : [];
    const contents = await Promise.all(cascading.map((child) => child.contents()));
    const step = contents.includes(undefined) ? { ...given, deletesUnseen: true } : given;
    this.byObject.set(key, step);
    if (action === "move") return;
    for (const child of children) await this.followDeployer(child, step);
    if (action === "orphan") return;
    const reason = `${titleOf(object)} is deleted, and takes it along.`;
    for (const contained of await containedIn(object, inventory, this.all))
      await this.add({ ...contained, action: "delete", reason, cause: step, doubt: step.doubt });
  }

  /** The object is deleted or orphaned, as `decision` says, unless another deployer has it at the head. */
  private async drop(object: Manifest, from: Inventory, decision: Decision, context: Context): Promise<void> {
    const hook = from.pruning.hookOf?.(object);
    if (hook && !isLeftInCluster(hook)) return;
    const successor = hook ? undefined : await this.successors.of(object, from);
    const doubt = decision.doubt ?? context.change?.doubt ?? context.cause?.doubt;
    const step = { ...context, object, inventory: from, reason: decision.reason, doubt };
    if (!successor) return this.add({ ...step, action: decision.deletes ? "delete" : "orphan" });
    const to = successor.inventory;
    // An uninstall deletes the release by its name, even after the new declaration has upgraded it.
    if (decision.deletes && from.pruning.releaseKey && from.pruning.releaseKey === to.pruning.releaseKey)
      return this.add({ ...step, action: "replace", successor });
    const reason = `It goes from ${nameOf(from)} to ${nameOf(to)}.`;
    return this.add({ ...step, action: "move", successor, reason, mayDelete: decision.deletes });
  }

  /** A release in a parent that the change does not affect is not among the known inventories. */
  private async inventoriesDeclaredBy(object: Manifest, parent: Inventory): Promise<readonly Inventory[]> {
    const known = this.all.declaredBy(object, parent);
    return known.length > 0
      ? known
      : (await this.releasesIn(parent)).filter(({ declaration }) => declaration === object);
  }

  private readonly releasesIn = memoize((parent: Inventory) => releasesOf(parent, this.all.trees.base));

  /** Records what becomes of the objects of a deployer whose declaration is deleted or orphaned. */
  private async followDeployer(inventory: Inventory, cause: Step): Promise<void> {
    const change = this.changeOf.get(inventory);
    // A declaration that stays live goes on deploying. That only concerns the plan where its files are gone too.
    if (cause.action === "orphan" && change?.head) return;
    const decision =
      cause.action === "orphan"
        ? leaves(`${inventory.pruning.title} is gone from Git, but stays live.`)
        : (inventory.pruning.onDeletion ?? leaves(`${inventory.pruning.title} deletes nothing.`));
    const doubt = cause.doubt ?? (inventory.isGuess ? change?.doubt : undefined);
    for (const object of objectsIn((await inventory.contents())?.documents)) {
      const own = unlessProtected({ ...decision, doubt }, object, inventory, "deletion");
      // What the head still declares is created again, so nothing can take it over.
      if (change?.head && own.deletes) await this.add({ ...own, action: "delete", object, inventory, cause });
      else if (!change?.head) await this.drop(object, inventory, own, { cause });
    }
  }
}

function unlessProtected(
  decision: Decision,
  object: Manifest,
  { pruning }: Inventory,
  event: "removal" | "deletion",
): Decision {
  if (pruning.hookOf?.(object)) return leaves("A hook is not deleted when it is removed.");
  if (isInstalledOnce(object) || (object.isChartCrd && pruning.sparesChartCrds))
    return leaves("Helm never deletes what is in a chart's `crds/`.");
  if (!decision.deletes) return decision;
  if (object.groupKind === NAMESPACE && SYSTEM_NAMESPACES.includes(object.name))
    return leaves("The server refuses to delete this Namespace.");
  const protection = pruning.protectionOf?.(object, event);
  return protection ? leaves(protection) : decision;
}
