// A custom resource as the server validates it: each value with its schema, after pruning and defaulting.
import { lazy, memoizeWeakly } from "../../collections.js";
import { isPlaceholder, standsFor } from "../../manifest/placeholders.js";
import {
  childrenOf,
  isMapping,
  listAt,
  type Mapping,
  mappingAt,
  type Path,
  textAt,
  type Value,
  valueAt,
} from "../../manifest/value.js";
import { fitsType, typeOf } from "../schema.js";
import type { Budget } from "./budget.js";

export interface Field {
  readonly path: Path;
  readonly schema: Mapping;
  /** A map or a list is as written. `children` has what the server makes of its content. */
  readonly value: Value;
  readonly children: ReadonlyMap<string | number, Field>;
  /**
   * What the server gets is not known: a later step fills the value in, or it has the wrong type, which another check
   * reports. With `presence`, it is not even known whether the field is set.
   */
  readonly unknown?: "value" | "presence";
}

export const NO_SCHEMA: Mapping = {};
const NO_CHILDREN: Field["children"] = new Map();

/** `isUnknown` picks the fields whose live value may be another, such as one that the deployer leaves alone. */
export function fieldsOf(body: Mapping, version: Mapping, budget: Budget, isUnknown: (path: Path) => boolean): Field {
  function build(value: Value, schema: Mapping, path: Path): Field {
    budget.spend();
    const type = schema["x-kubernetes-int-or-string"] ? "int-or-string" : textAt(schema, "type");
    const hasWrongType = value === null ? !schema.nullable && type : type && !fitsType(typeOf(value), type);
    const hasOpenKey = isMapping(value) && schema.properties && Object.keys(value).some(isPlaceholder);
    if (hasWrongType || hasOpenKey || isFilledInLater(value, schema) || isUnknown(path))
      return { path, schema, value, children: NO_CHILDREN, unknown: "value" };
    if (typeof value !== "object" || value === null) return { path, schema, value, children: NO_CHILDREN };
    if (schema !== NO_SCHEMA) return { path, schema, value, children: buildChildren(value, schema, path) };
    // Free-form content, such as a chart's values, is often large and seldom read.
    const children = lazy(() => buildChildren(value, schema, path));
    return {
      path,
      schema,
      value,
      get children() {
        return children();
      },
    };
  }

  function buildChildren(value: Value, schema: Mapping, path: Path): Field["children"] {
    const children = new Map<string | number, Field>();
    for (const [step, written] of childrenOf(value)) {
      const inner = schemaOfChild(schema, step, path.length === 0);
      if (!inner) continue;
      const isUnset = written === null && !inner.nullable && inner !== NO_SCHEMA;
      const child = isUnset ? (inner.default ?? null) : written;
      if (!isUnset || child !== null || typeof step === "number")
        children.set(step, build(child, inner, [...path, step]));
    }
    for (const [name, inner] of isMapping(value) ? defaultedIn(schema) : [])
      if (!children.has(name)) children.set(name, build(inner.default ?? null, inner, [...path, name]));
    return children;
  }

  const root = build(body, mappingAt(version, "schema", "openAPIV3Schema"), []);
  const children = new Map(root.children);
  const unseen = { schema: NO_SCHEMA, value: null, children: NO_CHILDREN };
  // The server ignores the manifest's status, and keeps the live one.
  if (valueAt(version, ["subresources", "status"]) != null)
    children.set("status", { ...unseen, path: ["status"], unknown: "presence" });
  // It also makes a name from `generateName`.
  if (textAt(body, "metadata", "name") === undefined)
    children.set("metadata", { ...unseen, path: ["metadata"], unknown: "value" });
  return { ...root, children };
}

/** A choice such as `ROUND_ROBIN` is no placeholder. A word in capitals where a name or an address belongs is one. */
function isFilledInLater(value: Value, { enum: choices, pattern, format }: Mapping): boolean {
  if (typeof value !== "string") return false;
  if (Array.isArray(choices)) return isPlaceholder(value) && !choices.includes(value);
  return (pattern ?? format) === undefined ? isPlaceholder(value) : standsFor(value, "string");
}

const defaultedIn = memoizeWeakly((schema: Mapping) =>
  Object.entries(mappingAt(schema, "properties")).filter(
    (entry): entry is [string, Mapping] => valueAt(entry[1], ["default"]) != null,
  ),
);

const ENVELOPE = new Set<string | number>(["apiVersion", "kind", "metadata"]);

/** Undefined for a key that the server prunes. */
function schemaOfChild(schema: Mapping, step: string | number, isRoot: boolean): Mapping | undefined {
  const own =
    typeof step === "number" ? schema.items : (valueAt(schema.properties, [step]) ?? schema.additionalProperties);
  if (ENVELOPE.has(step) && (isRoot || schema["x-kubernetes-embedded-resource"]))
    return isMapping(own) ? unpruned(own) : NO_SCHEMA;
  if (isMapping(own)) return own;
  return own || schema === NO_SCHEMA || schema["x-kubernetes-preserve-unknown-fields"] ? NO_SCHEMA : undefined;
}

const unpruned = memoizeWeakly((schema: Mapping): Mapping => ({
  ...schema,
  "x-kubernetes-preserve-unknown-fields": true,
}));

/** Whether the order of the list's items means nothing. */
export function isUnordered(schema: Mapping): boolean {
  return schema["x-kubernetes-list-type"] === "set" || schema["x-kubernetes-list-type"] === "map";
}

/**
 * Returns a function that finds a child's earlier version. The server pairs a map's entries and a keyed list's items,
 * and the items of no other list.
 */
export function earlierChildrenOf(earlier: Field | undefined): (child: Field) => Field | undefined {
  if (!Array.isArray(earlier?.value)) return ({ path }) => earlier?.children.get(path.at(-1) ?? "");
  if (earlier.schema["x-kubernetes-list-type"] !== "map") return () => undefined;
  const keys = listAt(earlier.schema, "x-kubernetes-list-map-keys");
  const keyOf = ({ children }: Field): string =>
    JSON.stringify(keys.map((key) => children.get(textAt(key) ?? "")?.value));
  const items = new Map(Array.from(earlier.children.values(), (item) => [keyOf(item), item]));
  return (child) => items.get(keyOf(child));
}
