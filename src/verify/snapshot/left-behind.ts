// Predicts which fields stay in the cluster although a server-side apply no longer sets them.
import { becomesOurs, isOurs } from "../../appliers/adoption.js";
import { isServerSide } from "../../appliers/appliers.js";
import { type FieldPath, formatPath, valueOfField } from "../../kubernetes/field-path.js";
import { isDeployTool } from "../../kubernetes/managed-fields.js";
import { asStored } from "../../kubernetes/normalize.js";
import type { ContestedField } from "../observation.js";
import type { LiveObject } from "./live-object.js";
import type { Owner } from "./record.js";
import { ABSENT, differs, isContainer, normalizeAt, type OwnedField } from "./value-digest.js";

/** The managers that would keep a field alive if a server-side apply dropped it. */
export function remainingOwners(field: FieldPath, liveObject: LiveObject): Owner[] {
  const formatted = formatPath(field);
  const { manifest, record } = liveObject;
  return record.owners.filter(
    (owner) =>
      !becomesOurs(owner, manifest, record.owners) &&
      owner.fields.some((owned) => formatPath(owned.field) === formatted),
  );
}

/** Fields that are gone from the manifest, and stay in the cluster because another manager owns them. */
export function predictLeftBehind(liveObject: LiveObject): ContestedField[] {
  const { manifest, before, record, schema, identity } = liveObject;
  if (!isServerSide(manifest.applySettings.applier)) return [];
  const fieldsOf = (test: (owner: Owner) => boolean): Set<string> =>
    new Set(record.owners.filter(test).flatMap(({ fields }) => fields.map(({ field }) => formatPath(field))));
  const applied = fieldsOf((owner) => isOurs(owner, manifest));
  const dropped = fieldsOf((owner) => becomesOurs(owner, manifest, record.owners));
  const stored = asStored(manifest.body);
  const isInManifest = (field: FieldPath): boolean => valueOfField(stored, field, schema).value !== undefined;

  const leftovers = new Map<string, ContestedField>();
  for (const owned of record.owners.flatMap(({ fields }) => fields)) {
    const { field } = owned;
    if (!isSetting(owned) || isInManifest(field)) continue;
    const earlier = valueOfField(before?.body, field, schema).value;
    const wasInGit = earlier !== undefined || applied.has(formatPath(field));
    // A field that was set to its default has that value with or without the line.
    if (!wasInGit || (typeof earlier === "string" && normalizeAt(earlier, field) === undefined)) continue;
    // The server deletes a list item with all its fields, whoever owns those, unless the item itself has another owner.
    const items = field
      .map((_, depth) => field.slice(0, depth + 1))
      .filter((prefix) => typeof prefix.at(-1) === "object" && !isInManifest(prefix));
    const [otherOwner] = remainingOwners(field, liveObject);
    const whole = items[0] ?? field;
    const isDeletedWithItem = items.some(
      (item) => dropped.has(formatPath(item)) && remainingOwners(item, liveObject).length === 0,
    );
    if (!otherOwner || isDeletedWithItem || leftovers.has(formatPath(whole))) continue;
    const isRewritten = earlier !== undefined && differs(owned, earlier, { identity, byMeaning: true }) === true;
    leftovers.set(formatPath(whole), {
      outcome: "left-behind",
      manifest,
      path: valueOfField(stored, whole, schema).path,
      field: formatPath(whole),
      manager: otherOwner.name,
      // Deleting a field that a controller writes is the usual fix for a conflict, so the value is meant to stay.
      isIntended: isRewritten && !isDeployTool(otherOwner.name),
    });
  }
  return [...leftovers.values()];
}

/** Excludes a map that only contains other fields, a part of a list item's key, and a field that the object lacks. */
function isSetting({ field, digest }: OwnedField): boolean {
  const [parent, last] = [field.at(-2), field.at(-1)];
  if (digest === ABSENT || field[0] === "stringData") return false;
  if (typeof last !== "string") return true;
  return !isContainer(digest) && !(typeof parent === "object" && "key" in parent && Object.hasOwn(parent.key, last));
}
