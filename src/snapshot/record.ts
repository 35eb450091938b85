// What a snapshot keeps of one object: who owns which field, and just enough of each value to tell if it would change.
import { createHash } from "node:crypto";
import { compareText } from "../collections.js";
import { type FieldPath, spell, valueOfField } from "../kubernetes/field-path.js";
import { fieldsOfValue, type Manager, ownershipOf } from "../kubernetes/managed-fields.js";
import type { Shape } from "../kubernetes/shape.js";
import { childrenOf, isMapping, isSameValue, type Mapping, textAt, type Value } from "../manifest/value.js";

/**
 * A number or a boolean is itself. Otherwise:
 * - `#` and a digest: any other value that is owned whole
 * - `~` and a digest: an empty map or list, whose entries would be owned one by one
 * - `*`: such a map or list with entries
 * - `?`: withheld
 * - `-`: owned, but not in the object, as the server stores no empty values
 */
export type Mark = number | boolean | string;

export const [HAS_ENTRIES, WITHHELD, ABSENT] = ["*", "?", "-"];

export interface OwnedField {
  readonly field: FieldPath;
  readonly mark: Mark;
}

export interface Owner extends Manager {
  readonly fields: readonly OwnedField[];
  /** It wrote the object with client-side apply, so kubectl adopts its fields. */
  readonly isClientSide?: boolean;
}

export interface ObjectRecord {
  readonly apiVersion: string;
  readonly owners: readonly Owner[];
  /** The fields that the manager `kubectl` may take without a conflict, when it applies this version. */
  readonly takeover?: { readonly apiVersion: string; readonly fields: readonly FieldPath[] };
}

const LAST_APPLIED = ["metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration"];

/** Salted with its place, so that equal values in two places, or a common value, cannot be told from the file. */
export function digestOf(value: Value, identity: string, field: FieldPath): string {
  const sorted = (_: string, part: unknown): unknown =>
    isMapping(part) ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => compareText(a, b))) : part;
  return createHash("sha256")
    .update(`${identity}\n${spell(field)}\n${JSON.stringify(value, sorted)}`)
    .digest("base64url")
    .slice(0, 10);
}

export interface Recording {
  readonly identity: string;
  readonly shape: Shape | undefined;
  /** For a record that is never written down. */
  readonly keepsSecrets?: boolean;
}

export function recordOf(object: Mapping, { identity, shape, keepsSecrets }: Recording): ObjectRecord {
  const written = ownershipOf(object);
  // The server gives all of an object that has no managers to this one, on the first apply.
  const ownership =
    written.length > 0
      ? written
      : [{ manager: { name: "before-first-apply", operation: "Update" }, fields: fieldsOfValue(object, shape) }];
  const parents = new Set(
    ownership.flatMap(({ fields }) => fields.flatMap((field) => field.map((_, depth) => spell(field.slice(0, depth))))),
  );
  const isLastApplied = (field: FieldPath): boolean => spell(field) === spell(LAST_APPLIED);
  // An annotation of a Secret often holds a checksum of its data.
  const isSecret = (field: FieldPath): boolean =>
    !keepsSecrets &&
    object.kind === "Secret" &&
    ((field[0] === "data" && field.length > 1) ||
      field[0] === "stringData" ||
      (field[1] === "annotations" && field.length > 2));

  function markOf(field: FieldPath): Mark {
    if (isSecret(field)) return WITHHELD;
    const { value, shape: own } = valueOfField(object, field, shape);
    if (value === undefined) return ABSENT;
    if (typeof value === "number" || typeof value === "boolean") return value;
    // Without a schema, only the other fields show what is owned entry by entry.
    const isGranular =
      typeof value === "object" &&
      value !== null &&
      (parents.has(spell(field)) ||
        (own?.type
          ? !own.isAtomic
          : typeof field.at(-1) === "object" || (isMapping(value) && childrenOf(value).length === 0)));
    return isGranular && childrenOf(value).length > 0
      ? HAS_ENTRIES
      : `${isGranular ? "~" : "#"}${digestOf(value, identity, field)}`;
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
        .map((field) => ({ field, mark: markOf(field) })),
    }))
    .filter(({ fields }) => fields.length > 0)
    .sort((a, b) =>
      compareText(`${a.name} ${a.operation} ${a.subresource ?? ""}`, `${b.name} ${b.operation} ${b.subresource ?? ""}`),
    );
  return { apiVersion: textAt(object, "apiVersion") ?? "", owners, takeover: takeoverOf(object, owners, shape) };
}

/** The server lets kubectl take the fields that the last client-side apply set, and that nobody has changed since. */
function takeoverOf(object: Mapping, owners: readonly Owner[], shape: Shape | undefined): ObjectRecord["takeover"] {
  let applied: Value;
  try {
    applied = JSON.parse(textAt(object, ...LAST_APPLIED) ?? "") as Value;
  } catch {
    return undefined;
  }
  const owned = new Map(
    owners.flatMap(({ fields }) =>
      fields.filter(({ mark }) => mark !== HAS_ENTRIES).map(({ field }) => [spell(field), field] as const),
    ),
  );
  const fields = [...owned.values()].filter((field) => {
    const { value } = valueOfField(applied, field, shape);
    return value !== undefined && isSameValue(value, valueOfField(object, field, shape).value);
  });
  return { apiVersion: textAt(applied, "apiVersion") ?? "", fields };
}
