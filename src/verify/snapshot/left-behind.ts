// What a server-side apply leaves behind when it drops a field.
import { becomesOurs, isOurs } from "../../appliers/adoption.js";
import { isServerSide } from "../../appliers/appliers.js";
import { type FieldPath, formatPath, valueOfField } from "../../kubernetes/field-path.js";
import { isDeployTool } from "../../kubernetes/managed-fields.js";
import { asStored } from "../../kubernetes/normalize.js";
import type { ContestedField } from "../observation.js";
import type { LiveObject } from "./live-object.js";
import type { Owner } from "./record.js";
import { ABSENT, differs, isContainer, meaningAt, type OwnedField } from "./value-digest.js";

/** The managers that would keep a field alive if a server-side apply dropped it. */
export function remainingOwners(field: FieldPath, liveObject: LiveObject): Owner[] {
  const spelling = formatPath(field);
  const { manifest, record } = liveObject;
  return record.owners.filter(
    (owner) =>
      !becomesOurs(owner, manifest, record.owners) &&
      owner.fields.some((owned) => formatPath(owned.field) === spelling),
  );
}

/** Fields that are gone from the manifest, and stay in the cluster because another manager owns them. */
export function predictLeftBehind(liveObject: LiveObject): ContestedField[] {
  const { manifest, before, record, shape, identity } = liveObject;
  if (!isServerSide(manifest.applySettings.applier)) return [];
  const fieldsOf = (test: (owner: Owner) => boolean): Set<string> =>
    new Set(record.owners.filter(test).flatMap(({ fields }) => fields.map(({ field }) => formatPath(field))));
  const applied = fieldsOf((owner) => isOurs(owner, manifest));
  const dropped = fieldsOf((owner) => becomesOurs(owner, manifest, record.owners));
  const stored = asStored(manifest.body);
  const isInManifest = (field: FieldPath): boolean => valueOfField(stored, field, shape).value !== undefined;

  const leftovers = new Map<string, ContestedField>();
  for (const owned of record.owners.flatMap(({ fields }) => fields)) {
    const { field } = owned;
    if (!isSetting(owned) || isInManifest(field)) continue;
    const earlier = valueOfField(before?.body, field, shape).value;
    const wasInGit = earlier !== undefined || applied.has(formatPath(field));
    // A default would be there either way.
    if (!wasInGit || (typeof earlier === "string" && meaningAt(earlier, field) === undefined)) continue;
    // A list item goes with all its fields, whoever owns those, unless the item itself has another owner.
    const items = field
      .map((_, depth) => field.slice(0, depth + 1))
      .filter((prefix) => typeof prefix.at(-1) === "object" && !isInManifest(prefix));
    const [keeper] = remainingOwners(field, liveObject);
    const whole = items[0] ?? field;
    const goesWithItem = items.some(
      (item) => dropped.has(formatPath(item)) && remainingOwners(item, liveObject).length === 0,
    );
    if (!keeper || goesWithItem || leftovers.has(formatPath(whole))) continue;
    const isRewritten = earlier !== undefined && differs(owned, earlier, { identity, byMeaning: true }) === true;
    leftovers.set(formatPath(whole), {
      outcome: "left-behind",
      manifest,
      path: valueOfField(stored, whole, shape).path,
      field: formatPath(whole),
      manager: keeper.name,
      // Leaving a controller the field that it writes is how a conflict with it is settled.
      isIntended: isRewritten && !isDeployTool(keeper.name),
    });
  }
  return [...leftovers.values()];
}

/** Not a mere holder of other fields, a part of its item's key, or a field that the object lacks. */
function isSetting({ field, mark }: OwnedField): boolean {
  const [parent, last] = [field.at(-2), field.at(-1)];
  if (mark === ABSENT || field[0] === "stringData") return false;
  if (typeof last !== "string") return true;
  return !isContainer(mark) && !(typeof parent === "object" && "key" in parent && Object.hasOwn(parent.key, last));
}
