// Compares an object before and after a successful write, to find the fields that were reset or left behind.
import { differencesOf } from "../../check/differences.js";
import { type FieldPath, formatPath, pathOf } from "../../kubernetes/field-path.js";
import { ownershipOf } from "../../kubernetes/managed-fields.js";
import { REPLICAS } from "../../kubernetes/workloads.js";
import { isMapping, isSameValue, type Mapping, mappingAt, type Path, valueAt } from "../../manifest/value.js";
import type { Claim } from "../../rules/claims.js";
import { applierOf } from "../../units/apply-settings.js";
import { fieldOf, type Manifest } from "../../units/unit.js";
import type { ContestedField } from "../observation.js";

export interface History {
  /** The manifest of the last deploy. */
  readonly previous?: Mapping;
  readonly live: Mapping;
  readonly next: Mapping;
}

export function effectsOf(manifest: Manifest, history: History, claims: readonly Claim[]): ContestedField[] {
  const resets = resetsOf(manifest, history, claims);
  const isCountReported = resets.some(({ field }) => field === formatPath(REPLICAS));
  return [...resets, ...(isCountReported ? [] : lostCount(manifest, history)), ...keysLeftBehind(manifest, history)];
}

export function fieldsOfOthers(live: Mapping, { applySettings }: Manifest): { field: FieldPath; manager: string }[] {
  return ownershipOf(live)
    .filter(({ manager }) => manager.name !== applySettings.fieldManager || manager.subresource)
    .flatMap(({ manager, fields }) =>
      fields.filter(([root]) => root !== "status").map((field) => ({ field, manager: manager.name })),
    );
}

function resetsOf(manifest: Manifest, { previous, live, next }: History, claims: readonly Claim[]): ContestedField[] {
  const claimed = new Set(claims.map(({ path }) => formatPath(fieldOf(manifest, path))));
  const owned = fieldsOfOthers(live, manifest);
  const parents = new Set(owned.flatMap(({ field }) => field.map((_, depth) => formatPath(field.slice(0, depth)))));
  return owned.flatMap(({ field, manager }): ContestedField[] => {
    const formatted = formatPath(field);
    const values = { live: valueAt(live, pathOf(live, field)), next: valueAt(next, pathOf(next, field)) };
    const path = writtenPathOf(manifest, field);
    // A replace also erases fields such as a revision annotation, which their controller writes again. So a field
    // counts only if the manifest sets it or a rule claims it.
    const matters = valueAt(manifest.body, path) !== undefined || claimed.has(formatted);
    const isReset = matters && !parents.has(formatted) && !isSameValue(values.live, values.next);
    // A patch merges an atomic map key by key, so editing a key that the other manager left alone loses nothing.
    const earlier = previous && valueAt(previous, pathOf(previous, field));
    const isOwnEdit =
      applierOf(manifest).mode === "patch" &&
      isMapping(values.live) &&
      earlier !== undefined &&
      differencesOf(values.live, values.next).every((below) =>
        isSameValue(valueAt(earlier, below), valueAt(values.live, below)),
      );
    return isReset && !isOwnEdit ? [{ outcome: "reset", manifest, path, field: formatted, manager, values }] : [];
  });
}

/** The server moves a Secret's `stringData` into its `data`. */
function writtenPathOf({ groupKind, body }: Manifest, field: FieldPath): Path {
  const [root, key] = field;
  const isText = groupKind === "Secret" && root === "data" && typeof key === "string";
  return isText && valueAt(body, ["stringData", key]) !== undefined ? ["stringData", key] : pathOf(body, field);
}

function lostCount(manifest: Manifest, { previous, live, next }: History): ContestedField[] {
  const values = { live: valueAt(live, REPLICAS), next: valueAt(next, REPLICAS) };
  return dropsCount(previous, manifest.body) && values.live !== values.next
    ? [{ outcome: "reset", manifest, path: REPLICAS, field: formatPath(REPLICAS), values }]
    : [];
}

export function dropsCount(previous: Mapping | undefined, body: Mapping): boolean {
  return valueAt(previous, REPLICAS) != null && valueAt(body, REPLICAS) == null;
}

function keysLeftBehind(manifest: Manifest, { previous, next }: History): ContestedField[] {
  const kept = { ...mappingAt(manifest.body, "data"), ...mappingAt(manifest.body, "stringData") };
  return Object.keys(mappingAt(previous, "stringData"))
    .filter((key) => !Object.hasOwn(kept, key) && valueAt(next, ["data", key]) !== undefined)
    .map((key) => ({ outcome: "left-behind", manifest, path: ["stringData", key], field: formatPath(["data", key]) }));
}
