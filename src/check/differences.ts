import { asStored, asWritten } from "../kubernetes/normalize.js";
import { fingerprintOf, holdsCiphertext, isMetadataKey } from "../kubernetes/sops.js";
import { mayBecomeEqual } from "../manifest/placeholders.js";
import { childrenOf, isMapping, isSameValue, startsWith, type Path, type Value, valueAt } from "../manifest/value.js";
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
 * Whether a changed value may be no real change: it is a placeholder or ciphertext, the deployer ignores it, or a chart
 * prints a random one.
 */
export function mayNotReachServer(manifest: Manifest, path: Path, before: Manifest, earlierPath: Path): boolean {
  const written = asWritten(manifest.body, path);
  const writtenBefore = asWritten(before.body, earlierPath);
  const [value, previous] = [valueAt(manifest.body, written), valueAt(before.body, writtenBefore)];
  const isEncrypted = value != null && previous != null && [value, previous].some(holdsCiphertext);
  return (
    (isEncrypted
      ? written[0] !== writtenBefore[0] || mayDecryptAlike(previous, value)
      : mayBecomeEqual(previous, value)) ||
    [manifest, before].some(({ uncertainFields }) => uncertainFields?.some((field) => startsWith(path, field))) ||
    [manifest, before].some(({ body }) => isMetadataKey(body, path[1])) ||
    manifest.applySettings.ignoreModeOf?.(manifest, path) === "kept" ||
    (value !== undefined && previous !== undefined && differsByChance(manifest, path, before))
  );
}

function mayDecryptAlike(a: Value, b: Value): boolean {
  return ![a, b].every(holdsCiphertext) || isSameValue(fingerprintOf(a, "possibly"), fingerprintOf(b, "possibly"));
}

function differsByChance({ body, upgrade, trace }: Manifest, path: Path, before: Manifest): boolean {
  // Between a chart's install and its own upgrade, a random value is a real change.
  if (upgrade?.installed === before.body) return false;
  // The base and the head may be rendered in different seconds, and the render with markers in the head's.
  const [first, second] = [upgrade?.installed, upgrade?.upgraded].map((each) => each && valueAt(asStored(each), path));
  if (typeof first === "string" && typeof second === "string" && first !== second) return true;
  return trace(asWritten(body, path)).isRandom === true;
}
