// A deployer that is told to ignore a field sends the live value, so the server sees no change to reset or to refuse.
import { differencesOf } from "../../check/differences.js";
import { groupBy } from "../../collections.js";
import { deployerOf } from "../../deployers/deployers.js";
import { type Mapping, mappingAt, type Path, type Value, valueAt, without, withValue } from "../../manifest/value.js";
import { applierOf } from "../../units/apply-settings.js";
import type { Manifest } from "../../units/unit.js";

export function withIgnoredFieldsFrom(live: Mapping, body: Mapping, manifest: Manifest): Mapping {
  const { ignoreModeOf } = manifest.applySettings;
  if (!ignoreModeOf) return body;
  const copiesIgnoredValues = deployerOf(manifest)?.copiesIgnoredValues === true;
  // Other deployers never add a live value that the manifest lacks.
  const addsLiveValues = copiesIgnoredValues || applierOf(manifest).hasRebaseRules === true;
  const isIgnored = (path: Path): boolean => {
    if (isSetByServer(path)) return false;
    const mode = ignoreModeOf(manifest, path);
    return valueAt(body, path) === undefined ? addsLiveValues && !!mode?.startsWith("kept") : mode === "kept";
  };
  // A rule covers all that is below the field it names, so the outermost ignored field is copied as a whole.
  const outermost = differencesOf(live, body).flatMap((path) =>
    path
      .map((_, depth) => path.slice(0, depth + 1))
      .filter(isIgnored)
      .slice(0, 1),
  );
  const ignored = [...groupBy(outermost, (path) => JSON.stringify(path)).values()].map(([path]) => path);
  const copied = ignored.reduce<Value>((result, path) => {
    const value = valueAt(live, path);
    return value === undefined ? result : withValue(result, path, value);
  }, body);
  const absent = copiesIgnoredValues ? ignored.filter((path) => valueAt(live, path) === undefined) : [];
  // Removing from the end keeps the positions of earlier list items valid.
  return mappingAt(absent.reduceRight((result, path) => without(result, path), copied));
}

/** A wide rule must not copy fields such as `managedFields`, which the server refuses in an apply. */
function isSetByServer([root, key]: Path): boolean {
  return root === "status" || (root === "metadata" && key !== "labels" && key !== "annotations");
}
