// The server has one owner for the whole of an atomic map, such as `nodeSelector`. But a client-side patch merges it key by
// key, and an ignore rule can name one key. So a snapshot also has a digest of each value inside such a map.
import { deployerOf } from "../../deployers/deployers.js";
import { type FieldPath, formatPath } from "../../kubernetes/field-path.js";
import { isSameValue, type Mapping, type Path, type Value, valueAt } from "../../manifest/value.js";
import { applierOf } from "../../units/apply-settings.js";
import type { Manifest } from "../../units/unit.js";
import type { LiveObject } from "./live-object.js";
import { differs, leafPathsOf, normalizeAt } from "./value-digest.js";

/** Helm's two-way merge sends only what changed since the last release, unless Flux also corrects drift. */
export function sendsOnlyChanges(manifest: Manifest): boolean {
  return applierOf(manifest).mergeFor?.(manifest.groupKind) === "two-way" && !manifest.applySettings.correctsDrift;
}

export interface AtomicMap {
  readonly field: FieldPath;
  readonly path: Path;
  /** The map at the head, and at the base. */
  readonly value: Mapping;
  readonly earlier: Value | undefined;
}

/**
 * For a map that differs from the live one: whether the deploy loses another manager's write to it. Returns `undefined`
 * if that depends on the live keys, and the snapshot does not have them.
 */
export function losesEntry({ field, path, value, earlier }: AtomicMap, liveObject: LiveObject): boolean | undefined {
  const { manifest, record, identity } = liveObject;
  const { mode, hasRebaseRules } = applierOf(manifest);
  const isPatch = mode === "patch";
  const entries = record.mapEntries.filter(
    (entry) => formatPath(entry.field.slice(0, field.length)) === formatPath(field),
  );
  if (entries.length === 0) return isPatch ? undefined : true;

  const live = new Map(entries.map((entry) => [formatPath(entry.field.slice(field.length)), entry]));
  const liveHas = (map: Value | undefined, below: Path): boolean => {
    const [entry, written] = [live.get(formatPath(below)), valueAt(map, below) ?? undefined];
    if (!entry) return normalizeAt(written ?? null, [...field, ...below]) === undefined || written === undefined;
    return written !== undefined && differs(entry, written, { identity, byMeaning: true }) === false;
  };
  const livePaths = entries.map((entry) => entry.field.slice(field.length) as Path).filter(({ length }) => length > 0);
  const changed = [...livePaths, ...leafPathsOf(value)].filter((below) => !liveHas(value, below));

  const canIgnoreOneKey = hasRebaseRules ?? deployerOf(manifest)?.copiesIgnoredValues;
  const isIgnored = (below: Path): boolean => {
    const ignoreMode = canIgnoreOneKey
      ? manifest.applySettings.ignoreModeOf?.(manifest, [...path, ...below])
      : undefined;
    return ignoreMode === "kept" || (ignoreMode === "kept-if-omitted" && valueAt(value, below) === undefined);
  };
  if (!isPatch) return changed.length === 0 || !changed.every(isIgnored);
  return changed.some((below) => {
    const [now, then] = [valueAt(value, below), valueAt(earlier, below)];
    const isSent = isSameValue(now, then) ? now !== undefined && !sendsOnlyChanges(manifest) : true;
    // If the live key is as the base left it, this change edits it on purpose and nobody's write is lost.
    const isOwnEdit = earlier !== undefined && liveHas(earlier, below);
    return isSent && !isOwnEdit && !isIgnored(below);
  });
}
