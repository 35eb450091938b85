// Finds a smallest part of a list that still passes a test, with the QuickXplain algorithm (Junker, 2004).

/** `items` must pass. For `k` needed items among `n`, this takes about `2k log(n/k)` tests. */
export async function shrink<Item>(
  items: readonly Item[],
  passes: (part: readonly Item[]) => Promise<boolean>,
): Promise<Item[]> {
  async function neededOf(candidates: readonly Item[], kept: readonly Item[], hasGrown: boolean): Promise<Item[]> {
    if (hasGrown && (await passes(kept))) return [];
    if (candidates.length <= 1) return [...candidates];
    const middle = candidates.length >> 1;
    const [first, second] = [candidates.slice(0, middle), candidates.slice(middle)];
    const ofSecond = await neededOf(second, [...kept, ...first], true);
    const ofFirst = await neededOf(first, [...kept, ...ofSecond], ofSecond.length > 0);
    return [...ofFirst, ...ofSecond];
  }
  return neededOf(items, [], false);
}
