import { asWritten } from "../kubernetes/normalize.js";
import { mayBecomeEqual } from "../manifest/placeholders.js";
import { childrenOf, isMapping, type Path, type Value, valueAt } from "../manifest/value.js";
import type { Manifest } from "../units/unit.js";

/** The paths of all the values that differ. */
export function differencesOf(before: Value | undefined, after: Value | undefined): Path[] {
  const areAlike = (isMapping(before) && isMapping(after)) || (Array.isArray(before) && Array.isArray(after));
  if (!areAlike) return before === after ? [] : [[]];
  const steps = new Set([...childrenOf(after), ...childrenOf(before)].map(([step]) => step));
  return [...steps].flatMap((step) =>
    differencesOf(valueAt(before, [step]), valueAt(after, [step])).map((below) => [step, ...below]),
  );
}

/**
 * Whether a changed value may be no real change: it is a placeholder, the deployer ignores it, or a chart prints a
 * random one.
 */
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
