// Field paths as the API server writes them. List items are identified by key, as in `.containers[name="web"]`, so a
// path stays valid when the list is reordered.
import { childrenOf, isMapping, isSameValue, type Mapping, type Path, type Value, valueAt } from "../manifest/value.js";
import type { Schema } from "./schema.js";

export type Step = string | number | { readonly key: Mapping } | { readonly member: Value };

export type FieldPath = readonly Step[];

export function formatPath(field: FieldPath): string {
  return field
    .map((step) => {
      if (typeof step !== "object") return typeof step === "number" ? `[${step}]` : `.${step}`;
      if ("member" in step) return `[=${JSON.stringify(step.member)}]`;
      return `[${Object.entries(step.key)
        .map(([name, value]) => `${name}=${JSON.stringify(value)}`)
        .join(",")}]`;
    })
    .join("");
}

export function stepTo(item: Value, index: number, list: Schema | undefined): Step {
  const key = list?.keyOf(item);
  return key ? { key } : list?.isSet ? { member: item } : index;
}

export function fieldAt(root: Value, path: Path, rootSchema: Schema | undefined): FieldPath {
  let schema = rootSchema;
  return path.map((position, depth) => {
    const step =
      typeof position === "string"
        ? position
        : stepTo(valueAt(root, path.slice(0, depth + 1)) ?? null, position, schema);
    schema = schema?.child(position);
    return step;
  });
}

/**
 * An item that omits a key field, such as a port's `protocol`, matches because the server defaults it. An exact match
 * wins.
 */
function indexOfKey(list: readonly Value[], key: Mapping): number {
  const matches =
    (isLenient: boolean) =>
    (item: Value): boolean =>
      isMapping(item) &&
      Object.keys(key).some((name) => item[name] != null) &&
      Object.entries(key).every(([name, value]) => (isLenient && item[name] == null) || isSameValue(item[name], value));
  const exact = list.findLastIndex(matches(false));
  return exact >= 0 ? exact : list.findLastIndex(matches(true));
}

function positionOf(parent: Value | undefined, step: Step): string | number {
  if (typeof step !== "object") return step;
  const list = Array.isArray(parent) ? parent : [];
  return "key" in step ? indexOfKey(list, step.key) : list.findLastIndex((item) => isSameValue(item, step.member));
}

/** Converts a field path to list positions in this object. A missing list item gets the position -1. */
export function pathOf(root: Value, field: FieldPath): Path {
  let value: Value | undefined = root;
  return field.map((step) => {
    const position = positionOf(value, step);
    value = valueAt(value, [position]);
    return position;
  });
}

/**
 * Like `pathOf`, and also returns the value. If the schema knows a list's keys, an omitted key field matches only its
 * default.
 */
export function valueOfField(
  root: Value | undefined,
  field: FieldPath,
  rootSchema: Schema | undefined,
): { value: Value | undefined; path: Path; schema: Schema | undefined } {
  let [value, schema] = [root, rootSchema];
  const path = field.map((step) => {
    const list = schema;
    const isKnown = typeof step === "object" && "key" in step && list?.keys !== undefined && Array.isArray(value);
    const position = isKnown
      ? (value as Value[]).findLastIndex((item) => isSameValue(list.keyOf(item), step.key))
      : positionOf(value, step);
    [value, schema] = [valueAt(value, [position]), schema?.child(position)];
    return position;
  });
  return { value, path, schema };
}

const LITERAL = String.raw`"(?:[^"\\]|\\.)*"|[^,\]"]*`;
const PAIR = String.raw`[\w-]*=(?:${LITERAL})`;
const BRACKETS = new RegExp(String.raw`^\[(${PAIR}(?:,${PAIR})*|\d+)\]`);
const ASSIGNMENT = new RegExp(String.raw`([\w-]*)=(${LITERAL})`, "g");

function readStep(text: string): { step: Step; length: number } | undefined {
  const [whole, inside] = BRACKETS.exec(text) ?? [];
  if (!whole || !inside) return undefined;
  const entries = Array.from(
    inside.matchAll(ASSIGNMENT),
    ([, name = "", literal = ""]) => [name, readLiteral(literal)] as const,
  );
  const step = !entries[0]
    ? Number(inside)
    : entries[0][0] === ""
      ? { member: entries[0][1] }
      : { key: Object.fromEntries(entries) };
  return { step, length: whole.length };
}

function readLiteral(literal: string): Value {
  try {
    return JSON.parse(literal) as Value;
  } catch {
    return literal;
  }
}

/**
 * Finds the field that a server's message names, as far as it exists in the object. Keys may contain dots, so the text
 * can be split only by comparing it with the object. Validation messages write `spec.ports[0]` and `data[key]`.
 */
export function locateField(root: Value, text: string): { path: Path; isWhole: boolean } {
  const descend = (value: Value | undefined, rest: string): { path: Path; isWhole: boolean } => {
    if (rest === "") return { path: [], isWhole: true };
    const bracketed = Array.isArray(value) ? readStep(rest) : undefined;
    const options: [string | number, number][] = bracketed
      ? [[positionOf(value, bracketed.step), bracketed.length]]
      : childrenOf(value).flatMap(([key]) =>
          [`.${key}`, `[${key}]`].flatMap((prefix): [string | number, number][] =>
            rest.startsWith(prefix) && /^(?:[.[]|$)/.test(rest.slice(prefix.length)) ? [[key, prefix.length]] : [],
          ),
        );
    const found = options.flatMap(([position, length]) => {
      const child = valueAt(value, [position]);
      const below = child === undefined ? undefined : descend(child, rest.slice(length));
      return below ? [{ path: [position, ...below.path], isWhole: below.isWhole }] : [];
    });
    return found.find(({ isWhole }) => isWhole) ?? found[0] ?? { path: [], isWhole: false };
  };
  return descend(root, /^[.[]|^$/.test(text) ? text : `.${text}`);
}
