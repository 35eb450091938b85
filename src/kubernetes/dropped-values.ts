// The empty values that the server accepts in a CRD or an APIService, and does not store. It drops such values from other
// built-in kinds too, but client-go has types for those, so a Go client drops the same.
import { childrenOf, isMapping, isSameValue, type Mapping, type Path, type Value, valueAt } from "../manifest/value.js";
import { expandPattern, parsePattern } from "../manifest/field-pattern.js";
import { API_SERVICE, CRD } from "./kinds.js";

/** For each kind, its maps, each with the keys that are dropped and the value for which they are. */
export const DROPPED_VALUES: Partial<Record<string, Record<string, Mapping>>> = {
  [API_SERVICE]: { ".spec": { insecureSkipTLSVerify: false } },
  [CRD]: {
    ".metadata": { labels: {} },
    ".spec": { preserveUnknownFields: false },
    ".spec.names": { categories: [], shortNames: [] },
    ".spec.versions[*]": { additionalPrinterColumns: [], deprecated: false, selectableFields: [] },
    ".spec.versions[*].additionalPrinterColumns[*]": { description: "", format: "", priority: 0 },
  },
};

/** The same, for each level of a CRD's schema. */
export const DROPPED_FROM_SCHEMA: Mapping = {
  description: "",
  enum: [],
  exclusiveMaximum: false,
  exclusiveMinimum: false,
  format: "",
  nullable: false,
  pattern: "",
  properties: {},
  required: [],
  title: "",
  uniqueItems: false,
  "x-kubernetes-embedded-resource": false,
  "x-kubernetes-int-or-string": false,
  "x-kubernetes-validations": [],
};

export function droppedValuesIn(body: Mapping, groupKind: string): Path[] {
  const places = DROPPED_VALUES[groupKind];
  if (!places) return [];
  const pathsOf = (field: string): Path[] =>
    expandPattern(body, parsePattern(field) ?? [], true).map(({ path }) => path);
  const dropped: Path[] = [];
  const look = (map: Value | undefined, path: Path, empty: Mapping): void => {
    for (const [key, value] of childrenOf(map))
      if (isSameValue(value, valueAt(empty, [key]))) dropped.push([...path, key]);
  };
  const lookInSchema = (schema: Value | undefined, path: Path): void => {
    if (!isMapping(schema)) return;
    look(schema, path, DROPPED_FROM_SCHEMA);
    for (const [name, child] of childrenOf(schema.properties)) lookInSchema(child, [...path, "properties", name]);
    for (const key of ["items", "additionalProperties"]) if (schema[key]) lookInSchema(schema[key], [...path, key]);
  };
  for (const [field, empty] of Object.entries(places))
    for (const path of pathsOf(field)) look(valueAt(body, path), path, empty);
  for (const path of pathsOf(".spec.versions[*].schema.openAPIV3Schema")) lookInSchema(valueAt(body, path), path);
  return dropped;
}
