// What a snapshot keeps of one object: who owns which field, and just enough of each value to tell if it would change.
import { compareText } from "../../collections.js";
import { type FieldPath, formatPath, valueOfField } from "../../kubernetes/field-path.js";
import { LAST_APPLIED } from "../../kubernetes/last-applied.js";
import { fieldsOfValue, type Manager, ownershipOf } from "../../kubernetes/managed-fields.js";
import type { Schema } from "../../kubernetes/schema.js";
import { childrenOf, isMapping, isSameValue, type Mapping, textAt, type Value } from "../../manifest/value.js";
import {
  ABSENT,
  entriesOfAtomicMap,
  HAS_ENTRIES,
  isOwnedWhole,
  type OwnedField,
  type ValueDigest,
  valueDigestOf,
  WITHHELD,
} from "./value-digest.js";

export interface Owner extends Manager {
  readonly fields: readonly OwnedField[];
  /** It wrote the object with client-side apply, so kubectl adopts its fields. */
  readonly isClientSide?: boolean;
}

export interface ObjectRecord {
  readonly apiVersion: string;
  readonly owners: readonly Owner[];
  /** The values inside the atomic maps that the owners have. */
  readonly mapEntries: readonly OwnedField[];
  /** The fields that the manager `kubectl` may take without a conflict, when it applies this version. */
  readonly takeover?: { readonly apiVersion: string; readonly fields: readonly FieldPath[] };
}

const CHECKSUM = /checksum|hash|digest|sha\d|md5/i;

/** A Secret's values, and the places where tools put a checksum or a copy of them. */
function isSecret({ kind }: Mapping, field: FieldPath): boolean {
  const [map, key] = field.slice(-2);
  if (typeof key !== "string") return false;
  if (kind !== "Secret")
    return (map === "annotations" || map === "labels") && CHECKSUM.test(key) && /secret/i.test(key);
  return map === "data" || map === "annotations" || (map === "labels" && CHECKSUM.test(key));
}

export interface RecordOptions {
  readonly identity: string;
  readonly schema: Schema | undefined;
  /** Digest secret values too. Only for a record that stays in memory. */
  readonly keepsSecrets?: boolean;
}

export function recordOf(object: Mapping, { identity, schema, keepsSecrets }: RecordOptions): ObjectRecord {
  const written = ownershipOf(object);
  // If an object has no managers, the server assigns all its fields to `before-first-apply` on the first apply.
  const ownership =
    written.length > 0
      ? written
      : [{ manager: { name: "before-first-apply", operation: "Update" }, fields: fieldsOfValue(object, schema) }];
  const parents = new Set(
    ownership.flatMap(({ fields }) =>
      fields.flatMap((field) => field.map((_, depth) => formatPath(field.slice(0, depth)))),
    ),
  );
  const isLastApplied = (field: FieldPath): boolean => formatPath(field) === formatPath(LAST_APPLIED);

  function digestAt(field: FieldPath): ValueDigest {
    if (!keepsSecrets && isSecret(object, field)) return WITHHELD;
    const { value, schema: own } = valueOfField(object, field, schema);
    if (value === undefined) return ABSENT;
    return valueDigestOf(value, field, identity, isGranular(value, field, own) ? "granular" : "whole");
  }

  /** Whether the value's entries are owned one by one. */
  function isGranular(value: Value, field: FieldPath, own: Schema | undefined): boolean {
    const isInCustomKind = schema?.isCustom === true;
    // An open map that an apply has emptied is stored as null, and takes new entries as an empty one does.
    if (value === null) return isInCustomKind && !own?.type;
    if (typeof value !== "object") return false;
    if (parents.has(formatPath(field))) return true;
    if (own?.type) return !own.isAtomic;
    // Without a schema, assume it of a list item, of a map in a custom resource, and of an empty map.
    return typeof field.at(-1) === "object" || (isMapping(value) && (isInCustomKind || childrenOf(value).length === 0));
  }

  const owners = ownership
    .map(({ manager, fields }): Owner => ({
      ...manager,
      isClientSide: (manager.operation === "Update" && fields.some(isLastApplied)) || undefined,
      fields: fields
        .filter(
          (field) =>
            !isLastApplied(field) &&
            !(field[0] === "status" && (manager.subresource === "status" || written.length === 0)),
        )
        .map((field) => ({ field, digest: digestAt(field) })),
    }))
    .filter(({ fields }) => fields.length > 0)
    .sort((a, b) =>
      compareText(`${a.name} ${a.operation} ${a.subresource ?? ""}`, `${b.name} ${b.operation} ${b.subresource ?? ""}`),
    );
  const ownedWhole = owners.flatMap(({ fields }) => fields).filter(({ digest }) => isOwnedWhole(digest));
  const mapEntries = ownedWhole.flatMap(({ field }) => {
    const { value } = valueOfField(object, field, schema);
    const entries = isMapping(value) ? entriesOfAtomicMap(value, field, identity) : [];
    return entries.map((entry) =>
      !keepsSecrets && isSecret(object, entry.field) ? { ...entry, digest: WITHHELD } : entry,
    );
  });
  return {
    apiVersion: textAt(object, "apiVersion") ?? "",
    owners,
    mapEntries,
    takeover: takeoverOf(object, owners, schema),
  };
}

/** The server lets kubectl take the fields that the last client-side apply set, and that nobody has changed since. */
function takeoverOf(object: Mapping, owners: readonly Owner[], schema: Schema | undefined): ObjectRecord["takeover"] {
  let applied: Value;
  try {
    applied = JSON.parse(textAt(object, ...LAST_APPLIED) ?? "") as Value;
  } catch {
    return undefined;
  }
  const owned = new Map(
    owners.flatMap(({ fields }) =>
      fields.filter(({ digest }) => digest !== HAS_ENTRIES).map(({ field }) => [formatPath(field), field] as const),
    ),
  );
  const fields = [...owned.values()].filter((field) => {
    const { value } = valueOfField(applied, field, schema);
    return value !== undefined && isSameValue(value, valueOfField(object, field, schema).value);
  });
  return { apiVersion: textAt(applied, "apiVersion") ?? "", fields };
}
