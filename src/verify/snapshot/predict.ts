// Predicts the conflicts and resets of a deploy from the field owners in a snapshot.
import { isAdoptedManualEdit, isOurs } from "../../appliers/adoption.js";
import { formatPath, valueOfField } from "../../kubernetes/field-path.js";
import { isDeployTool } from "../../kubernetes/managed-fields.js";
import { asStored, asWritten } from "../../kubernetes/normalize.js";
import { isMapping, isSameValue } from "../../manifest/value.js";
import { applierOf } from "../../units/apply-settings.js";
import type { Manifest } from "../../units/unit.js";
import { code } from "../../words.js";
import type { ContestedField } from "../observation.js";
import { losesEntry, sendsOnlyChanges } from "./atomic-maps.js";
import type { LiveObject } from "./live-object.js";
import type { Owner } from "./record.js";
import { ABSENT, differs, isOwnedWhole, type OwnedField } from "./value-digest.js";

export function predictContestedFields(liveObject: LiveObject): ContestedField[] {
  const { manifest, record } = liveObject;
  const { mode } = applierOf(manifest);
  if (mode === "create") return [];
  const findContested = mode === "apply" ? conflictFinder(liveObject) : resetFinder(liveObject);
  return record.owners
    .filter((owner) => !isOurs(owner, manifest))
    .flatMap((owner) => owner.fields.flatMap((owned) => findContested(owner, owned) ?? []));
}

type Finder = (owner: Owner, owned: OwnedField) => ContestedField | undefined;

/** An unforced apply conflicts on any field whose value it writes differently, even if the meaning is the same. */
function conflictFinder(liveObject: LiveObject): Finder {
  const { manifest, record, identity } = liveObject;
  const { applySettings, apiVersion, body } = manifest;
  const takesOver = applySettings.fieldManager === "kubectl" && record.takeover?.apiVersion === apiVersion;
  const conflictFree = new Set(takesOver ? record.takeover.fields.map(formatPath) : []);
  const read = readerOf(liveObject);
  return (owner, owned) => {
    const { value, path, isUntouched } = read(owned);
    // `stringData` overwrites a key of `data` in silence. It conflicts only with another apply of `stringData`.
    const isStringData = path[0] === "stringData" && owned.field[0] === "data";
    const isOnlyImplied = formatPath(owned.field) === ".data" && body.data === undefined;
    if (value === undefined || isOnlyImplied || (!isStringData && conflictFree.has(formatPath(owned.field))))
      return undefined;
    const changes = differs(owned, value, { identity });
    if (changes === false || (changes === undefined && isUntouched)) return undefined;
    return {
      ...describeOwner(owner, owned, manifest),
      outcome: isStringData ? "reset" : "conflict",
      path,
      doubt: changes === undefined ? WITHHELD_DOUBT : doubtAboutConflict(owned, liveObject),
    };
  };
}

/** Every other applier overwrites without a conflict. That is reported only if another manager's value is lost. */
function resetFinder(liveObject: LiveObject): Finder {
  const { manifest, before, identity } = liveObject;
  const { fieldManager } = manifest.applySettings;
  const { resetsOmittedFields } = applierOf(manifest);
  const read = readerOf(liveObject);
  const isEarlierDeploy = ({ name, subresource, isClientSide }: Owner): boolean =>
    !subresource && (isClientSide === true || [fieldManager, "kubectl-create", "before-first-apply"].includes(name));
  return (owner, owned) => {
    const { digest } = owned;
    if (digest === ABSENT || isEarlierDeploy(owner)) return undefined;
    const { value, earlier, path, isUntouched } = read(owned);
    const contested = { ...describeOwner(owner, owned, manifest), outcome: "reset", path } as const;
    const values = typeof digest === "string" ? undefined : { live: digest, next: value };
    if (value === undefined) {
      const losesCount = resetsOmittedFields && owner.subresource === "scale" && digest !== 1;
      return losesCount ? { ...contested, values } : undefined;
    }
    const changes = differs(owned, value, { identity, byMeaning: true });
    const isLost =
      changes && isMapping(value) && isOwnedWhole(digest)
        ? losesEntry({ field: owned.field, path, value, earlier }, liveObject)
        : changes;
    if (isLost === false || (isLost === undefined && isUntouched)) return undefined;
    if (sendsOnlyChanges(manifest) && (isUntouched || !before)) return undefined;
    const hadBaseValue = earlier !== undefined && differs(owned, earlier, { identity, byMeaning: true }) === false;
    return {
      ...contested,
      values,
      doubt: isLost ? undefined : changes ? UNKNOWN_KEYS_DOUBT : WITHHELD_DOUBT,
      // Flux undoes such an edit within minutes, with this change or without.
      isIntended: isAdoptedManualEdit(owner, manifest) || (hadBaseValue && isDeployTool(owner.name)),
    };
  };
}

const WITHHELD_DOUBT = "The snapshot withholds this value, so this is harmless if the live value is the same.";
const UNKNOWN_KEYS_DOUBT =
  "This snapshot does not have the keys of this map, so this is harmless if that manager only added keys. Export it again to find out.";

interface Reading extends Pick<ReturnType<typeof valueOfField>, "value" | "path"> {
  readonly earlier: Reading["value"];
  /** The base has the same value. */
  readonly isUntouched: boolean;
}

function readerOf({ manifest, before, schema }: LiveObject): (owned: OwnedField) => Reading {
  const [stored, storedBefore] = [manifest, before].map((version) => version && asStored(version.body));
  return ({ field }) => {
    const { value, path } = valueOfField(stored, field, schema);
    const earlier = value === undefined ? undefined : valueOfField(storedBefore, field, schema).value;
    return { value, earlier, path: asWritten(manifest.body, path), isUntouched: isSameValue(value, earlier) };
  };
}

/** Says how the manager wrote, because it can have the applier's own name and still count as another manager. */
function describeOwner(
  { name, subresource }: Owner,
  { field }: OwnedField,
  manifest: Manifest,
): Pick<ContestedField, "manifest" | "field" | "manager" | "writtenVia"> {
  const asUpdate =
    name === manifest.applySettings.fieldManager ? "as an Update, which counts as another manager" : undefined;
  const writtenVia = subresource ? `through the ${code(subresource)} subresource` : asUpdate;
  return { manifest, field: formatPath(field), manager: name, writtenVia };
}

function doubtAboutConflict({ digest }: OwnedField, liveObject: LiveObject): string | undefined {
  const { apiVersion } = liveObject.record;
  if (digest !== ABSENT || apiVersion === liveObject.manifest.apiVersion) return undefined;
  return `The snapshot has this object as ${code(apiVersion)}, which does not show the value, so this is harmless if the live value is the same.`;
}
