import { API_SERVICE, isCustomKind } from "../kubernetes/kinds.js";
import type { Schema } from "../kubernetes/schema.js";
import { isMapping, isSameValue, listAt, mappingAt, type Value, valueAt } from "../manifest/value.js";

/** kubectl and Helm have the merge keys of built-in kinds compiled in. They have none for an APIService. */
export function supportsStrategicMerge(groupKind: string): boolean {
  return !isCustomKind(groupKind) && groupKind !== API_SERVICE;
}

/**
 * What a client-side apply makes of a live value: it sets what `next` has, deletes what only `previous` had, and keeps
 * the rest. Without a shape, lists are replaced whole, as kubectl does for custom resources.
 */
export function mergeThreeWay(
  live: Value | undefined,
  previous: Value | undefined,
  next: Value,
  shape: Schema | undefined,
  retainsKeys = false,
): Value {
  if (Array.isArray(next))
    return shape && !shape.isAtomic ? mergeList(listAt(live), listAt(previous), next, shape) : next;
  if (!isMapping(next)) return next;
  // In a union such as a Deployment's strategy, choosing one member clears the others.
  const clearsOthers = retainsKeys && Object.values(next).some((value) => value !== null);
  const kept = Object.entries(isMapping(live) && !clearsOthers ? live : {}).filter(
    ([key]) => !Object.hasOwn(next, key) && valueAt(previous, [key]) === undefined,
  );
  const set = Object.entries(next).flatMap(([key, value]): [string, Value][] => {
    const child = shape?.child(key);
    return value === null
      ? []
      : [[key, mergeThreeWay(valueAt(live, [key]), valueAt(previous, [key]), value, child, child?.has("retainKeys"))]];
  });
  return Object.fromEntries([...kept, ...set]);
}

function mergeList(live: Value[], previous: Value[], next: Value[], shape: Schema): Value[] {
  const idOf = (item: Value): Value => shape.keyOf(item) ?? item;
  const twinIn = (list: Value[], item: Value): Value | undefined =>
    list.find((other) => isSameValue(idOf(other), idOf(item)));
  return [
    ...next.map((item) =>
      mergeThreeWay(twinIn(live, item), twinIn(previous, item), item, shape.child(0), shape.has("retainKeys")),
    ),
    ...live.filter((item) => twinIn(next, item) === undefined && twinIn(previous, item) === undefined),
  ];
}

/** How Helm 3 patches a kind that it does not know: it sends only what changed between the two releases. */
export function mergeTwoWay(live: Value | undefined, previous: Value | undefined, next: Value): Value {
  if (!isMapping(next)) return next;
  const merged = new Map(Object.entries(mappingAt(live)));
  for (const key of Object.keys({ ...mappingAt(previous), ...next })) {
    const [before, after] = [valueAt(previous, [key]), valueAt(next, [key])];
    if (isSameValue(before, after)) continue;
    if (after == null) merged.delete(key);
    else merged.set(key, mergeTwoWay(merged.get(key), before, after));
  }
  return Object.fromEntries(merged);
}
