// The pair stage: picks the objects that the change affects, and pairs each with its version at the base.
import { groupBy, memoize } from "../collections.js";
import type { BothRevisions } from "../deployers/render-jobs.js";
import { objectsOf } from "../deployers/repository-index.js";
import { CRD, kindOf } from "../kubernetes/kinds.js";
import { imagesOf } from "../kubernetes/workloads.js";
import { isSameValue } from "../manifest/value.js";
import type { RenderResult } from "../render/job.js";
import { type Changes, type Claim, Claims } from "../rules/claims.js";
import type { RunContext } from "../run/context.js";
import type { ApplySettings } from "../units/apply-settings.js";
import { type Definitions, definitionsIn } from "../units/definitions.js";
import type { LazyDocument, Manifest, Unit } from "../units/unit.js";
import { type BaseVersions, baseVersionsIn, sameTemplateObjectsOf } from "./base-versions.js";
import { documentsOnlyIn } from "./changed-documents.js";
import { kindsDefinedBy } from "./custom-kinds.js";
import { shownPlatformsIn } from "./shown-platform.js";

export interface PairedObjects extends ObjectIndex {
  readonly hasBase: boolean;
  /** The objects at the head whose findings can differ from the base's. Without a base, all that are in scope. */
  readonly candidates: readonly Manifest[];
  /** Whether the change touches the object, its CRD or an object that lays a claim on it. */
  readonly isAffected: (manifest: Manifest) => boolean;
  readonly baseVersionOf: BaseVersions;
  /** The objects at the base whose problems are not new for this one. That is its base version, where it has one. */
  readonly predecessorsOf: (manifest: Manifest) => readonly Manifest[];
  /** Whether the object can be compared with its base version. It cannot if its file did not parse at the base. */
  readonly isComparable: (manifest: Manifest) => boolean;
}

/** Looks things up in the revision, base or head, that the given object belongs to. */
export interface ObjectIndex {
  readonly claimsOn: (manifest: Manifest) => readonly Claim[];
  readonly definitionOf: Definitions;
  /** Each copy of a custom resource's CRD that its cluster may have. */
  readonly definitionCopiesOf: (manifest: Manifest) => readonly Manifest[];
}

export function pairObjects({ head, base }: BothRevisions<RenderResult>, run: RunContext): PairedObjects {
  const { rules, platform, extraDefinitions, workspace } = run;
  const findDefinition = inOwnRevision({ head, base }, ({ units, writtenObjects }) =>
    definitionsIn([...units, ...extraDefinitions], writtenObjects),
  );
  const definitionOf: Definitions = (manifest) => findDefinition(manifest)?.crd;
  const shownPlatformOf = inOwnRevision({ head, base }, (result) =>
    shownPlatformsIn((result === base ? workspace.change?.base : undefined) ?? workspace.head, run),
  );
  const claims = new Claims(rules.all, platform, definitionOf, shownPlatformOf);
  const claimsOn = memoize((manifest: Manifest) => claims.on(manifest));

  const inRepository = baseVersionsIn(base?.units ?? [], head.units);
  const baseVersionOf: BaseVersions = (manifest) => {
    if (!base) return undefined;
    // A CRD from outside the rendered units is one that the change does not touch.
    const isOutside = extraDefinitions.includes(manifest.unit) || manifest.unit === head.writtenObjects;
    return isOutside ? manifest : inRepository(manifest);
  };

  const inScope = head.units.flatMap((unit) => unit.objectsInScope());
  const touched = new Set([...inScope, ...(base ? redefinedObjects(head, base, definitionOf, baseVersionOf) : [])]);

  const earlierUnits = new Map((base ?? head).units.map((unit) => [unit.id, unit]));
  const claimedIn = (unit: Unit): Manifest[] => {
    if (unit.documents().every(({ isInScope }) => isInScope)) return [];
    const before = earlierUnits.get(unit.id);
    const changes = changesIn(unit, before);
    // A claim that is gone may have hidden another on the same field.
    const released = base && before ? claims.referredTo(before, changes) : [];
    // A Job's finding can come from another object that has the same image.
    const jobs = unit.ofKind("Job").filter(({ body }) => imagesOf(body).some(({ name }) => changes.words.has(name)));
    return [
      ...claims.referredTo(unit, changes),
      ...jobs,
      ...released.flatMap(({ kind, name }) => unit.named(kind, name)),
    ];
  };

  return {
    claimsOn,
    definitionOf,
    definitionCopiesOf: (manifest) => findDefinition(manifest)?.copies ?? [],
    hasBase: base !== undefined,
    candidates: [...new Set([...touched, ...head.units.flatMap(claimedIn)])],
    isAffected: (manifest) =>
      touched.has(manifest) || claimsOn(manifest).some(({ source }) => source?.manifest.isInScope),
    baseVersionOf,
    predecessorsOf(manifest) {
      const before = baseVersionOf(manifest);
      return before ? [before] : sameTemplateObjectsOf(manifest, base?.units ?? []);
    },
    isComparable: (manifest) =>
      manifest.isInScope &&
      (baseVersionOf(manifest) !== undefined ||
        !base?.notChecked.some(({ origin }) => origin.file.path === manifest.file)),
  };
}

/** The custom resources whose CRD is not what it was at the base. */
function redefinedObjects(
  head: RenderResult,
  base: RenderResult,
  definitionOf: Definitions,
  baseVersionOf: BaseVersions,
): Manifest[] {
  const unitsOf = ({ units, writtenObjects }: RenderResult): Unit[] => [
    ...units,
    ...(writtenObjects ? [writtenObjects] : []),
  ];
  const [now, then] = [unitsOf(head), unitsOf(base)];
  const crds = [...documentsOnlyIn(now, then), ...documentsOnlyIn(then, now)]
    .filter(({ kind = kindOf(CRD) }) => kind === kindOf(CRD))
    .flatMap((document) => document.manifests());
  const isSame = memoize((crd?: Manifest) => memoize((earlier?: Manifest) => isSameValue(crd?.body, earlier?.body)));
  return kindsDefinedBy(crds)
    .flatMap((groupKind) => head.units.flatMap((unit) => objectsOf(unit, groupKind)))
    .filter((manifest) => {
      const before = baseVersionOf(manifest);
      return !isSame(definitionOf(manifest))(before && definitionOf(before));
    });
}

/** Makes one look-up out of one for each revision. */
export function inOwnRevision<Answer>(
  { head, base }: BothRevisions<RenderResult>,
  lookUpIn: (revision: RenderResult) => (manifest: Manifest) => Answer,
): (manifest: Manifest) => Answer {
  const [inHead, inBase] = [lookUpIn(head), base && lookUpIn(base)];
  const baseUnits = new Set(base?.units);
  return (manifest) => (inBase && baseUnits.has(manifest.unit) ? inBase : inHead)(manifest);
}

/** The kinds and names of the objects in scope, and of all that the unit has gained, lost or changed since `before`. */
function changesIn(unit: Unit, before: Unit | undefined): Changes {
  const sourceRootOf = ({ sourceRoot }: LazyDocument): string => sourceRoot;
  const [now, then] = [groupBy(unit.documents(), sourceRootOf), groupBy(before?.documents() ?? [], sourceRootOf)];
  const changes = { kinds: new Set<string>(), names: new Set<string>() };
  const texts: string[] = [];
  for (const sourceRoot of new Set([...now.keys(), ...then.keys()])) {
    const [own = [], earlier = []] = [now.get(sourceRoot), then.get(sourceRoot)];
    if (own.length === earlier.length && own.every((document, index) => isUnchanged(document, earlier[index])))
      continue;
    for (const { kind, name, text } of [...own, ...earlier].flatMap((document) => document.manifests())) {
      changes.kinds.add(kind);
      changes.names.add(name);
      texts.push(text);
    }
  }
  return { ...changes, words: { has: (word) => texts.some((text) => text.includes(word)) } };
}

function isUnchanged(document: LazyDocument, before: LazyDocument | undefined): boolean {
  return (
    !document.isInScope &&
    document.text === before?.text &&
    areSameSettings(document.applySettings, before.applySettings)
  );
}

function areSameSettings(a: ApplySettings, b: ApplySettings): boolean {
  return a === b || (Object.keys({ ...a, ...b }) as (keyof ApplySettings)[]).every((key) => a[key] === b[key]);
}
