import { childrenOf, isMapping, listAt, type Mapping, mappingAt, type Value, valueAt } from "../../manifest/value.js";

/** Cuts a CRD's schema down to the defaults of its list keys, which are needed to match list items to their owners. */
export function keyDefaultsIn(schema: Value | undefined): Mapping | undefined {
  if (!isMapping(schema)) return undefined;
  const keys = listAt(schema, "x-kubernetes-list-map-keys") as string[];
  const defaults = keys.flatMap((key) => {
    const value = valueAt(schema, ["items", "properties", key, "default"]);
    return value === undefined ? [] : [[key, { default: value }] as const];
  });
  const below = childrenOf(schema.properties).flatMap(([name, child]) => {
    const kept = keyDefaultsIn(child);
    return kept ? [[name, kept] as const] : [];
  });
  const [items, values] = [keyDefaultsIn(schema.items), keyDefaultsIn(schema.additionalProperties)];
  if (defaults.length + below.length === 0 && !items && !values) return undefined;
  return {
    ...(keys.length > 0 && { "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": keys }),
    ...((items ?? defaults.length > 0) && {
      items: { ...items, properties: { ...mappingAt(items, "properties"), ...Object.fromEntries(defaults) } },
    }),
    ...(values && { additionalProperties: values }),
    ...(below.length > 0 && { properties: Object.fromEntries(below) }),
  };
}
