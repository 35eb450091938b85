// A snapshot stores a digest of each live value, which is just enough to tell whether another value differs from it.
import { createHash } from "node:crypto";
import { compareText } from "../../collections.js";
import { type FieldPath, formatPath } from "../../kubernetes/field-path.js";
import { normalize } from "../../kubernetes/normalize.js";
import {
  childrenOf,
  isMapping,
  isSameValue,
  type Mapping,
  type Path,
  type Value,
  valueAt,
} from "../../manifest/value.js";

/**
 * A number or a boolean is itself. Otherwise:
 * - `#` and a digest: any other value that is owned whole. A second digest follows if `normalize` changes the value.
 * - `~` and a digest: an empty map or list, whose entries would be owned one by one
 * - `*`: such a map or list with entries
 * - `?`: withheld
 * - `-`: owned, but not in the object, as the server stores no empty values
 */
export type ValueDigest = number | boolean | string;

export const [HAS_ENTRIES, WITHHELD, ABSENT] = ["*", "?", "-"];

export interface OwnedField {
  readonly field: FieldPath;
  readonly digest: ValueDigest;
}

const DIGEST_LENGTH = 10;

export function isValueDigest(value: Value): value is ValueDigest {
  return typeof value === "string" ? /^(?:[*?-]|[#~](?:[\w-]{10}){1,2})$/.test(value) : typeof value !== "object";
}

export function isOwnedWhole(digest: ValueDigest): boolean {
  return typeof digest === "string" && digest.startsWith("#");
}

export function isContainer(digest: ValueDigest): boolean {
  return digest === HAS_ENTRIES || (typeof digest === "string" && digest.startsWith("~"));
}

/** Salted with the object and the field, so that the file does not show which values are equal. */
function digestOf(value: Value, identity: string, field: FieldPath): string {
  const sorted = (_: string, part: unknown): unknown =>
    isMapping(part) ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => compareText(a, b))) : part;
  return createHash("sha256")
    .update(`${identity}\n${formatPath(field)}\n${JSON.stringify(value, sorted)}`)
    .digest("base64url")
    .slice(0, DIGEST_LENGTH);
}

export function normalizeAt(value: Value, field: FieldPath): Value | undefined {
  return normalize(
    value,
    field.map((step) => (typeof step === "object" ? 0 : step)),
  );
}

export function valueDigestOf(
  value: Value,
  field: FieldPath,
  identity: string,
  kind: "whole" | "granular",
): ValueDigest {
  if (typeof value === "number" || typeof value === "boolean") return value;
  if (kind === "granular") return childrenOf(value).length > 0 ? HAS_ENTRIES : `~${digestOf(value, identity, field)}`;
  const normalized = normalizeAt(value, field) ?? value;
  return `#${digestOf(value, identity, field)}${isSameValue(normalized, value) ? "" : digestOf(normalized, identity, field)}`;
}

/**
 * The server compares values as they are written. With `byMeaning`, `0.5` equals `500m` and a default equals an absent
 * field. Returns `undefined` if the snapshot withholds the value.
 */
export function differs(
  { field, digest }: OwnedField,
  value: Value,
  { identity, byMeaning }: { identity: string; byMeaning?: boolean },
): boolean | undefined {
  if (digest === WITHHELD) return undefined;
  if (digest === HAS_ENTRIES || digest === ABSENT) return digest === ABSENT;
  if (typeof digest !== "string") return value !== digest;
  // Entries that are put into an empty map are fields of their own.
  if (isContainer(digest) && (byMeaning || childrenOf(value).length > 0)) return false;
  if (digest.startsWith(digestOf(value, identity, field), 1)) return false;
  return !byMeaning || !digest.endsWith(digestOf(normalizeAt(value, field) ?? value, identity, field));
}

/** The paths of the values in a map and in the maps inside it. A list counts as one value, as a patch replaces it. */
export function leafPathsOf(map: Value | undefined): Path[] {
  return childrenOf(map).flatMap(([key, child]) =>
    isMapping(child) && childrenOf(child).length > 0 ? leafPathsOf(child).map((below) => [key, ...below]) : [[key]],
  );
}

/** The first entry is the map itself, which tells an empty map from one that an older export did not record. */
export function entriesOfAtomicMap(map: Mapping, field: FieldPath, identity: string): OwnedField[] {
  const entries = leafPathsOf(map).map((below) => {
    const inner = [...field, ...below];
    return { field: inner, digest: valueDigestOf(valueAt(map, below) ?? null, inner, identity, "whole") };
  });
  return [{ field, digest: HAS_ENTRIES }, ...entries];
}
