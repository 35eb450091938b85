// The functions and operators of Kubernetes' CEL that ssa-lint has. Each returns `undefined` for arguments that it does not
// cover, and the expression is then skipped.
import { isIP } from "node:net";
import { FORMATS } from "../formats.js";
import { quantityOf } from "../normalize.js";
import type { Budget } from "./budget.js";
import {
  CelMap,
  CelType,
  type CelValue,
  combine,
  contains,
  Duration,
  durationOf,
  equals,
  isNumeric,
  List,
  Optional,
  Quantity,
  Timestamp,
  timestampOf,
  Url,
} from "./cel-values.js";

/** A method's receiver is its first argument. No argument is itself unknown or an error, but its content may be. */
type CelFunction = (args: readonly CelValue[], budget: Budget) => CelValue | undefined;

const isText = (value: CelValue | undefined): value is string => typeof value === "string";

/** CEL counts code points and compares bytes. In ASCII, JavaScript's own methods give the same answers. */
const isAscii = (value: CelValue | undefined): value is string => isText(value) && !/[^\p{ASCII}]/u.test(value);

function ofTexts(
  count: number,
  run: (text: string, second: string, third: string) => CelValue | undefined,
): CelFunction {
  return (args) =>
    args.length === count && args.every(isText) ? run(args[0] ?? "", args[1] ?? "", args[2] ?? "") : undefined;
}

function ordering(holds: (a: number | bigint | string, b: number | bigint | string) => boolean): CelFunction {
  return ([a, b]) => {
    if (a instanceof Duration && b instanceof Duration) return holds(a.nanoseconds, b.nanoseconds);
    if (a instanceof Timestamp && b instanceof Timestamp) return holds(a.milliseconds, b.milliseconds);
    return (isNumeric(a) && isNumeric(b)) || (isAscii(a) && isAscii(b)) ? holds(a, b) : undefined;
  };
}

/** Division by zero and overflow are errors on the server, and are left to it. */
function arithmetic(
  ofInts: (a: bigint, b: bigint) => bigint | undefined,
  ofDoubles?: (a: number, b: number) => number,
): CelFunction {
  return ([a, b]) => {
    if (typeof a === "number" && typeof b === "number") return ofDoubles?.(a, b);
    const result = typeof a === "bigint" && typeof b === "bigint" ? ofInts(a, b) : undefined;
    return result !== undefined && BigInt.asIntN(64, result) === result ? result : undefined;
  };
}

const sum = arithmetic(
  (a, b) => a + b,
  (a, b) => a + b,
);

function inUnits(nanoseconds: number): CelFunction {
  return ([of]) => (of instanceof Duration ? BigInt(Math.trunc(of.nanoseconds / nanoseconds)) : undefined);
}

/** The server rounds a finer quantity up, and has more digits for a larger one than a JavaScript number has. */
function exactQuantityOf(text: string): Quantity | undefined {
  const amount = FORMATS.quantity.fits(text) ? quantityOf(text) : undefined;
  const isExact = amount === 0 || (amount !== undefined && Math.abs(amount) >= 1e-9 && Math.abs(amount) < 1e15);
  return isExact ? new Quantity(amount) : undefined;
}

function ofQuantities(run: (a: number, b: number) => CelValue): CelFunction {
  return ([a, b]) => (a instanceof Quantity && b instanceof Quantity ? run(a.amount, b.amount) : undefined);
}

/** Go's parser surely takes a URL of this form. */
const PLAIN_URL = /^[a-z]+:\/\/[\w.-]+(?::\d+)?(?:\/[\w./~-]*)?$/;

const TYPE_NAMES: Record<string, string | undefined> = {
  bigint: "int",
  number: "double",
  boolean: "bool",
  string: "string",
};

export const TYPES = new Map(Object.values(TYPE_NAMES).map((name = "") => [name, new CelType(name)]));

const TABLE: Record<string, CelFunction> = {
  "==": ([a = null, b = null], budget) => equals(a, b, budget),
  "!=": ([a = null, b = null], budget) => {
    const result = equals(a, b, budget);
    return typeof result === "boolean" ? !result : result;
  },
  "<": ordering((a, b) => a < b),
  "<=": ordering((a, b) => a <= b),
  ">": ordering((a, b) => a > b),
  ">=": ordering((a, b) => a >= b),
  "!_": ([a]) => (typeof a === "boolean" ? !a : undefined),
  "-_": ([a]) => (isNumeric(a) ? -a : undefined),
  "+": ([a = null, b = null], budget) => {
    if (isText(a) && isText(b)) return a + b;
    if (!(a instanceof List && b instanceof List)) return sum([a, b], budget);
    // Sets and keyed lists are merged instead.
    return a.isUnordered ? undefined : new List([...a.items, ...b.items]);
  },
  "-": arithmetic(
    (a, b) => a - b,
    (a, b) => a - b,
  ),
  "*": arithmetic(
    (a, b) => a * b,
    (a, b) => a * b,
  ),
  "/": arithmetic(
    (a, b) => (b === 0n ? undefined : a / b),
    (a, b) => a / b,
  ),
  "%": arithmetic((a, b) => (b === 0n ? undefined : a % b)),
  in: ([item = null, all], budget) => {
    if (all instanceof List) return contains(all, item, budget);
    return all instanceof CelMap && !all.isObject && isText(item) ? all.entries.has(item) : undefined;
  },

  size: ([of]) => {
    if (of instanceof CelMap) return of.isObject ? undefined : BigInt(of.entries.size);
    return of instanceof List ? BigInt(of.items.length) : isText(of) ? BigInt(Array.from(of).length) : undefined;
  },
  type: ([of]) => TYPES.get(TYPE_NAMES[typeof of] ?? ""),
  dyn: ([of]) => of,
  int: ([of]) => {
    if (typeof of === "number") return Math.abs(of) < 2 ** 53 ? BigInt(Math.trunc(of)) : undefined;
    return typeof of === "bigint" || (isText(of) && /^-?\d{1,18}$/.test(of)) ? BigInt(of) : undefined;
  },
  double: ([of]) => (isNumeric(of) || (isText(of) && /^-?\d{1,18}(?:\.\d+)?$/.test(of)) ? Number(of) : undefined),
  string: ([of]) => (isText(of) || typeof of === "bigint" || typeof of === "boolean" ? String(of) : undefined),
  duration: ([of]) => (isText(of) ? durationOf(of) : of instanceof Duration ? of : undefined),
  getHours: inUnits(3600e9),
  getMinutes: inUnits(60e9),
  getSeconds: inUnits(1e9),
  timestamp: ([of]) => (isText(of) ? timestampOf(of) : of instanceof Timestamp ? of : undefined),

  quantity: ofTexts(1, exactQuantityOf),
  isQuantity: ofTexts(1, (text) => (exactQuantityOf(text) ? true : FORMATS.quantity.fits(text) ? undefined : false)),
  compareTo: ofQuantities((a, b) => BigInt(Math.sign(a - b))),
  isGreaterThan: ofQuantities((a, b) => a > b),
  isLessThan: ofQuantities((a, b) => a < b),
  sign: ([of]) => (of instanceof Quantity ? BigInt(Math.sign(of.amount)) : undefined),
  asApproximateFloat: ([of]) => (of instanceof Quantity ? of.amount : undefined),

  contains: ofTexts(2, (text, part) => text.includes(part)),
  startsWith: ofTexts(2, (text, part) => text.startsWith(part)),
  endsWith: ofTexts(2, (text, part) => text.endsWith(part)),
  matches: ([text, pattern], budget) => (isText(text) && isText(pattern) ? budget.matches(pattern, text) : undefined),
  lowerAscii: ofTexts(1, (text) => text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase())),
  upperAscii: ofTexts(1, (text) => text.replace(/[a-z]+/g, (letters) => letters.toUpperCase())),
  trim: ofTexts(1, (text) => (isAscii(text) ? text.trim() : undefined)),
  split: ofTexts(2, (text, separator) => new List(separator === "" ? Array.from(text) : text.split(separator))),
  indexOf: ofTexts(2, (text, part) => (isAscii(text) && text && part ? BigInt(text.indexOf(part)) : undefined)),
  substring: ([text, start, end = isText(text) ? BigInt(text.length) : null]) => {
    if (!isAscii(text) || typeof start !== "bigint" || typeof end !== "bigint") return undefined;
    return start >= 0 && start <= end && end <= text.length ? text.slice(Number(start), Number(end)) : undefined;
  },
  // Kubernetes refuses an address with a zone, and an IPv4 address that is written as IPv6.
  isIP: ofTexts(1, (text) => (isIP(text) !== 0 && /%|ffff:/i.test(text) ? undefined : isIP(text) !== 0)),
  isURL: ofTexts(1, (text) => PLAIN_URL.test(text) || undefined),
  url: ofTexts(1, (text) => (PLAIN_URL.test(text) ? new Url(text.slice(0, text.indexOf(":"))) : undefined)),
  getScheme: ([of]) => (of instanceof Url ? of.scheme : undefined),
  "sets.contains": ([all, some], budget) =>
    all instanceof List && some instanceof List
      ? combine(false, some.items, (item) => contains(all, item, budget))
      : undefined,
  "sets.intersects": ([all, some], budget) =>
    all instanceof List && some instanceof List
      ? combine(true, some.items, (item) => contains(all, item, budget))
      : undefined,

  "optional.of": ([value]) => new Optional(value),
  "optional.none": () => new Optional(),
  hasValue: ([of]) => (of instanceof Optional ? of.value !== undefined : undefined),
  value: ([of]) => (of instanceof Optional ? of.value : undefined),
  orValue: ([of, fallback]) => (of instanceof Optional ? (of.value === undefined ? fallback : of.value) : undefined),
};

export const FUNCTIONS: ReadonlyMap<string, CelFunction> = new Map(Object.entries(TABLE));
