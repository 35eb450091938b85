// Which cluster a declaration deploys to. No manifest names its own cluster, so that is known by the folder from which
// the first deployer of a chain is applied, such as `clusters/production`.
import { posix } from "node:path";
import { flatMap, groupBy } from "../collections.js";
import type { DeclaredInventory } from "../deployers/deployer.js";
import { environmentOf } from "../source/environments.js";
import type { Manifest } from "../units/unit.js";

export interface Cluster {
  /** The folder that holds the first deployer. */
  readonly root: string;
  /** The set of values that made the first deployer, if a chart did. */
  readonly variant?: string;
  /** What a deployer calls the cluster, if it deploys to another than its own. */
  readonly destination?: string;
}

export function keyOfCluster({ root, variant, destination }: Cluster): string {
  return [root, variant, destination].join("\n");
}

export function nameOfCluster({ root, destination }: Cluster): string {
  return destination ?? root;
}

/** The cluster of an object that no deployer in the repository deploys. */
export function clusterAt({ unit, sourceRoot }: Pick<Manifest, "unit" | "sourceRoot">): Cluster {
  return { root: unit.type === "plain" ? posix.dirname(sourceRoot) : sourceRoot, variant: unit.variant };
}

export function withDestination(home: Cluster, destination: string | undefined): Cluster {
  return destination === undefined ? home : { ...home, destination };
}

/** Returns the clusters in which each declaration lives. One that many clusters share lives in all of them. */
export function homesAmong(all: readonly DeclaredInventory[]): (inventory: DeclaredInventory) => Cluster[] {
  const byJob = groupBy(all, ({ jobId }) => jobId);
  const known = new Map<string, Cluster[]>();

  function homesOf({ declaration }: DeclaredInventory): Cluster[] {
    const parents = byJob.get(declaration.unit.id);
    if (!parents) return [clusterAt(declaration)];
    const earlier = known.get(declaration.unit.id);
    if (earlier) return earlier;
    // A bootstrap deploys itself, which ends the chain at its own folder.
    known.set(declaration.unit.id, [{ root: declaration.sourceRoot }]);
    const homes = flatMap(parents, (parent) =>
      homesOf(parent).map((home) => withDestination(home, parent.destination)),
    );
    const distinct = [...groupBy(homes, keyOfCluster).values()].map(([first]) => first);
    known.set(declaration.unit.id, distinct);
    return distinct;
  }
  return homesOf;
}

/**
 * Returns a test of whether two clusters may be one. Deployers in different folders often share a cluster, so that is
 * assumed unless the folders name different environments, or declare a deployer of the same name.
 */
export function sameClusterTest(
  declared: readonly { id: string; home: Cluster }[],
): (a: Cluster, b: Cluster) => boolean {
  const rootOf = (cluster: Cluster): string => keyOfCluster({ ...cluster, destination: undefined });
  const ids = new Map(
    [...groupBy(declared, ({ home }) => rootOf(home))].map(([root, group]) => [
      root,
      new Set(group.map(({ id }) => id)),
    ]),
  );
  const environmentIn = ({ root, variant = "" }: Cluster): string | undefined => environmentOf(`${root} ${variant}`);
  return (a, b) => {
    if (a.destination !== b.destination) return false;
    if (rootOf(a) === rootOf(b)) return true;
    if (a.root === b.root) return false;
    const [environment, otherEnvironment] = [environmentIn(a), environmentIn(b)];
    if (environment && otherEnvironment && environment !== otherEnvironment) return false;
    const others = ids.get(rootOf(b));
    return ![...(ids.get(rootOf(a)) ?? [])].some((id) => others?.has(id));
  };
}
