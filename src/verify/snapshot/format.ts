// The snapshot file: JSON with one object a line, in a fixed order. docs/snapshots.md describes it.
// A released version must stay readable by every later release.
import { compareText } from "../../collections.js";
import { labelOf, leavesOf } from "../../kubernetes/managed-fields.js";
import { isMapping, type Mapping, mappingAt, textAt, type Value, valueAt } from "../../manifest/value.js";
import type { ObjectRecord } from "./record.js";
import { isValueDigest, type OwnedField } from "./value-digest.js";

export const FORMAT_KEY = "ssaLintSnapshot";
export const FORMAT_VERSION = 1;

export interface Header {
  readonly takenAt: string;
  readonly kubernetesVersion: string;
  /** Kinds that could not be read, each in a namespace or in all. */
  readonly unreadable: readonly { readonly kind: string; readonly namespace?: string; readonly reason: string }[];
  /** By "apiVersion kind": the part of a CRD's schema that gives list keys their defaults. */
  readonly schemas: Mapping;
}

/** Builds the API's FieldsV1 form, with a digest in place of each leaf's `{}`. */
function trieOf(entries: readonly OwnedField[]): Mapping {
  const root: Mapping = {};
  for (const { field, digest } of entries) {
    let node = root;
    for (const [depth, label] of field.map(labelOf).entries()) {
      const child = node[label];
      if (depth < field.length - 1)
        node = node[label] = isMapping(child) ? child : child === undefined ? {} : { ".": child };
      else if (isMapping(child)) child["."] = digest;
      else node[label] = digest;
    }
  }
  return root;
}

function digestsIn(trie: Mapping): OwnedField[] {
  return leavesOf(trie).map(({ field, leaf }) => {
    if (!isValueDigest(leaf)) throw new TypeError("Not a digest.");
    return { field, digest: leaf };
  });
}

export function encodeRecord({ apiVersion, owners, mapEntries, takeover }: ObjectRecord): string {
  return JSON.stringify({
    apiVersion,
    owners: owners.map(({ fields, ...manager }) => ({ ...manager, fields: trieOf(fields) })),
    mapEntries: mapEntries.length > 0 ? trieOf(mapEntries) : undefined,
    takeover: takeover && {
      apiVersion: takeover.apiVersion,
      fields: trieOf(takeover.fields.map((field) => ({ field, digest: 1 }))),
    },
  });
}

/** Throws on a damaged record, which would otherwise pass as an object without owners. */
export function decodeRecord(value: Value): ObjectRecord {
  const owners = valueAt(value, ["owners"]);
  const isOwner = (owner: Value): boolean =>
    textAt(owner, "name") !== undefined && isMapping(valueAt(owner, ["fields"]));
  if (!Array.isArray(owners) || !owners.every(isOwner)) throw new TypeError("Not a record.");
  const takeover = valueAt(value, ["takeover"]);
  return {
    apiVersion: textAt(value, "apiVersion") ?? "",
    owners: owners.map((owner) => ({
      name: textAt(owner, "name") ?? "",
      operation: textAt(owner, "operation") ?? "Update",
      subresource: textAt(owner, "subresource"),
      isClientSide: valueAt(owner, ["isClientSide"]) === true,
      fields: digestsIn(mappingAt(owner, "fields")),
    })),
    mapEntries: digestsIn(mappingAt(value, "mapEntries")),
    takeover: takeover
      ? {
          apiVersion: textAt(takeover, "apiVersion") ?? "",
          fields: leavesOf(mappingAt(takeover, "fields")).map(({ field }) => field),
        }
      : undefined,
  };
}

/** `records` are encoded, by identity. */
export function encodeSnapshot(header: Header, records: ReadonlyMap<string, string>): string {
  const lines = (entries: readonly (readonly [string, string])[]): string =>
    entries
      .toSorted(([a], [b]) => compareText(a, b))
      .map(([key, json]) => `${JSON.stringify(key)}:${json}`)
      .join(",\n");
  const schemas = Object.entries(header.schemas).map(([kind, schema]) => [kind, JSON.stringify(schema)] as const);
  return [
    `{"${FORMAT_KEY}":${FORMAT_VERSION},`,
    `"takenAt":${JSON.stringify(header.takenAt)},`,
    `"kubernetesVersion":${JSON.stringify(header.kubernetesVersion)},`,
    `"unreadable":[${header.unreadable
      .map((entry) => `\n${JSON.stringify(entry)}`)
      .sort()
      .join(",")}],`,
    `"schemas":{${schemas.length > 0 ? `\n${lines(schemas)}` : ""}},`,
    '"objects":{',
    ...(records.size > 0 ? [lines([...records])] : []),
    "}}\n",
  ].join("\n");
}

/**
 * Reads the header, and finds each object's line without parsing it. Returns `undefined` if the file was reformatted.
 */
export function indexSnapshot(text: string): { header: Value; objects: Map<string, () => Value> } | undefined {
  const opening = /^"objects":\{\r?\n/m.exec(text);
  if (!opening || !/\n\}\}\s*$/.test(text.slice(-20))) return undefined;
  const objects = new Map<string, () => Value>();
  for (let start = opening.index + opening[0].length; !text.startsWith("}}", start);) {
    const end = text.indexOf("\n", start);
    const colon = text.indexOf('":{"', start);
    if (text[start] !== '"' || colon < 0 || colon > end) return undefined;
    objects.set(
      JSON.parse(text.slice(start, colon + 1)) as string,
      () => JSON.parse(text.slice(colon + 2, text.lastIndexOf("}", end) + 1)) as Value,
    );
    start = end + 1;
  }
  return { header: JSON.parse(`${text.slice(0, opening.index)}"objects":{}}`) as Value, objects };
}
