// Guesses where files or folders have moved to, in time that is proportional to their number.
import { groupBy, memoize } from "../collections.js";
import { ancestorsOf } from "./folders.js";

/**
 * Pairs each vanished item, in order, with one that has arrived and is still free. It takes those under the deepest
 * shared folder, among them the least nested, and among those the one whose path ends most like the original's. When a
 * parent folder is renamed, the rest of the path stays.
 */
export function pairMoves<Item>(
  vanished: readonly Item[],
  arrived: readonly Item[],
  pathOf: (item: Item) => string,
): [from: Item, to: Item][] {
  if (vanished.length === 0 || arrived.length === 0) return [];
  const taken = new Set<Item>();
  const placesOf = (item: Item): string[] => [pathOf(item), ...ancestorsOf(pathOf(item)), ANYWHERE];
  const byPlace = groupBy(
    arrived.flatMap((item) => placesOf(item).map((place, depth) => ({ item, place, depth }))),
    ({ place }) => place,
  );

  /** For each depth below a folder, the items by each ending of their paths. The last in a list is the next to take. */
  const levelsIn = memoize((place: string) =>
    [...groupBy(byPlace.get(place)?.toReversed() ?? [], ({ depth }) => depth)]
      .sort(([a], [b]) => a - b)
      .map(([, entries]) =>
        groupBy(
          entries.flatMap(({ item }) => endingsOf(pathOf(item)).map((ending) => ({ item, ending }))),
          ({ ending }) => ending,
        ),
      ),
  );

  function take(original: Item): Item | undefined {
    const endings = endingsOf(pathOf(original));
    for (const place of placesOf(original))
      for (const level of levelsIn(place))
        for (const ending of endings)
          for (let next; (next = level.get(ending)?.pop());) {
            if (taken.has(next.item)) continue;
            taken.add(next.item);
            return next.item;
          }
    return undefined;
  }

  return vanished.flatMap((from): [Item, Item][] => {
    const to = take(from);
    return to === undefined ? [] : [[from, to]];
  });
}

/** Stands for a folder above all others, since a path may lie outside the repository. */
const ANYWHERE = "";

/** For "a/b/c", these are "a/b/c", "b/c", "c" and "". */
export function endingsOf(path: string): string[] {
  const steps = path.split("/");
  return [...steps.map((_, index) => steps.slice(index).join("/")), ""];
}
