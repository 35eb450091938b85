// Finds who deploys an object at the head, once the deployer that had it at the base no longer does.
import { isInstalledOnce } from "../check/chart-crd.js";
import { flatMap, groupBy, lazy, memoize } from "../collections.js";
import type { RevisionJobs } from "../deployers/discovery.js";
import { filesWithNames } from "../scope/affected-files.js";
import { pathSetOf } from "../source/path-set.js";
import { changedPaths } from "../source/revision.js";
import { destinationOf } from "../units/destination.js";
import { mayHoldData } from "../units/stored-data.js";
import type { Manifest } from "../units/unit.js";
import type { Changes } from "./changes.js";
import { mayBeSameObject } from "./identity.js";
import { type Deployed, findIn, type Inventory } from "./inventory.js";

export class Successors {
  private readonly arrivals: Map<string, Deployed[]>;

  constructor(
    private readonly all: Changes,
    private readonly head: RevisionJobs,
  ) {
    const added = flatMap(all.changes, (change) =>
      change.added.map((object) => ({ object, inventory: change.latest })),
    );
    this.arrivals = groupBy(added, ({ object }) => `${object.groupKind}/${object.name}`);
  }

  /** The copies of the object that are new at the head, wherever that is. */
  arrivalsOf(object: Manifest): Deployed[] {
    const namesakes = this.arrivals.get(`${object.groupKind}/${object.name}`) ?? [];
    return namesakes.filter(
      (other) => this.all.identify(other.object) === this.all.identify(object) || mayBeSameObject(object, other.object),
    );
  }

  async of(object: Manifest, from: Inventory): Promise<Deployed | undefined> {
    // A declared deployer can take over from a loose file or chart in any cluster. The reverse keeps nothing alive.
    const fits = ({ type, cluster }: Inventory): boolean =>
      (type === "declared") === (from.type === "declared")
        ? this.all.mayBeSameCluster(from.cluster, cluster)
        : type === "declared";
    const isDeployed = (other: Manifest, { pruning }: Inventory): boolean =>
      !isInstalledOnce(other) && !pruning.hookOf?.(other);
    const arrivals = this.arrivalsOf(object).filter(
      (each) => fits(each.inventory) && isDeployed(each.object, each.inventory),
    );
    const arrival = arrivals.find(({ inventory }) => inventory.cluster.root === from.cluster.root) ?? arrivals[0];
    if (arrival || from.type === "root") return arrival;
    if (from.type === "file") return this.copyInAnotherFile(object, from);
    // Another deployer may have had it all along. Looking for that takes renders, which only data is worth.
    const candidates = mayHoldData(object) ? this.declaredAtHead() : this.changedButNotRendered();
    for (const inventory of candidates) {
      if (!fits(inventory) || !inventory.dependsOn(this.filesNaming(object))) continue;
      const other = findIn(await inventory.contents(), object, this.all.identify);
      if (other && isDeployed(other, inventory)) return { object: other, inventory };
    }
    return undefined;
  }

  private readonly declaredAtHead = lazy(() =>
    this.all.pairs.flatMap(({ head }) => (head?.type === "declared" ? head : [])),
  );

  /** The deployers that the change affects outside the paths that the user gave. */
  private readonly changedButNotRendered = lazy(() => {
    const { base, head } = this.all.trees;
    const outside = [...changedPaths(base.revision, head.revision)].filter((path) => !head.reports(path));
    const paths = pathSetOf(outside);
    return outside.length === 0
      ? []
      : this.declaredAtHead().filter((each) => !each.isSelected && each.dependsOn(paths));
  });

  /** Plain files in one folder are applied together, so the object stays in the inventory that it was in. */
  private copyInAnotherFile(object: Manifest, from: Inventory): Deployed | undefined {
    const copy = this.head.plain.units
      .flatMap((unit) => unit.named(object.kind, object.name))
      .find(
        (other) =>
          this.all.identify(other) === this.all.identify(object) && destinationOf(other) === destinationOf(object),
      );
    return copy && { object: copy, inventory: from };
  }

  /** An overlay may have named the object, so its own file counts too. */
  private readonly filesNaming = memoize((object: Manifest) =>
    pathSetOf([object.file, ...filesWithNames([object], this.head.tree)]),
  );
}
