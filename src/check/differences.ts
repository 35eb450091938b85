import { asWritten } from "../kubernetes/normalize.js";
import { mayBecomeEqual } from "../manifest/placeholders.js";
import { childrenOf, isMapping, type Path, type Value, valueAt } from "../manifest/value.js";
import type { Manifest } from "../units/unit.js";

/** Every place at which the two part ways. */
export function differencesOf(before: Value | undefined, after: Value | undefined): Path[] {
  const areAlike = (isMapping(before) && isMapping(after)) || (Array.isArray(before) && Array.isArray(after));
  if (!areAlike) return before === after ? [] : [[]];
  const steps = new Set([...childrenOf(after), ...childrenOf(before)].map(([step]) => step));
  return [...steps].flatMap((step) =>
    differencesOf(valueAt(before, [step]), valueAt(after, [step])).map((below) => [step, ...below]),
  );
}

/** The difference may never reach the server. A chart makes up a new random value each time it is rendered here. */
export function mayNotReachServer(manifest: Manifest, path: Path, before: Manifest, earlierPath: Path): boolean {
  const written = asWritten(manifest.body, path);
  const [value, previous] = [
    valueAt(manifest.body, written),
    valueAt(before.body, asWritten(before.body, earlierPath)),
  ];
  return (
    mayBecomeEqual(previous, value) ||
    manifest.applySettings.ignoreModeOf?.(manifest, path) === "kept" ||
    (value !== undefined && previous !== undefined && manifest.trace(written).isRandom === true)
  );
}
