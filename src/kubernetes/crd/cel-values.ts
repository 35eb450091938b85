// The values of Kubernetes' CEL, with one more for a result that cannot be known here.
import { memoizeWeakly } from "../../collections.js";
import { isMapping, type Mapping } from "../../manifest/value.js";
import type { Budget } from "./budget.js";
import { type Field, isUnordered } from "./field.js";

/** `lacking` names the function or the syntax that ssa-lint lacks. Without it, the cause is a value that is not known. */
export class Unknown {
  constructor(readonly lacking?: string) {}
}

/** The expression reads a field that is not set. The server refuses the object then, as it does for `false`. */
export class MissingKey {
  constructor(readonly key: string) {}
}

export class Optional {
  constructor(readonly value?: CelValue) {}
}

export class Duration {
  constructor(readonly nanoseconds: number) {}
}

export class Timestamp {
  constructor(readonly milliseconds: number) {}
}

export class Quantity {
  constructor(readonly amount: number) {}
}

export class Url {
  constructor(readonly scheme: string) {}
}

export class CelType {
  constructor(readonly name: string) {}
}

export class List {
  constructor(
    readonly items: readonly CelValue[],
    readonly isUnordered = false,
  ) {}
}

export class CelMap {
  constructor(
    readonly entries: ReadonlyMap<CelValue, CelValue>,
    /** Its keys are a schema's properties, which an expression writes with escapes. */
    readonly isObject = false,
  ) {}
}

export type CelValue =
  | null
  | boolean
  | bigint
  | number
  | string
  | List
  | CelMap
  | Optional
  | Duration
  | Timestamp
  | Quantity
  | Url
  | CelType
  | Unknown
  | MissingKey;

export const UNKNOWN = new Unknown();
/** A field that may not be set at all. */
export const MAYBE_UNSET = new Unknown();

export function isOpen(value: CelValue | undefined): value is Unknown | MissingKey {
  return value instanceof Unknown || value instanceof MissingKey;
}

export const celValueOf: (field: Field) => CelValue = memoizeWeakly(({ value, schema, children, unknown }: Field) => {
  if (unknown) return unknown === "presence" ? MAYBE_UNSET : UNKNOWN;
  if (Array.isArray(value)) return new List(Array.from(children.values(), celValueOf), isUnordered(schema));
  if (!isMapping(value)) return scalarOf(value, schema);
  const isObject = schema.properties !== undefined;
  // An object's field that is null counts as not set.
  const set = [...children].filter(([, child]) => !isObject || child.value !== null || child.unknown);
  return new CelMap(new Map(set.map(([key, child]) => [key, celValueOf(child)])), isObject);
});

function scalarOf(value: null | boolean | number | string, { type, format }: Mapping): CelValue {
  if (typeof value === "number") {
    if (type === "number" || !Number.isInteger(value)) return value;
    return Number.isSafeInteger(value) ? BigInt(value) : UNKNOWN;
  }
  if (typeof value !== "string") return value;
  if (format === "duration") return durationOf(value);
  if (format === "date-time") return timestampOf(value) ?? UNKNOWN;
  if (format === "date") return timestampOf(`${value}T00:00:00Z`) ?? UNKNOWN;
  return format === "byte" ? new Unknown("bytes") : value;
}

/** Reads a time such as `2030-01-31T12:00:00Z`, if it is no finer than a millisecond. */
export function timestampOf(text: string): Timestamp | undefined {
  const isPlain = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,3})?(?:Z|[+-]\d\d:\d\d)$/.test(text);
  const milliseconds = isPlain ? Date.parse(text) : NaN;
  return Number.isNaN(milliseconds) ? undefined : new Timestamp(milliseconds);
}

const NANOSECONDS = { ns: 1, us: 1e3, ms: 1e6, s: 1e9, m: 60e9, h: 3600e9 };

/** Reads a duration such as `1h30m`. */
export function durationOf(text: string): CelValue {
  if (text.length > 64 || !/^(?:0|-?(?:\d+(?:\.\d+)?(?:[num]s|[smh]))+)$/.test(text)) return UNKNOWN;
  const parts = Array.from(text.matchAll(/([\d.]+)([a-z]+)/g), ([, amount, unit]) =>
    Math.round(Number(amount) * NANOSECONDS[unit as keyof typeof NANOSECONDS]),
  );
  return new Duration((text.startsWith("-") ? -1 : 1) * parts.reduce((sum, part) => sum + part, 0));
}

/**
 * CEL's `||` if `decisive` is true, and its `&&` if not. One decisive operand settles the result, whatever the others
 * are. An unknown one might have been decisive, so it outranks an error.
 */
export function combine<Item>(decisive: boolean, items: Iterable<Item>, test: (item: Item) => CelValue): CelValue {
  let result: CelValue = !decisive;
  for (const item of items) {
    const value = test(item);
    if (value === decisive) return decisive;
    if (value !== !decisive && !(result instanceof Unknown)) result = isOpen(value) ? value : UNKNOWN;
  }
  return result;
}

export function isNumeric(value: CelValue | undefined): value is number | bigint {
  return typeof value === "number" || typeof value === "bigint";
}

export function equals(a: CelValue, b: CelValue, budget: Budget): CelValue {
  budget.spend();
  if (typeof a === "string") budget.spendOnText(a.length);
  if (isOpen(a) || isOpen(b)) return isOpen(a) ? a : b;
  if (isNumeric(a) && isNumeric(b)) return a <= b && a >= b;
  if (a instanceof List && b instanceof List) {
    if (a.items.length !== b.items.length) return false;
    const inOrder = combine(false, a.items.keys(), (at) => equals(a.items[at] ?? null, b.items[at] ?? null, budget));
    // The list on the left decides whether order counts.
    return inOrder === true || !a.isUnordered ? inOrder : combine(false, b.items, (item) => contains(a, item, budget));
  }
  if (a instanceof CelMap && b instanceof CelMap)
    return combine(false, new Set([...a.entries.keys(), ...b.entries.keys()]), (key) => {
      const [left, right] = [a.entries.get(key), b.entries.get(key)];
      return left !== undefined && right !== undefined && equals(left, right, budget);
    });
  if (a instanceof Optional && b instanceof Optional)
    return a.value === undefined || b.value === undefined ? a.value === b.value : equals(a.value, b.value, budget);
  if (a instanceof Duration && b instanceof Duration) return a.nanoseconds === b.nanoseconds;
  if (a instanceof Timestamp && b instanceof Timestamp) return a.milliseconds === b.milliseconds;
  if (a instanceof Quantity && b instanceof Quantity) return a.amount === b.amount;
  if (a instanceof CelType && b instanceof CelType) return a.name === b.name;
  return a instanceof Url ? new Unknown("a comparison of URLs") : a === b;
}

export function contains({ items }: List, wanted: CelValue, budget: Budget): CelValue {
  return combine(true, items, (item) => equals(wanted, item, budget));
}
