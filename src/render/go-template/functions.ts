// The functions of Go's templates and of Sprig that manifests commonly use.
import { createHash } from "node:crypto";
import { dump } from "js-yaml";
import { compareText } from "../../collections.js";
import { LIMITS } from "../../limits.js";
import {
  childrenOf,
  isMapping,
  isSameValue,
  isTruthy,
  listAt,
  mappingAt,
  type Value,
  valueAt,
} from "../../manifest/value.js";
import { TemplateError } from "./parse.js";
import { hasUnknownKeys, isUnknown, unknownMemberOf } from "./unknown.js";

export type TemplateFunction = (...args: Value[]) => Value;

/** Go visits the keys of a map in order. */
export function entriesOf(value: Value): [string | number, Value][] {
  const entries = childrenOf(value);
  return isMapping(value) ? entries.sort(([a], [b]) => compareText(String(a), String(b))) : entries;
}

export function printed(value: Value): string {
  if (value === null) return "<nil>";
  if (Array.isArray(value)) return `[${value.map(printed).join(" ")}]`;
  if (!isMapping(value)) return String(value);
  const entries = entriesOf(value).map(([key, child]) => `${key}:${printed(child)}`);
  return `map[${entries.join(" ")}]`;
}

export function isTrue(value: Value): boolean {
  if (isUnknown(value)) throw new TemplateError(DEPENDS_ON_CLUSTER);
  return isTruthy(value);
}

export const DEPENDS_ON_CLUSTER = "it depends on a value that is not known here";

/** As sigs.k8s.io/yaml writes it, on which the numbers in `indent` depend. */
export function toYaml(value: Value): string {
  return dump(value, { sortKeys: true, noArrayIndent: true, noRefs: true, lineWidth: -1 });
}

const sorted = (value: Value): Value =>
  isMapping(value)
    ? Object.fromEntries(entriesOf(value).map(([key, child]) => [key, sorted(child)]))
    : Array.isArray(value)
      ? value.map(sorted)
      : value;

const integer = (value: Value): number => Math.trunc(Number(value)) || 0;
const present = (args: Value[]): string[] => args.filter((each) => each !== null).map(printed);
const isGiven = (value: Value): boolean => isUnknown(value) || isTrue(value);

/** Refuses a result that could not be held, before it is made. */
function withinLimit(size: number): number {
  if (size > LIMITS.documentBytes) throw new TemplateError("it prints more than the limit");
  return Math.max(0, size);
}

function joined(parts: readonly string[], separator: string): string {
  withinLimit(parts.length * separator.length);
  return parts.join(separator);
}

function indent(width: Value, text: Value): string {
  const lines = printed(text).split("\n");
  withinLimit(integer(width) * lines.length);
  return lines.map((line) => " ".repeat(withinLimit(integer(width))) + line).join("\n");
}

function member(owner: Value, key: Value): Value | undefined {
  if (isUnknown(key)) return key;
  const found = valueAt(owner, [typeof key === "number" ? key : printed(key)]);
  return found === undefined ? unknownMemberOf(owner, printed(key)) : found;
}

function printf(format: Value, ...args: Value[]): string {
  return printed(format).replace(/%(.?)/g, (_, verb: string) => {
    if (verb === "%") return verb;
    if (!/[svdq]/.test(verb)) throw new TemplateError("this format of `printf` is not evaluated");
    const text = printed(args.shift() ?? null);
    return verb === "q" ? JSON.stringify(text) : text;
  });
}

const onText =
  (change: (...texts: [string, string, string]) => Value): TemplateFunction =>
  (a = "", b = "", c = "") =>
    change(printed(a), printed(b), printed(c));

const hash = (name: string): TemplateFunction => onText((text) => createHash(name).update(text).digest("hex"));

const ordered =
  (fits: (order: number) => boolean): TemplateFunction =>
  (a, b) =>
    fits(typeof a === "string" ? compareText(a, printed(b)) : Number(a) - Number(b));

/** These only pass their arguments on, so they work on unknown values too. */
export const CARRIERS: Readonly<Record<string, TemplateFunction>> = {
  quote: (...args) =>
    present(args)
      .map((text) => JSON.stringify(text))
      .join(" "),
  squote: (...args) =>
    present(args)
      .map((text) => `'${text}'`)
      .join(" "),
  toString: printed,
  print: (...args) =>
    args
      .map(
        (each, at) =>
          (at > 0 && [each, args[at - 1]].every((one) => typeof one !== "string") ? " " : "") + printed(each),
      )
      .join(""),
  printf,
  cat: (...args) => present(args).join(" "),
  join: (separator, list) => joined(present(Array.isArray(list) ? list : [list]), printed(separator)),
  toJson: (value) => JSON.stringify(sorted(value)),
  toRawJson: (value) => JSON.stringify(sorted(value)),
  indent,
  nindent: (width, text) => `\n${indent(width, text)}`,
  trim: onText((text) => text.trim()),
  default: (fallback, value = null) => (isGiven(value) ? value : fallback),
  coalesce: (...args) => args.find(isGiven) ?? null,
  ternary: (yes, no, condition) => (isTrue(condition) ? yes : no),
  not: (value) => !isTrue(value),
  empty: (value) => !isTrue(value),
  list: (...args) => args,
  append: (list, item) => [...listAt(list), item],
  dict: (...args) =>
    Object.fromEntries(args.flatMap((key, at) => (at % 2 ? [] : [[printed(key), args[at + 1] ?? ""]]))),
  get: (owner, key) => member(owner, key) ?? "",
  index: (owner, ...keys) => keys.reduce((inner, key) => member(inner, key) ?? null, owner),
  dig: (...args) =>
    args.slice(0, -2).reduce((inner, key) => member(inner, key) ?? null, args.at(-1) ?? null) ?? args.at(-2) ?? null,
  hasKey(owner, key) {
    const isThere = Object.hasOwn(mappingAt(owner), printed(key));
    if (!isThere && (hasUnknownKeys(owner) || [owner, key].some(isUnknown)))
      throw new TemplateError(DEPENDS_ON_CLUSTER);
    return isThere;
  },
};

/** If an argument of one of these has an unknown part, its whole result is unknown. */
export const FUNCTIONS: Readonly<Record<string, TemplateFunction>> = {
  eq: (first, ...others) => others.some((other) => isSameValue(first, other)),
  ne: (a, b) => !isSameValue(a, b),
  lt: ordered((order) => order < 0),
  le: ordered((order) => order <= 0),
  gt: ordered((order) => order > 0),
  ge: ordered((order) => order >= 0),
  len: (value) => (typeof value === "string" ? Buffer.byteLength(value) : childrenOf(value).length),
  int: integer,
  int64: integer,
  atoi: integer,
  float64: (value) => Number(value) || 0,
  add: (...args) => args.reduce<number>((sum, each) => sum + integer(each), 0),
  add1: (value) => integer(value) + 1,
  sub: (a, b) => integer(a) - integer(b),
  mul: (...args) => args.reduce<number>((product, each) => product * integer(each), 1),
  div: (a, b) => integer(integer(a) / integer(b)),
  max: (...args) => Math.max(...args.map(integer)),
  min: (...args) => Math.min(...args.map(integer)),
  until: (count) => Array.from({ length: withinLimit(integer(count)) }, (_, index) => index),
  lower: onText((text) => text.toLowerCase()),
  upper: onText((text) => text.toUpperCase()),
  title: onText((text) => text.replace(/\b\w/g, (initial) => initial.toUpperCase())),
  trimPrefix: onText((prefix, text) => (text.startsWith(prefix) ? text.slice(prefix.length) : text)),
  trimSuffix: onText((suffix, text) => (suffix && text.endsWith(suffix) ? text.slice(0, -suffix.length) : text)),
  trunc: (size, text) =>
    integer(size) < 0 ? printed(text).slice(integer(size)) : printed(text).slice(0, integer(size)),
  substr: (start, end, text) =>
    printed(text).slice(Math.max(0, integer(start)), integer(end) < 0 ? undefined : integer(end)),
  replace: onText((old, replacement, text) => joined(text.split(old), replacement)),
  contains: onText((part, text) => text.includes(part)),
  hasPrefix: onText((prefix, text) => text.startsWith(prefix)),
  hasSuffix: onText((suffix, text) => text.endsWith(suffix)),
  splitList: onText((separator, text) => text.split(separator)),
  b64enc: onText((text) => Buffer.from(text).toString("base64")),
  b64dec: onText((text) => Buffer.from(text, "base64").toString()),
  sha1sum: hash("sha1"),
  sha256sum: hash("sha256"),
  has: (item, list) => listAt(list).some((each) => isSameValue(each, item)),
  first: (list) => listAt(list)[0] ?? null,
  last: (list) => listAt(list).at(-1) ?? null,
  concat: (...lists) => lists.flatMap((list) => listAt(list)),
  keys: (map) => entriesOf(map).map(([key]) => key),
  sortAlpha: (list) => listAt(list).map(printed).sort(compareText),
};
