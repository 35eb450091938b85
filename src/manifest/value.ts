// Types for parsed YAML and JSON, and helpers that read values or copy them with a change.

export type Value = null | boolean | number | string | Value[] | Mapping;

export interface Mapping {
  [key: string]: Value;
}

/** Map keys and list positions, from an object's root. */
export type Path = readonly (string | number)[];

export function isMapping(value: unknown): value is Mapping {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Returns `undefined` for an absent field. The API server treats that differently from `null`. */
export function valueAt(root: Value | undefined, path: Path): Value | undefined {
  let value = root;
  for (const step of path) {
    if (typeof step === "number") value = Array.isArray(value) ? value[step] : undefined;
    else value = isMapping(value) && Object.hasOwn(value, step) ? value[step] : undefined;
  }
  return value;
}

export function textAt(root: Value | undefined, ...path: Path): string | undefined {
  const value = valueAt(root, path);
  return typeof value === "string" ? value : undefined;
}

export function listAt(root: Value | undefined, ...path: Path): Value[] {
  const value = valueAt(root, path);
  return Array.isArray(value) ? value : [];
}

export function mappingAt(root: Value | undefined, ...path: Path): Mapping {
  const value = valueAt(root, path);
  return isMapping(value) ? value : {};
}

export function childrenOf(value: Value | undefined): [string | number, Value][] {
  if (Array.isArray(value)) return [...value.entries()];
  return isMapping(value) ? Object.entries(value) : [];
}

/** As Go and its templates see it: `null`, `false`, 0, and an empty string, list or map are not. */
export function isTruthy(value: Value | undefined): boolean {
  return typeof value === "object" ? childrenOf(value).length > 0 : Boolean(value);
}

/** Every string in a value, at any depth. */
export function stringsIn(value: Value | undefined): string[] {
  return typeof value === "string" ? [value] : childrenOf(value).flatMap(([, child]) => stringsIn(child));
}

/** Returns a copy without the field. Unchanged parts are shared with the original. */
export function without(root: Value, [step, ...rest]: Path): Value {
  const kept = childrenOf(root).flatMap(([key, child]): [string | number, Value][] => {
    if (key !== step) return [[key, child]];
    return rest.length === 0 ? [] : [[key, without(child, rest)]];
  });
  if (Array.isArray(root)) return kept.map(([, child]) => child);
  return isMapping(root) ? Object.fromEntries(kept) : root;
}

/** Returns the path of the first difference, or `undefined` if the values are equal. */
export function firstDifference(before: Value | undefined, after: Value | undefined): Path | undefined {
  if (Object.is(before, after)) return undefined;
  const areAlike = (isMapping(before) && isMapping(after)) || (Array.isArray(before) && Array.isArray(after));
  if (!areAlike) return [];
  for (const [key, child] of childrenOf(after)) {
    const difference = firstDifference(valueAt(before, [key]), child);
    if (difference) return [key, ...difference];
  }
  const dropped = childrenOf(before).find(([key]) => valueAt(after, [key]) === undefined);
  return dropped && [dropped[0]];
}

export function isSameValue(a: Value | undefined, b: Value | undefined): boolean {
  if (typeof a !== "object" || typeof b !== "object" || !a || !b || a === b) return Object.is(a, b);
  const [left, right, keys] = [a as Mapping, b as Mapping, Object.keys(a)];
  return (
    Array.isArray(a) === Array.isArray(b) &&
    keys.length === Object.keys(b).length &&
    keys.every((key) => Object.hasOwn(b, key) && isSameValue(left[key], right[key]))
  );
}

/**
 * Returns a copy with the field set, creating missing maps on the way. Unchanged parts are shared with the original.
 */
export function withValue(root: Value | undefined, [step, ...rest]: Path, value: Value): Value {
  if (step === undefined) return value;
  const child = withValue(valueAt(root, [step]), rest, value);
  return typeof step === "number"
    ? listAt(root).map((item, index) => (index === step ? child : item))
    : { ...mappingAt(root), [step]: child };
}

export function isSamePath(a: Path, b: Path): boolean {
  return a.length === b.length && startsWith(a, b);
}

export function startsWith(path: Path, prefix: Path): boolean {
  return prefix.every((step, index) => step === path[index]);
}

/** Changes every string in a value. Unchanged parts are shared with the original. */
export function mapText(value: Value, change: (text: string) => string): Value {
  if (typeof value !== "object" || value === null) return typeof value === "string" ? change(value) : value;
  let copy: Mapping | undefined;
  for (const key of Object.keys(value)) {
    const child = (value as Mapping)[key] ?? null;
    const changed = mapText(child, change);
    if (changed !== child) (copy ??= (Array.isArray(value) ? [...value] : { ...value }) as Mapping)[key] = changed;
  }
  return copy ?? value;
}
