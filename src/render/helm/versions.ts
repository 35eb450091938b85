// Compares the version of a dependency that a chart asks for with the version that is at hand.
import satisfies from "semver/functions/satisfies.js";
import { tracedValueIn } from "../../manifest/traced-value.js";
import { listAt, textAt, type Value, valueAt } from "../../manifest/value.js";
import type { SourceFile } from "../../source/file.js";

export const LOCK_FILES = ["Chart.lock", "requirements.lock"];

/** Helm also allows commas between the parts of a range. */
export function isInRange(version: string, range: string): boolean {
  return version === range || satisfies(version, range.replaceAll(",", " "), { loose: true, includePrerelease: true });
}

/** The `version` of a chart or a dependency. */
export function versionIn(entry: Value | undefined): string | undefined {
  const version = valueAt(entry, ["version"]);
  return typeof version === "string" || typeof version === "number" ? String(version) : undefined;
}

/**
 * The version that `helm dependency build` takes. A lock that contradicts the declaration is out of date and is ignored,
 * since Helm refuses it until `helm dependency update` has run.
 */
export function lockedVersionOf(declaration: Value, files: ReadonlyMap<string, SourceFile>): string | undefined {
  const isSame = (entry: Value, key: string): boolean => textAt(entry, key) === textAt(declaration, key);
  return LOCK_FILES.flatMap((name) => files.get(name) ?? [])
    .flatMap((lock) => listAt(tracedValueIn(lock).value, "dependencies"))
    .filter((entry) => isSame(entry, "name"))
    .toSorted((a, b) => Number(isSame(b, "repository")) - Number(isSame(a, "repository")))
    .flatMap((entry) => versionIn(entry) ?? [])
    .find((version) => isInRange(version, versionIn(declaration) ?? "*"));
}
