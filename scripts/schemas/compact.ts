// Reduces a server's OpenAPI to what decides ownership and validity: fields, types, enums, list keys and atomicity.
import type { ApiClient } from "../../src/cluster/api.js";
import { compareText } from "../../src/collections.js";
import { isMapping, listAt, type Mapping, mappingAt, textAt, type Value } from "../../src/manifest/value.js";

export interface SchemaTable {
  kubernetesVersion: string;
  /** From "apps/v1 Deployment" to a definition's name. */
  kinds: Record<string, string>;
  definitions: Record<string, Value>;
}

const KEPT = ["enum", "x-kubernetes-list-map-keys", "x-kubernetes-map-type", "x-kubernetes-preserve-unknown-fields"];

export async function readSchemas(api: ApiClient): Promise<SchemaTable> {
  const get = async (path: string): Promise<Value> => {
    const { body } = await api.request("GET", path);
    // The index of the documents is JSON served as plain text.
    return (typeof body === "string" ? JSON.parse(body) : body) as Value;
  };
  const groups = Object.keys(mappingAt(await get("/openapi/v3"), "paths")).filter((path) => /\/v\d\w*$/.test(path));
  const documents = await Promise.all(groups.map((path) => get(`/openapi/v3/${path}`)));
  const all = new Map(documents.flatMap((document) => Object.entries(mappingAt(document, "components", "schemas"))));

  const definitions = new Map<string, Value>();
  function define(fullName: string): string {
    const name = fullName.split(".").slice(-3).join(".");
    if (!definitions.has(name)) {
      definitions.set(name, null);
      definitions.set(name, compact(mappingAt(all.get(fullName))));
    }
    return name;
  }

  /** A schema that says nothing but a type or a reference becomes that name. */
  function compact(schema: Mapping): Value {
    const reference = (textAt(schema, "$ref") ?? textAt(schema, "allOf", 0, "$ref"))?.split("/").at(-1);
    const kept: Mapping = Object.fromEntries(
      KEPT.flatMap((key) => (schema[key] === undefined ? [] : [[key, schema[key]]])),
    );
    const listType = textAt(schema, "x-kubernetes-list-type");
    if (listType && listType !== "atomic") kept["x-kubernetes-list-type"] = listType;
    if (textAt(schema, "x-kubernetes-patch-strategy")?.includes("retainKeys")) kept.retainKeys = true;
    if (schema.format === "byte") kept.format = "byte";
    // Go's zero values are listed as defaults too.
    if (schema.default && !isMapping(schema.default)) kept.default = schema.default;
    if (schema.oneOf) kept["x-kubernetes-int-or-string"] = true;
    for (const key of ["items", "additionalProperties"]) if (isMapping(schema[key])) kept[key] = compact(schema[key]);
    if (isMapping(schema.properties)) {
      kept.properties = Object.fromEntries(
        Object.entries(schema.properties).map(([name, child]) => [name, compact(mappingAt(child))]),
      );
    }
    const base = reference ? define(reference) : textAt(schema, "type");
    return base && Object.keys(kept).length === 0
      ? base
      : { ...(base && { [reference ? "$ref" : "type"]: base }), ...kept };
  }

  const kinds = [...all].flatMap(([name, schema]) => {
    if (!mappingAt(schema, "properties").metadata || /List$|\.Status$/.test(name)) return [];
    return listAt(schema, "x-kubernetes-group-version-kind").map((entry): [string, string] => {
      const apiVersion = [textAt(entry, "group"), textAt(entry, "version")].filter(Boolean).join("/");
      return [`${apiVersion} ${textAt(entry, "kind") ?? ""}`, define(name)];
    });
  });
  const sorted = <Entry>(entries: Iterable<[string, Entry]>): Record<string, Entry> =>
    Object.fromEntries([...entries].sort(([a], [b]) => compareText(a, b)));
  const kubernetesVersion = /\d+\.\d+/.exec(textAt(await get("/version"), "gitVersion") ?? "")?.[0] ?? "";
  return { kubernetesVersion, kinds: sorted(kinds), definitions: sorted(definitions) };
}
