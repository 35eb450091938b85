import { posix } from "node:path";
import { compareText, groupBy, memoize } from "../collections.js";
import { asStored, meaningOf } from "../kubernetes/normalize.js";
import { isSameValue, type Mapping, type Path, type Value, valueAt, without } from "../manifest/value.js";
import { destinationOf } from "../units/destination.js";
import { BatchIndex } from "../units/lazy-documents.js";
import { identityOf, type Manifest, type Unit } from "../units/unit.js";
import { type ObjectCheck, pointerTo, problemAt } from "./problem.js";

/** Finds the declarations of an object that would overwrite each other, in the order of their files. */
export function twinsIn(
  units: readonly Unit[],
  rivals: readonly Unit[] = [],
): (manifest: Manifest) => readonly Manifest[] {
  const [own, others] = [BatchIndex.over(units), BatchIndex.over(rivals)];
  const twinsAmong = memoize((namesakes: readonly Manifest[]) => {
    const { kind = "", name = "" } = namesakes[0] ?? {};
    const foreign = rivals.length > 0 ? others.named(kind, name).map((rival) => ({ ...rival, isSubject: false })) : [];
    const twins = new Map<Manifest, Manifest[]>();
    for (const group of groupBy([...namesakes, ...foreign], placeOf).values()) {
      if (group.length < 2) continue;
      group.sort((a, b) => compareText(a.file, b.file));
      for (const twin of group) twins.set(twin, group);
    }
    return twins;
  });
  return (manifest) => {
    const namesakes = own.named(manifest.kind, manifest.name);
    return namesakes.length < 2 && rivals.length === 0 ? [] : (twinsAmong(namesakes).get(manifest) ?? []);
  };
}

function placeOf(manifest: Manifest): string {
  return `${identityOf(manifest)}\n${destinationOf(manifest)}`;
}

const SPELLING: readonly Path[] = [["apiVersion"], ["metadata", "namespace"], ["stringData"]];

/** Comparing every pair of a thousand copies would take minutes, and one that differs also differs from the first. */
const MOST_COMPARED = 8;

export const checkDuplicates: ObjectCheck = (manifest, { rules, twinsOf }) => {
  if (manifest.deployer.applier === "create") return [];

  const declarations = twinsOf(manifest);
  const twins = declarations.slice(0, MOST_COMPARED);
  if (twins.length === 0) return [];
  const place = twins.includes(manifest) ? twins.indexOf(manifest) : twins.length;
  // The finding goes on the later one, unless the run is not about that one.
  const other = twins.find(
    (twin, index) =>
      (index < place || !twin.isSubject) &&
      twin.deployer.applier !== "create" &&
      twin !== manifest &&
      !meanTheSame(twin.body, manifest.body),
  );
  if (!other) return [];
  const isChoice = areAlternatives(manifest, other, twins);
  // One notice serves for a whole row of alternatives.
  if (isChoice && twins.slice(1, place).some((twin) => twin.isSubject && !meanTheSame(twin.body, twins[0]?.body ?? {})))
    return [];
  const details = isChoice
    ? ({ severity: "notice", says: "alternatives", bindings: { times: declarations.length } } as const)
    : {};
  return [
    problemAt(rules.get("object-declared-twice"), manifest, [], {
      ...details,
      related: [pointerTo(other, ["kind"], "The other declaration is here.")],
    }),
  ];
};

function meanTheSame(a: Mapping, b: Mapping): boolean {
  if (a === b) return true;
  // A CRD's versions are huge, and mostly the same in two copies.
  const versions = ["spec", "versions"];
  const skipped = isSameValue(valueAt(a, versions), valueAt(b, versions)) ? [...SPELLING, versions] : SPELLING;
  const [left, right] = [a, b].map((body) => meaningOf(skipped.reduce<Value>(without, asStored(body)), []));
  return isSameValue(left, right);
}

const SAMPLES =
  /(?:^|\/)(?:(?:[\w-]+[-_])?(?:samples?|examples?)|demos?|tutorials?|quickstarts?|docs?|testdata|tests?)\//i;

/** Loose files to choose from: samples, a whole row of them, or names that differ as `db-tls-on` and `db-tls-off` do. */
function areAlternatives(manifest: Manifest, other: Manifest, twins: readonly Manifest[]): boolean {
  if (manifest.unit.type !== "plain" || manifest.deployer.declaredBy || manifest.file === other.file) return false;
  const wordsOf = ({ file }: Manifest): string[] => posix.parse(file).name.split(/[-_.]/);
  return (
    SAMPLES.test(manifest.file) ||
    new Set(twins.map(({ file }) => file)).size > 2 ||
    wordsOf(manifest).filter((word) => wordsOf(other).includes(word)).length > 1
  );
}
