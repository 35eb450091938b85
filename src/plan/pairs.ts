// Pairs each inventory at the base with the same one at the head.
import { groupBy } from "../collections.js";
import { identityOf, type Manifest } from "../units/unit.js";
import { type Cluster, keyOfCluster, sameClusterTest } from "./clusters.js";
import type { Inventory } from "./inventory.js";

/** One side is absent for an inventory that the change adds or removes. */
export interface Pair {
  readonly base?: Inventory;
  readonly head?: Inventory;
  /** Either side. Where both exist, it is the head's. */
  readonly latest: Inventory;
}

export interface PairedInventories {
  readonly pairs: readonly Pair[];
  readonly mayBeSameCluster: (a: Cluster, b: Cluster) => boolean;
  /** The inventories at the base that an object of `parent` declares. */
  readonly declaredBy: (object: Manifest, parent: Inventory) => readonly Inventory[];
}

export function pairInventories(base: readonly Inventory[], head: readonly Inventory[]): PairedInventories {
  const isDeclared = ({ type }: Inventory): boolean => type === "declared";
  const homesOf = (all: readonly Inventory[]): Set<string> =>
    new Set(all.filter(isDeclared).map(({ home }) => keyOfCluster(home)));
  const [baseHomes, headHomes] = [homesOf(base), homesOf(head)];
  // If a cluster's folder is renamed or split, its deployers are still the same.
  const lastingHomeOf = ({ home }: Inventory): string => {
    const key = keyOfCluster(home);
    return baseHomes.has(key) && headHomes.has(key) ? key : "";
  };
  const isSameWithin = (all: readonly Inventory[]): PairedInventories["mayBeSameCluster"] =>
    sameClusterTest(all.filter(isDeclared));
  const [atBase, atHead] = [isSameWithin(base), isSameWithin(head)];
  const mayBeSameCluster = (a: Cluster, b: Cluster): boolean => atBase(a, b) && atHead(a, b);

  const pairs: Pair[] = [];
  let [unpairedBase, unpairedHead] = [base, head];
  function pairBy(keyOf: (inventory: Inventory) => string, fits?: (a: Inventory, b: Inventory) => boolean): void {
    const candidates = groupBy(unpairedBase, (inventory) => `${inventory.id}\n${keyOf(inventory)}`);
    unpairedHead = unpairedHead.filter((own) => {
      const group: Inventory[] = candidates.get(`${own.id}\n${keyOf(own)}`) ?? [];
      const index = group.findIndex((other) => fits?.(other, own) ?? true);
      if (index >= 0) pairs.push({ base: group.splice(index, 1)[0], head: own, latest: own });
      return index < 0;
    });
    unpairedBase = [...candidates.values()].flat();
  }
  // One ApplicationSet can give the same name to Applications for several folders, so equal settings are paired first.
  pairBy(({ home, cluster, settings }) => [keyOfCluster(home), keyOfCluster(cluster), settings].join("\n"));
  pairBy(({ home, folder }) => `${keyOfCluster(home)}\n${folder}`);
  pairBy(
    ({ home }) => keyOfCluster(home),
    (a, b) => !a.isGuess && !b.isGuess,
  );
  pairBy((inventory) => `${lastingHomeOf(inventory)}\n${inventory.folder}`);
  pairBy(
    () => "",
    (a, b) => !a.isGuess && !b.isGuess && mayBeSameCluster(a.home, b.home),
  );
  const declared = groupBy(base.filter(isDeclared), ({ id, home }) => `${id}\n${keyOfCluster(home)}`);
  return {
    pairs: [
      ...pairs,
      ...unpairedBase.map((inventory) => ({ base: inventory, latest: inventory })),
      ...unpairedHead.map((inventory) => ({ head: inventory, latest: inventory })),
    ],
    mayBeSameCluster,
    declaredBy: (object, { cluster }) => declared.get(`${identityOf(object)}\n${keyOfCluster(cluster)}`) ?? [],
  };
}
