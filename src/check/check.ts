import { flatMap, groupBy, memoize } from "../collections.js";
import { CRD } from "../kubernetes/kinds.js";
import type { Platform } from "../kubernetes/platforms.js";
import { LIMITS } from "../limits.js";
import { isSameValue } from "../manifest/value.js";
import type { RenderResult } from "../render/job.js";
import { Claims } from "../rules/claims.js";
import type { RuleSet } from "../rules/rule-set.js";
import { isAtLeast } from "../rules/severity.js";
import { changesIn } from "../scope/affected-objects.js";
import { type BaseVersions, baseVersionsIn, sameTemplateObjectsOf } from "../scope/base-versions.js";
import { type Definitions, definitionsIn, instancesOf } from "../units/definitions.js";
import type { NotChecked } from "../units/not-checked.js";
import type { Manifest, Unit } from "../units/unit.js";
import { checkChartCrd, isInstalledOnce } from "./chart-crd.js";
import { type JudgedClaim, protectLiveValues } from "./client-side-deletion.js";
import { checkDuplicates, duplicatesIn } from "./duplicates.js";
import { checkChangedFields, checkFaults } from "./faults.js";
import { checkFrozenFields } from "./frozen-fields.js";
import { reportNotChecked } from "./not-checked.js";
import { checkClaim } from "./ownership.js";
import { checkUpdateCreates, checkUpdateVersion } from "./plain-update.js";
import {
  type ChangeCheck,
  type CheckContext,
  downgradeIfUncertain,
  type ObjectCheck,
  type Problem,
  type Verdict,
} from "./problem.js";
import { checkReplicasHandover } from "./replicas-handover.js";
import { checkSchema } from "./schema.js";
import { isSuppressedInSource } from "./suppressions.js";

const checkOwnership: ObjectCheck = (manifest, { claimsOn, rules }) => {
  const judged: JudgedClaim[] = [];
  for (const claim of isInstalledOnce(manifest) ? [] : claimsOn(manifest)) {
    const problem = checkClaim(claim, rules);
    if (problem && judged.push({ claim, problem }) > LIMITS.faults) break;
  }
  return protectLiveValues(judged);
};

const OBJECT_CHECKS: readonly ObjectCheck[] = [
  checkOwnership,
  checkFaults,
  checkSchema,
  checkDuplicates,
  checkUpdateVersion,
];
const CHANGE_CHECKS: readonly ChangeCheck[] = [
  checkReplicasHandover,
  checkChangedFields,
  checkFrozenFields,
  checkChartCrd,
  checkUpdateCreates,
];

/** What the manifests alone show, and what a server needs in order to show more. */
export interface CheckResult extends CheckContext {
  readonly verdicts: readonly Verdict[];
  /** The objects that the change touches, or bears on through a claim or a CRD. */
  readonly affectedObjects: readonly Manifest[];
  readonly hasBase: boolean;
  readonly baseVersionOf: BaseVersions;
}

export interface CheckInput {
  readonly head: RenderResult;
  readonly base?: RenderResult;
  readonly rules: RuleSet;
  readonly platform?: Platform;
  /** CRDs that the repository does not deploy. */
  readonly extraDefinitions: readonly Unit[];
}

/** Every problem of the head that the change touches or could have caused, and whether the base had it too. */
export function check(input: CheckInput): CheckResult {
  const { head, base, rules, extraDefinitions } = input;
  const context = contextOf(input);
  const inRepository = baseVersionsIn(base?.units ?? [], head.units);
  const baseVersionOf: BaseVersions = (manifest) => {
    if (!base) return undefined;
    // A CRD from outside the rendered units is one that the change does not touch.
    return extraDefinitions.includes(manifest.unit) || manifest.unit === head.writtenObjects
      ? manifest
      : inRepository(manifest);
  };
  // A switch may be set to a made-up value, so only ownership is judged behind one.
  const problemsOf = (manifest: Manifest): Problem[] =>
    worstOfEachField(
      flatMap(manifest.unit.valuesOverride ? [checkOwnership] : OBJECT_CHECKS, (run) => run(manifest, context)),
    ).filter(({ related }) => !manifest.unit.isSpeculative || related !== undefined);
  const causedIn = (manifest: Manifest, before: Manifest | undefined): Problem[] => {
    // What an unparsable document held at the base is unknown, so the change cannot be said to add it.
    if (!manifest.isInScope || (!before && base?.notChecked.some(({ origin }) => origin.file.path === manifest.file)))
      return [];
    const checks = manifest.unit.valuesOverride
      ? [checkReplicasHandover]
      : isInstalledOnce(manifest)
        ? [checkChartCrd]
        : CHANGE_CHECKS;
    return worstOfEachField(checks.flatMap((run) => run(manifest, before, context)));
  };

  const objectsInScope = head.units.flatMap((unit) => unit.objectsInScope());
  const redefined = base
    ? objectsInScope.filter((crd) => crd.groupKind === CRD && !isSameValue(crd.body, baseVersionOf(crd)?.body))
    : [];
  const direct = new Set([...objectsInScope, ...instancesOf(redefined, head.units, context.definitionOf)]);
  const earlierUnits = new Map((base ?? head).units.map((unit) => [unit.id, unit]));
  const referredTo = (unit: Unit): Manifest[] => {
    if (unit.documents().every(({ isInScope }) => isInScope)) return [];
    const before = earlierUnits.get(unit.id);
    const changes = changesIn(unit, before);
    // A claim that is gone may have hidden another on the same field.
    const released = base && before ? context.claims.referredTo(before, changes) : [];
    return [
      ...context.claims.referredTo(unit, changes),
      ...released.flatMap(({ kind, name }) => unit.named(kind, name)),
    ];
  };
  const examined = [...new Set([...direct, ...head.units.flatMap(referredTo)])];
  const judge = (manifest: Manifest): Verdict[] => {
    const problems = problemsOf(manifest);
    if (!base) return problems.map((problem) => ({ problem, isNew: true }));
    const before = baseVersionOf(manifest);
    const baseVersions = problems.length === 0 ? [] : before ? [before] : sameTemplateObjectsOf(manifest, base.units);
    const earlier = baseVersions.flatMap(problemsOf);
    const takeEarlier = (problem: Problem): boolean => {
      const index = earlier.findIndex((old) => isSameFault(old, problem));
      return index >= 0 && earlier.splice(index, 1).length > 0;
    };
    return [
      ...problems.map((problem) => ({ problem, isNew: !takeEarlier(problem) })),
      ...causedIn(manifest, before).map((problem) => ({ problem, isNew: true })),
    ];
  };
  const tally = new FindingLimit();
  const verdicts = flatMap(examined, (manifest) => tally.withinLimit(manifest, judge));
  const notChecked = [...head.notChecked, ...tally.notChecked];

  const faulty = new Set(verdicts.map(({ problem }) => problem.manifest));
  const isConcerned = (manifest: Manifest): boolean =>
    manifest.unit.valuesOverride
      ? faulty.has(manifest)
      : direct.has(manifest) || context.claimsOn(manifest).some(({ source }) => source?.manifest.isInScope);
  return {
    ...context,
    verdicts: [...verdicts, ...reportNotChecked(notChecked, base, rules)],
    affectedObjects: examined.filter((manifest) => !tally.skipped.has(manifest) && isConcerned(manifest)),
    hasBase: base !== undefined,
    baseVersionOf,
  };
}

/** One context serves both revisions: each question is answered from the revision of the object that it is about. */
function contextOf({ head, base, rules, platform, extraDefinitions }: CheckInput): CheckContext & { claims: Claims } {
  const viewOf = ({
    units,
    writtenObjects,
    sameClusterUnits,
  }: RenderResult): Pick<CheckContext, "definitionOf" | "duplicatesOf"> => ({
    definitionOf: definitionsIn([...units, ...extraDefinitions], writtenObjects),
    duplicatesOf: duplicatesIn(units, sameClusterUnits),
  });
  const [inHead, inBase] = [viewOf(head), base && viewOf(base)];
  const baseUnits = new Set(base?.units);
  const viewFor = (manifest: Manifest): typeof inHead => (inBase && baseUnits.has(manifest.unit) ? inBase : inHead);
  const definitionOf: Definitions = (manifest) => viewFor(manifest).definitionOf(manifest);
  const claims = new Claims(rules.all, platform, definitionOf);
  return {
    rules,
    claims,
    definitionOf,
    claimsOn: memoize((manifest: Manifest) => claims.on(manifest)),
    duplicatesOf: (manifest) => viewFor(manifest).duplicatesOf(manifest),
  };
}

/** Where several controllers write one field, one finding says enough. */
function worstOfEachField(problems: readonly Problem[]): Problem[] {
  if (problems.length === 0) return [];
  const isOwnField = ({ path, related, outcome }: Problem): boolean =>
    !path?.length || (outcome === "rejected" && related !== undefined);
  return [...groupBy(problems, (problem) => (isOwnField(problem) ? problem : problem.field)).values()].map((group) => {
    const kept = group.reduce((worst, next) => (isAtLeast(worst.severity, next.severity) ? worst : next));
    const related = kept.related && group.flatMap((problem) => (problem.rule === kept.rule && problem.related) || []);
    return downgradeIfUncertain({ ...kept, related });
  });
}

/** A fault that got worse, or lost its suppression, is new to the reader. */
function isSameFault(old: Problem, now: Problem): boolean {
  return (
    old.rule === now.rule &&
    old.field === now.field &&
    isAtLeast(old.severity, now.severity) &&
    !isSuppressedInSource(old)
  );
}

/** Each fault costs far more than its text, so a file's check ends at a limit, and says where. */
export class FindingLimit {
  readonly notChecked: NotChecked[] = [];
  /** The objects that lie past the end, which no server is asked about either. */
  readonly skipped = new Set<Manifest>();
  private readonly countsIn = memoize<Unit, Map<string, number>>(() => new Map());

  withinLimit(manifest: Manifest, judge: (manifest: Manifest) => Verdict[]): Verdict[] {
    const counts = this.countsIn(manifest.unit);
    const before = counts.get(manifest.file) ?? 0;
    if (before > LIMITS.faults) this.skipped.add(manifest);
    const verdicts = this.skipped.has(manifest) ? [] : judge(manifest);
    if (verdicts.length === 0) return verdicts;
    counts.set(manifest.file, before + verdicts.length);
    if (before + verdicts.length > LIMITS.faults)
      this.notChecked.push({ type: "flood", origin: manifest.trace(["kind"]), reason: String(LIMITS.faults) });
    return verdicts.slice(0, LIMITS.faults - before);
  }
}
