/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, [Item, ...Item[]]> {
  const groups = new Map<Key, [Item, ...Item[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** Replaces `Array.flatMap`, which is ten times slower than a loop, in code that runs for every object and rule. */
export function flatMap<Item, Result>(items: readonly Item[], map: (item: Item) => readonly Result[]): Result[] {
  const results: Result[] = [];
  for (const item of items) for (const result of map(item)) results.push(result);
  return results;
}

/** Remembers one result for each argument. */
export function memoize<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  return remembering(new Map<Key, Value>(), compute);
}

/** Remembers one result for each object, for as long as the object lives. */
export function memoizeWeakly<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  return remembering(new WeakMap<Key, Value>(), compute);
}

function remembering<Key, Value>(
  results: Pick<Map<Key, Value>, "get" | "has"> & { set: (key: Key, value: Value) => unknown },
  compute: (key: Key) => Value,
): (key: Key) => Value {
  return (key) => {
    const known = results.get(key);
    if (known !== undefined || results.has(key)) return known as Value;
    const value = compute(key);
    results.set(key, value);
    return value;
  };
}

/**
 * Calls `build` on first use, and caches the result for as long as the owner lives. The function itself is the cache
 * key, so pass the same function each time.
 */
export type Once<Owner> = <Result>(build: (owner: Owner) => Result) => Result;

export function onceFor<Owner>(ownerOf: () => Owner): Once<Owner> {
  return memoize((build: (owner: Owner) => unknown) => build(ownerOf())) as Once<Owner>;
}

export function lazy<Value>(compute: () => Value): () => Value {
  let result: { value: Value } | undefined;
  return () => (result ??= { value: compute() }).value;
}

/** Orders by code unit, so that reports are the same in every locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
