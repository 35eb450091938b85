// A mark is just enough of a live value to tell whether another value differs from it.
import { createHash } from "node:crypto";
import { compareText } from "../../collections.js";
import { type FieldPath, formatPath } from "../../kubernetes/field-path.js";
import { normalize } from "../../kubernetes/normalize.js";
import { childrenOf, isMapping, isSameValue, type Value } from "../../manifest/value.js";

/**
 * A number or a boolean is itself. Otherwise:
 * - `#` and a digest: any other value that is owned whole. A second digest follows if its meaning has a shorter spelling.
 * - `~` and a digest: an empty map or list, whose entries would be owned one by one
 * - `*`: such a map or list with entries
 * - `?`: withheld
 * - `-`: owned, but not in the object, as the server stores no empty values
 */
export type ValueDigest = number | boolean | string;

export const [HAS_ENTRIES, WITHHELD, ABSENT] = ["*", "?", "-"];

export interface OwnedField {
  readonly field: FieldPath;
  readonly mark: ValueDigest;
}

const DIGEST_LENGTH = 10;

export function isValueDigest(value: Value): value is ValueDigest {
  return typeof value === "string" ? /^(?:[*?-]|[#~](?:[\w-]{10}){1,2})$/.test(value) : typeof value !== "object";
}

export function isContainer(mark: ValueDigest): boolean {
  return mark === HAS_ENTRIES || (typeof mark === "string" && mark.startsWith("~"));
}

/** Salted with its place, so that equal values in two places cannot be told from the file. */
function digestOf(value: Value, identity: string, field: FieldPath): string {
  const sorted = (_: string, part: unknown): unknown =>
    isMapping(part) ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => compareText(a, b))) : part;
  return createHash("sha256")
    .update(`${identity}\n${formatPath(field)}\n${JSON.stringify(value, sorted)}`)
    .digest("base64url")
    .slice(0, DIGEST_LENGTH);
}

export function meaningAt(value: Value, field: FieldPath): Value | undefined {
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
  const meaning = meaningAt(value, field) ?? value;
  return `#${digestOf(value, identity, field)}${isSameValue(meaning, value) ? "" : digestOf(meaning, identity, field)}`;
}

/** The server compares by spelling, but `0.5` in place of `500m` changes nothing. `undefined` where the value is withheld. */
export function differs(
  { field, mark }: OwnedField,
  value: Value,
  { identity, byMeaning }: { identity: string; byMeaning?: boolean },
): boolean | undefined {
  if (mark === WITHHELD) return undefined;
  if (mark === HAS_ENTRIES || mark === ABSENT) return mark === ABSENT;
  if (typeof mark !== "string") return value !== mark;
  // Entries that are put into an empty map are fields of their own.
  if (isContainer(mark) && (byMeaning || childrenOf(value).length > 0)) return false;
  if (mark.startsWith(digestOf(value, identity, field), 1)) return false;
  return !byMeaning || !mark.endsWith(digestOf(meaningAt(value, field) ?? value, identity, field));
}
