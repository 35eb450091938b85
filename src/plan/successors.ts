// Finds who deploys an object at the head, once the deployer that had it at the base no longer does.
import { isInstalledOnce } from "../check/chart-crd.js";
import { flatMap, groupBy, lazy, memoize, memoizeWeakly } from "../collections.js";
import type { RevisionJobs } from "../deployers/discovery.js";
import { mayBecomeEqual } from "../manifest/placeholders.js";
import { filesWithNames } from "../scope/affected-files.js";
import { endingsOf } from "../source/moves.js";
import { pathSetOf } from "../source/path-set.js";
import { changedPaths } from "../source/revision.js";
import { destinationOf, hasKnownNamespace } from "../units/destination.js";
import { mayHoldData } from "../units/stored-data.js";
import type { Manifest } from "../units/unit.js";
import type { Changes } from "./changes.js";
import { mayBeSameObject } from "./identity.js";
import { type Deployed, findIn, type Inventory } from "./inventory.js";

/** Only a text with a placeholder can become equal to another. */
function hasVariable({ namespace }: Manifest): boolean {
  return mayBecomeEqual(namespace, namespace);
}

/** Prefers a copy in the same cluster, and then the one whose path ends most like the original's, as after a rename. */
const likeliestAmong = memoizeWeakly((arrivals: readonly Deployed[]) => {
  const keysOf = ({ object, inventory }: Deployed): string[] => {
    const endings = endingsOf(object.sourceRoot);
    return [...endings.map((ending) => `${inventory.cluster.root}\n${ending}`), ...endings];
  };
  const byKey = groupBy(
    flatMap(arrivals, (arrival) => keysOf(arrival).map((key) => ({ key, arrival }))),
    ({ key }) => key,
  );
  return (original: Deployed, fits: (arrival: Deployed) => boolean): Deployed | undefined => {
    for (const key of keysOf(original)) {
      const found = byKey.get(key)?.find(({ arrival }) => fits(arrival));
      if (found) return found.arrival;
    }
    return undefined;
  };
});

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

  /** The copies of the object that are new at the head, wherever that is. Equal answers are one array. */
  arrivalsOf(object: Manifest): readonly Deployed[] {
    const namesakes = this.arrivals.get(`${object.groupKind}/${object.name}`);
    if (!namesakes || !hasKnownNamespace(object)) return namesakes ?? [];
    const identity = this.all.identify(object);
    const { byIdentity, vague } = this.indexOf(namesakes);
    const candidates = hasVariable(object) ? namesakes : [...(byIdentity.get(identity) ?? []), ...vague];
    return [...new Set(candidates)].filter(
      (other) => this.all.identify(other.object) === identity || mayBeSameObject(object, other.object),
    );
  }

  /** Thousands of tenants may each have an object of one name. `vague` has those that may be in any namespace. */
  private readonly indexOf = memoize((namesakes: readonly Deployed[]) => ({
    byIdentity: groupBy(namesakes, ({ object }) => this.all.identify(object)),
    vague: namesakes.filter(({ object }) => !hasKnownNamespace(object) || hasVariable(object)),
  }));

  async of(object: Manifest, from: Inventory): Promise<Deployed | undefined> {
    // A declared deployer can take over from a loose file or chart in any cluster. The reverse keeps nothing alive.
    const fits = ({ type, cluster }: Inventory): boolean =>
      (type === "declared") === (from.type === "declared")
        ? this.all.mayBeSameCluster(from.cluster, cluster)
        : type === "declared";
    const isDeployed = (other: Manifest, { pruning }: Inventory): boolean =>
      !isInstalledOnce(other) && !pruning.hookOf?.(other);
    const arrival = likeliestAmong(this.arrivalsOf(object))(
      { object, inventory: from },
      (each) => fits(each.inventory) && isDeployed(each.object, each.inventory),
    );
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
