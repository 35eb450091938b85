import { groupBy, lazy, memoize } from "../collections.js";
import { pairMoves } from "../source/moves.js";
import { hasKnownNamespace } from "../units/destination.js";
import { DocumentIndex } from "../units/document-index.js";
import { identityOf, type Manifest, type Unit } from "../units/unit.js";

export type BaseVersions = (manifest: Manifest) => Manifest | undefined;

/**
 * Pairs an object with the base's copy in the same place. An object that moved is paired with the nearest copy that
 * was removed. Any other object is new.
 */
export function baseVersionsIn(base: readonly Unit[], head: readonly Unit[]): BaseVersions {
  const copiesIn = (units: readonly Unit[]): ((manifest: Manifest) => readonly Manifest[]) => {
    const index = DocumentIndex.over(units);
    const byIdentity = memoize((sameNameObjects: readonly Manifest[]) => groupBy(sameNameObjects, identityOf));
    return (manifest) => byIdentity(index.named(manifest.kind, manifest.name)).get(identityOf(manifest)) ?? [];
  };
  const [baseCopies, headCopies] = [copiesIn(base), copiesIn(head)];
  const pairsOf = memoize((copies: readonly Manifest[]) => pairUp(copies[0] ? baseCopies(copies[0]) : [], copies));
  const baseIndex = lazy(() => DocumentIndex.over(base));
  // A command that starts or stops naming the namespace still deploys the same object.
  const inOtherNamespace = (manifest: Manifest): Manifest | undefined =>
    baseIndex()
      .named(manifest.kind, manifest.name)
      .find(
        (old) =>
          old.sourceRoot === manifest.sourceRoot &&
          differInNamespaceFlag(old, manifest) &&
          headCopies(old).length === 0,
      );
  return (manifest) => pairsOf(headCopies(manifest)).get(manifest) ?? inOtherNamespace(manifest);
}

function differInNamespaceFlag(first: Manifest, second: Manifest): boolean {
  const isFromCommand = ({ namespace, applySettings: { declaredBy } }: Manifest): boolean =>
    declaredBy?.namespace === namespace && !declaredBy.object;
  return (isFromCommand(first) && !hasKnownNamespace(second)) || (isFromCommand(second) && !hasKnownNamespace(first));
}

function pairUp(before: readonly Manifest[], after: readonly Manifest[]): Map<Manifest, Manifest> {
  const pairs = new Map<Manifest, Manifest>();
  const placeOf = ({ unit, sourceRoot }: Manifest): string => `${unit.id}\n${sourceRoot}`;
  const unpaired = groupBy(before, placeOf);
  for (const manifest of after) {
    const stayed = unpaired.get(placeOf(manifest))?.shift();
    if (stayed) pairs.set(manifest, stayed);
  }
  // A change to a deployer's settings moves its objects to a new unit, or into another deployer's.
  const inherited = new Set<Manifest>();
  const byRoot = lazy(() => groupBy(before, ({ sourceRoot }) => sourceRoot));
  for (const manifest of after) {
    const keys =
      manifest.applySettings.keys?.filter((key) => !pairs.get(manifest)?.applySettings.keys?.includes(key)) ?? [];
    const own = (keys.length > 0 && byRoot().get(manifest.sourceRoot)) || [];
    const baseVersions = own.filter(({ applySettings }) => applySettings.keys?.some((key) => keys.includes(key)));
    const baseVersion = baseVersions.find((copy) => !inherited.has(copy)) ?? baseVersions[0];
    if (!baseVersion) continue;
    pairs.set(manifest, baseVersion);
    inherited.add(baseVersion);
  }
  const vanished = [...unpaired.values()].flat().filter((copy) => !inherited.has(copy));
  const arrived = after.filter((manifest) => !pairs.has(manifest));
  for (const [from, to] of pairMoves(vanished, arrived, ({ sourceRoot }) => sourceRoot)) pairs.set(to, from);
  return pairs;
}

/**
 * The objects that the same template printed at the base, for an object that has no base version only because its name
 * is random or its values override is new.
 */
export function sameTemplateObjectsOf(manifest: Manifest, base: readonly Unit[]): Manifest[] {
  const { unit, kind, sourceRoot, file, name } = manifest;
  if (unit.type === "plain") return [];
  const earlier = base
    .filter(({ id, label }) => (unit.valuesOverride ? label === unit.label : id === unit.id))
    .flatMap((other) => other.ofKind(kind))
    .filter((other) => other.sourceRoot === sourceRoot && other.file === file);
  const isRandom = earlier.length > 0 && manifest.trace(["metadata", "name"]).isRandom;
  return earlier.filter((other) => isRandom || (unit.valuesOverride !== undefined && other.name === name));
}
