// Joins the two results of a template whose conditions are not known. What differs between them is unknown.
import { itemsOf, partOf, type TracedValue } from "../../../manifest/traced-value.js";
import { childrenOf, isMapping, isSameValue, mappingAt, type Path, textAt } from "../../../manifest/value.js";
import { placeholder } from "../unknown.js";

/** The items of these lists do not bear on each other, so one that only one result has is still worth checking. */
const INDEPENDENT = new Set<Path[number] | undefined>(["releases", "repositories", "helmfiles"]);

export function eitherOf(a: TracedValue, b: TracedValue, isState: boolean, path: Path = []): TracedValue {
  if (isSameValue(a.value, b.value)) return a;
  const present = a.value === null ? b : a;
  const sides = [a, b].filter(({ value }) => value !== null);
  const childAt = (key: string | number): TracedValue =>
    eitherOf(partOf(a, key), partOf(b, key), isState, [...path, key]);
  if (sides.every(({ value }) => isMapping(value))) {
    const keys = Object.keys({ ...mappingAt(a.value), ...mappingAt(b.value) });
    const children = new Map<Path[number], TracedValue>(keys.map((key) => [key, childAt(key)]));
    return joined(children, present);
  }
  const unknown = placeholder("branch", path.join());
  if (!sides.every(({ value }) => Array.isArray(value))) return { value: unknown, trace: () => present.trace([]) };
  if (isState && path.length === 1 && INDEPENDENT.has(path[0]))
    return joined(new Map(unionOf(a, b, path).entries()), present);
  if (childrenOf(a.value).length !== childrenOf(b.value).length)
    return { value: [unknown], trace: () => present.trace([]) };
  return joined(new Map(childrenOf(a.value).map(([index]) => [index, childAt(index)])), present);
}

function unionOf(a: TracedValue, b: TracedValue, path: Path): TracedValue[] {
  const keyOf = ({ value }: TracedValue): string =>
    [textAt(value), ...["name", "namespace", "path"].map((key) => textAt(value, key))].join("\n");
  const others = new Map(itemsOf(b).map((item) => [keyOf(item), item]));
  const own = itemsOf(a).map((item) => {
    const twin = others.get(keyOf(item));
    others.delete(keyOf(item));
    return twin ? eitherOf(item, twin, true, [...path, keyOf(item)]) : item;
  });
  return [...own, ...others.values()];
}

/** A map or a list, as `like` is, whose children each keep their own lines. */
function joined(children: ReadonlyMap<Path[number], TracedValue>, like: TracedValue): TracedValue {
  const entries = [...children].map(([key, { value }]) => [key, value] as const);
  return {
    value: Array.isArray(like.value) ? entries.map(([, value]) => value) : Object.fromEntries(entries),
    trace: ([key, ...rest]) => (key === undefined ? undefined : children.get(key)?.trace(rest)) ?? like.trace([]),
  };
}
