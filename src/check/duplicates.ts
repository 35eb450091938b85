import { posix } from "node:path";
import { compareText, groupBy, memoize } from "../collections.js";
import { asStored, normalize } from "../kubernetes/normalize.js";
import { fingerprintOfObject, isEncryptedObject } from "../kubernetes/sops.js";
import { isSameValue, type Mapping, type Path, type Value, valueAt, without } from "../manifest/value.js";
import { isSample } from "../source/samples.js";
import { applierOf } from "../units/apply-settings.js";
import { destinationOf } from "../units/destination.js";
import { DocumentIndex } from "../units/document-index.js";
import { identityOf, type Manifest, type Unit } from "../units/unit.js";
import { locationOf, type ObjectCheck, problemAt } from "./problem.js";

/** Finds the declarations of an object that would overwrite each other, in the order of their files. */
export function duplicatesIn(
  units: readonly Unit[],
  sameClusterUnits: readonly Unit[] = [],
): (manifest: Manifest) => readonly Manifest[] {
  const [own, others] = [DocumentIndex.over(units), DocumentIndex.over(sameClusterUnits)];
  const duplicatesAmong = memoize((sameNameObjects: readonly Manifest[]) => {
    const { kind = "", name = "" } = sameNameObjects[0] ?? {};
    const foreign =
      sameClusterUnits.length > 0 ? others.named(kind, name).map((other) => ({ ...other, isInScope: false })) : [];
    const duplicates = new Map<Manifest, Manifest[]>();
    for (const group of groupBy([...sameNameObjects, ...foreign], placeOf).values()) {
      if (group.length < 2) continue;
      group.sort((a, b) => compareText(a.file, b.file));
      for (const duplicate of group) duplicates.set(duplicate, group);
    }
    return duplicates;
  });
  return (manifest) => {
    const sameNameObjects = own.named(manifest.kind, manifest.name);
    return sameNameObjects.length < 2 && sameClusterUnits.length === 0
      ? []
      : (duplicatesAmong(sameNameObjects).get(manifest) ?? []);
  };
}

function placeOf(manifest: Manifest): string {
  return `${identityOf(manifest)}\n${destinationOf(manifest)}`;
}

const SPELLING: readonly Path[] = [["apiVersion"], ["metadata", "namespace"], ["stringData"]];

/**
 * Comparing every pair of a thousand copies would take minutes. If any two copies differ, one differs from the first.
 */
const MAX_COMPARED = 8;

export const checkDuplicates: ObjectCheck = (manifest, { rules, duplicatesOf }) => {
  if (applierOf(manifest).mode === "create") return [];

  const declarations = duplicatesOf(manifest);
  const duplicates = declarations.slice(0, MAX_COMPARED);
  if (duplicates.length === 0) return [];
  const place = duplicates.includes(manifest) ? duplicates.indexOf(manifest) : duplicates.length;
  // The finding goes on the later declaration, or on this one if the later one is not in scope.
  const other = duplicates.find(
    (duplicate, index) =>
      (index < place || !duplicate.isInScope) &&
      applierOf(duplicate).mode !== "create" &&
      duplicate !== manifest &&
      !meanTheSame(duplicate.body, manifest.body),
  );
  if (!other) return [];
  const isChoice = areAlternatives(manifest, other, duplicates);
  // Several alternative files get one notice between them.
  if (
    isChoice &&
    duplicates
      .slice(1, place)
      .some((duplicate) => duplicate.isInScope && !meanTheSame(duplicate.body, duplicates[0]?.body ?? {}))
  )
    return [];
  const details = isChoice
    ? ({ severity: "notice", says: "alternatives", bindings: { times: declarations.length } } as const)
    : {};
  return [
    problemAt(rules.get("object-declared-twice"), manifest, [], {
      ...details,
      related: [locationOf(other, ["kind"], "The other declaration is here.")],
    }),
  ];
};

function meanTheSame(a: Mapping, b: Mapping): boolean {
  if (a === b) return true;
  if (isEncryptedObject(a) && isEncryptedObject(b))
    return isSameValue(fingerprintOfObject(a, "possibly"), fingerprintOfObject(b, "possibly"));
  // A CRD's versions are huge, and mostly the same in two copies.
  const versions = ["spec", "versions"];
  const skipped = isSameValue(valueAt(a, versions), valueAt(b, versions)) ? [...SPELLING, versions] : SPELLING;
  const [left, right] = [a, b].map((body) => normalize(skipped.reduce<Value>(without, asStored(body)), []));
  return isSameValue(left, right);
}

/**
 * Whether users are meant to apply only one of these plain files: they are samples, there are more than two, or their
 * names are variants, such as `db-tls-on` and `db-tls-off`.
 */
function areAlternatives(manifest: Manifest, other: Manifest, duplicates: readonly Manifest[]): boolean {
  const [own, others] = [manifest.applySettings.declaredBy, other.applySettings.declaredBy];
  // Two commands may well run against two clusters, but one command applies all its files.
  if (manifest.unit.type === "plain" && !own?.object && !others?.object && (own ?? others))
    return manifest.file !== other.file && own?.title !== others?.title;
  if (manifest.unit.type !== "plain" || own || manifest.file === other.file) return false;
  const wordsOf = ({ file }: Manifest): string[] => posix.parse(file).name.split(/[-_.]/);
  return (
    isSample(manifest.file) ||
    new Set(duplicates.map(({ file }) => file)).size > 2 ||
    wordsOf(manifest).filter((word) => wordsOf(other).includes(word)).length > 1
  );
}
