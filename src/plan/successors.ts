// Finds who deploys an object at the head, once the deployer that had it at the base no longer does.
import { flatMap, groupBy, memoize } from "../collections.js";
import { isInstalledOnce } from "../check/chart-crd.js";
import type { RevisionJobs } from "../deployers/discovery.js";
import { filesWithNames } from "../scope/affected-files.js";
import { pathSetOf } from "../source/path-set.js";
import { destinationOf } from "../units/destination.js";
import type { Manifest } from "../units/unit.js";
import type { Change, Changes } from "./changes.js";
import { find, type Identify, mayBeSameObject } from "./difference.js";
import type { Inventory } from "./inventories.js";
import { mayHoldData } from "../units/stored-data.js";

export interface Successor {
  readonly object: Manifest;
  readonly inventory: Inventory;
  /** Present if the object is new in that inventory. */
  readonly change?: Change;
}

export class Successors {
  private readonly arrivals: Map<string, Required<Successor>[]>;

  constructor(
    private readonly all: Changes,
    private readonly identify: Identify,
    private readonly head: RevisionJobs,
  ) {
    const added = flatMap(all.changes, (change) =>
      change.added.map((object) => ({ object, inventory: change.latest, change })),
    );
    this.arrivals = groupBy(added, ({ object }) => `${object.groupKind}/${object.name}`);
  }

  /** The copies of the object that are new at the head, wherever that is. */
  arrivalsOf(object: Manifest): Required<Successor>[] {
    const namesakes = this.arrivals.get(`${object.groupKind}/${object.name}`) ?? [];
    return namesakes.filter(
      (other) => this.identify(other.object) === this.identify(object) || mayBeSameObject(object, other.object),
    );
  }

  async of(object: Manifest, from: Inventory): Promise<Successor | undefined> {
    const fits = ({ type, cluster }: Inventory): boolean =>
      // Where a declared deployer loses an object, a file that none covers does not keep it alive.
      (type === "declared" || from.type !== "declared") &&
      (type === "declared" && from.type !== "declared" ? true : this.all.mayBeSameCluster(from.cluster, cluster));
    const isDeployed = (other: Manifest, { pruning }: Inventory): boolean =>
      !isInstalledOnce(other) && !pruning.hookOf?.(other);
    const arrivals = this.arrivalsOf(object).filter(
      (each) => fits(each.inventory) && isDeployed(each.object, each.inventory),
    );
    const arrival = arrivals.find(({ inventory }) => inventory.cluster.root === from.cluster.root) ?? arrivals[0];
    if (!arrival && from.type === "file") return this.copyInAnotherFile(object, from);
    // Another deployer may have had it all along. Looking for that takes renders, which only data is worth.
    if (arrival || from.type !== "declared" || !mayHoldData(object)) return arrival;
    const files = this.filesNaming(object);
    for (const { head } of this.all.pairs) {
      if (head?.type !== "declared" || !fits(head) || !head.dependsOn(files)) continue;
      const other = find(await head.contents(), object, this.identify);
      if (other && isDeployed(other, head)) return { object: other, inventory: head };
    }
    return undefined;
  }

  /** Plain files in one folder are applied together, so the object stays in the inventory that it was in. */
  private copyInAnotherFile(object: Manifest, from: Inventory): Successor | undefined {
    const copy = this.head.plain.units
      .flatMap((unit) => unit.named(object.kind, object.name))
      .find(
        (other) => this.identify(other) === this.identify(object) && destinationOf(other) === destinationOf(object),
      );
    return copy && { object: copy, inventory: from };
  }

  /** An overlay may have named the object, so its own file counts too. */
  private readonly filesNaming = memoize((object: Manifest) =>
    pathSetOf([object.file, ...filesWithNames([object], this.head.tree)]),
  );
}
