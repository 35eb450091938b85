// Makes one random edit to an object, of the sort that a person makes by mistake. It knows neither schemas nor rules.
import { groupBy } from "../../src/collections.js";
import { formatPath } from "../../src/kubernetes/field-path.js";
import {
  childrenOf,
  isMapping,
  isSameValue,
  type Mapping,
  mappingAt,
  type Path,
  type Value,
  valueAt,
  without,
  withValue,
} from "../../src/manifest/value.js";

export interface Mutant {
  readonly body: Mapping;
  /** What was done, and to which field. */
  readonly edit: string;
}

interface Field {
  readonly path: Path;
  readonly value: Value;
}

type Pick = <T>(choices: readonly T[]) => T | undefined;

interface Tools {
  readonly pick: Pick;
  /** The value of a field of the same name, from any object. */
  readonly borrow: () => Value | undefined;
}

/** Each returns the field's new value, or `undefined` if it does not apply to such a value. */
const EDITS: Record<string, (value: Value, tools: Tools) => Value | undefined> = {
  "drop an entry": (value, { pick }) => {
    const entry = pick(childrenOf(value));
    return entry && without(value, [entry[0]]);
  },
  empty: (value) => (Array.isArray(value) ? [] : isMapping(value) ? {} : typeof value === "string" ? "" : undefined),
  "set to null": () => null,
  mistype: (value, { pick }) => (typeof value === "string" ? mistyped(value, pick) : undefined),
  "mistype a key": (value, { pick }) => {
    const entry = pick(Object.entries(mappingAt(value)));
    return entry && withValue(without(value, [entry[0]]), [mistyped(entry[0], pick)], entry[1]);
  },
  lengthen: (value, { pick }) =>
    typeof value === "string" ? `${"long-prefix-".repeat(pick([1, 3, 5, 22]) ?? 1)}${value}` : undefined,
  "change the number": (value, { pick }) =>
    typeof value === "number" ? pick([0, -1, value + 1, value * 10, value * 1000]) : undefined,
  negate: (value) => (typeof value === "boolean" ? !value : undefined),
  "change the type": (value, { pick }) => {
    if (typeof value === "string") return pick([1, true, [value]]);
    return typeof value === "object" ? childrenOf(value)[0]?.[1] : String(value);
  },
  "repeat an item": (value, { pick }) =>
    Array.isArray(value) && value.length > 0 ? [...value, pick(value) ?? null] : undefined,
  "paste over it": (_, { borrow }) => borrow(),
  "paste into it": (value, { pick, borrow }) => {
    const other = borrow();
    const entry = pick(childrenOf(other));
    if (!entry || Array.isArray(value) !== Array.isArray(other)) return undefined;
    return Array.isArray(value)
      ? [...value, entry[1]]
      : isMapping(value)
        ? { ...value, [entry[0]]: entry[1] }
        : undefined;
  },
};

function mistyped(text: string, pick: Pick): string {
  const at = pick(Array.from(text, (_, index) => index)) ?? 0;
  const [start, end] = [text.slice(0, at), text.slice(at)];
  const slips = [
    text.charAt(0).toUpperCase() + text.slice(1),
    text.toLowerCase(),
    start + end.slice(1),
    start + (pick(Array.from("-_./: +,b")) ?? "") + end,
    text + (pick(Array.from("-./ sB")) ?? ""),
  ];
  return pick(slips) ?? text;
}

/** A change to these would make it another kind of object, or send it elsewhere. The server ignores a status. */
const LEFT_ALONE = /^(?:apiVersion|kind|status|metadata\.namespace)$/;

function fieldsOf(value: Value, path: Path = []): Field[] {
  if (LEFT_ALONE.test(path.join("."))) return [];
  return [{ path, value }, ...childrenOf(value).flatMap(([step, child]) => fieldsOf(child, [...path, step]))];
}

function nameOf({ path }: Field): string {
  return path
    .slice(-2)
    .map((step) => (typeof step === "number" ? "*" : step))
    .join(".");
}

/** A linear congruential generator, so that a seed gives the same edits everywhere. */
export function pickerFor(seed: number): Pick {
  let state = seed >>> 0;
  return (choices) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return choices[Math.floor((state / 2 ** 32) * choices.length)];
  };
}

/** Picks an object, then one of its fields, then an edit, each with equal chances. */
export function mutantsOf(objects: readonly Mapping[], count: number, pick: Pick): Mutant[] {
  const originals = objects.map((original) => ({ original, fields: fieldsOf(original) }));
  const byName = groupBy(
    originals.flatMap(({ fields }) => fields),
    nameOf,
  );
  const mutants: Mutant[] = [];
  while (mutants.length < count) {
    const chosen = pick(originals);
    if (!chosen) break;
    const [field, edit] = [pick(chosen.fields), pick(Object.entries(EDITS))];
    if (!field || !edit) continue;
    const value = edit[1](field.value, { pick, borrow: () => pick(byName.get(nameOf(field)) ?? [])?.value });
    if (value === undefined || isSameValue(value, field.value)) continue;
    const { original } = chosen;
    const body = mappingAt(withValue(original, field.path, value));
    const keeps = (...path: Path): boolean => valueAt(body, path) === valueAt(original, path);
    if (keeps("apiVersion") && keeps("kind") && keeps("metadata", "namespace"))
      mutants.push({ body, edit: `${edit[0]}: ${formatPath(field.path)}` });
  }
  return mutants;
}
