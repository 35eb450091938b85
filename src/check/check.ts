// The check stage: turns objects, claims and appliers into problems, without a cluster.
import { flatMap, memoize } from "../collections.js";
import type { BothRevisions } from "../deployers/render-jobs.js";
import { LIMITS } from "../limits.js";
import { reserveMemory, reserveMemoryFor } from "../memory.js";
import type { RenderResult } from "../render/job.js";
import { atMost, isAtLeast } from "../rules/severity.js";
import type { RunContext } from "../run/context.js";
import { inOwnRevision, type PairedObjects } from "../scope/affected-objects.js";
import type { BaseVersions } from "../scope/base-versions.js";
import type { Gap } from "../units/coverage.js";
import { hasRealValues } from "../units/made-up-values.js";
import type { NotChecked } from "../units/not-checked.js";
import type { Manifest, Unit } from "../units/unit.js";
import { checkDeployerPaths, withoutNoticesAt } from "./broken-paths.js";
import { checkChartCrd, isInstalledOnce } from "./chart-crd.js";
import { checkChartStrategy } from "./chart-strategy.js";
import { type JudgedClaim, protectLiveValues } from "./client-side-deletion.js";
import { checkCustomResource, checkTransitionRules, withRatcheting } from "./custom-resources.js";
import { checkCrdOrder, checkHookOrder } from "./deploy-order.js";
import { checkNamespace, checkUnsetVariables } from "./deployer-build.js";
import { checkAtomicDefaults, checkDroppedValues, checkSelfDeletingJob } from "./drift.js";
import { checkDuplicates, duplicatesIn } from "./duplicates.js";
import { checkDecryption } from "./encryption.js";
import { checkChangedFields, checkFaults } from "./faults.js";
import { checkFrozenFields } from "./frozen-fields.js";
import { type FileGap, gapsOf } from "./gaps.js";
import { checkJobImage } from "./job-image.js";
import { ownProblemsOf } from "./made-up-faults.js";
import { reportNotChecked } from "./not-checked.js";
import { checkClaim } from "./ownership.js";
import { checkUpdateCreates, checkUpdateVersion } from "./plain-update.js";
import { type ChangeCheck, type CheckContext, type ObjectCheck, type Problem } from "./problem.js";
import { checkRefusedFlags } from "./refused-flags.js";
import { checkRegeneratedPassword } from "./regenerated-password.js";
import { checkRemovedApi } from "./removed-api.js";
import { checkRepeatedKeys } from "./repeated-keys.js";
import { checkReplicasHandover } from "./replicas-handover.js";
import { checkSchema } from "./schema.js";
import { keyOfFault } from "./trial-faults.js";
import { checkUpgrade } from "./upgrade.js";
import { checkValidations } from "./validations.js";
import { withOneFindingPerBump } from "./version-bump.js";
import { isHiddenUnder } from "./visibility.js";
import { worstOfEachFieldUnder } from "./worst-of-field.js";

export const checkOwnership: ObjectCheck = (manifest, { claimsOn, rules }) => {
  const judged: JudgedClaim[] = [];
  for (const claim of isInstalledOnce(manifest) ? [] : claimsOn(manifest)) {
    const problem = checkClaim(claim, rules);
    if (problem && judged.push({ claim, problem }) > LIMITS.faults) break;
  }
  return protectLiveValues(judged);
};

/** A rule that needs code has one entry here. */
interface Check {
  readonly ofObject?: ObjectCheck;
  readonly ofChange?: ChangeCheck;
}

/** Helm never upgrades a CRD in a chart's `crds/`, so a change to one does none of the usual harm. */
const unlessInstalledOnce =
  (run: ChangeCheck): ChangeCheck =>
  (manifest, before, context) =>
    isInstalledOnce(manifest) ? [] : run(manifest, before, context);

const CHECKS: readonly Check[] = [
  { ofObject: checkOwnership },
  { ofObject: checkFaults },
  { ofObject: checkSchema },
  { ofObject: checkValidations },
  { ofObject: checkChartStrategy },
  { ofObject: checkCustomResource },
  { ofObject: checkDuplicates },
  { ofObject: checkRemovedApi },
  { ofObject: checkRepeatedKeys },
  { ofObject: checkHookOrder },
  { ofObject: checkCrdOrder },
  { ofObject: checkUpdateVersion },
  { ofObject: checkUpgrade },
  { ofObject: checkRegeneratedPassword },
  { ofObject: checkJobImage },
  { ofObject: checkDroppedValues },
  { ofObject: checkAtomicDefaults },
  { ofObject: checkSelfDeletingJob },
  { ofObject: checkNamespace },
  { ofObject: checkUnsetVariables },
  { ofObject: checkDecryption },
  { ofChange: unlessInstalledOnce(checkReplicasHandover) },
  { ofChange: unlessInstalledOnce(checkChangedFields) },
  { ofChange: unlessInstalledOnce(checkFrozenFields) },
  { ofChange: unlessInstalledOnce(checkUpdateCreates) },
  { ofChange: checkTransitionRules },
  { ofChange: checkChartCrd },
];

/** What the manifests alone show, and what a server needs in order to show more. */
export interface CheckResult extends CheckContext {
  readonly problems: readonly Problem[];
  /** What the checks skipped. It shows in the coverage, and is no finding. */
  readonly gaps: readonly FileGap[];
  /** The objects that a snapshot or a dry run should verify. */
  readonly affectedObjects: readonly Manifest[];
  readonly hasBase: boolean;
  readonly baseVersionOf: BaseVersions;
}

/** Keeps each object's problems, so that a check which was cut off can be taken up again. */
export interface Judged {
  get(manifest: Manifest): Problem[] | undefined;
  set(manifest: Manifest, problems: Problem[]): void;
}

const BYTES_PER_PROBLEM = 2000;

/** Finds the problems of the objects that the change affects, and whether the base had each of them too. */
export function check(
  objects: PairedObjects,
  rendered: BothRevisions<RenderResult>,
  run: RunContext,
  judged?: Judged,
): CheckResult {
  const { rules, config } = run;
  const { clusterVersion } = run.sandbox;
  const isHidden = isHiddenUnder(run);
  const { hasBase, claimsOn, definitionOf, definitionCopiesOf, baseVersionOf } = objects;
  const duplicatesOf = inOwnRevision(rendered, ({ units, sameClusterUnits }) => duplicatesIn(units, sameClusterUnits));
  const context: CheckContext = { rules, claimsOn, definitionOf, definitionCopiesOf, duplicatesOf, clusterVersion };
  const worstOfEachField = worstOfEachFieldUnder(config);

  const problemsOf = (manifest: Manifest): Problem[] => worstOfEachField(problemsOfObject(manifest, context));
  const problemsOfChangeTo = (manifest: Manifest): Problem[] =>
    worstOfEachField(problemsOfChange(manifest, baseVersionOf(manifest), context));

  function judge(manifest: Manifest): Problem[] {
    const problems = problemsOf(manifest);
    if (!hasBase) return problems;
    const earlier = problems.length === 0 ? [] : objects.predecessorsOf(manifest).flatMap(problemsOf);
    const takeEarlier = (problem: Problem): boolean => {
      const index = earlier.findIndex((old) => isSameFault(old, problem) && (!isHidden(old) || isHidden(problem)));
      return index >= 0 && earlier.splice(index, 1).length > 0;
    };
    return withOneFindingPerBump(
      problems.map((problem) =>
        takeEarlier(problem) ? asOld(problem) : withRatcheting(problem, baseVersionOf, context),
      ),
      objects.isComparable(manifest) ? problemsOfChangeTo(manifest) : [],
    );
  }

  function judgeOnce(manifest: Manifest): Problem[] {
    const known = judged?.get(manifest);
    if (known) return known;
    reserveMemoryFor(manifest);
    const problems = judge(manifest);
    reserveMemory(problems.length * BYTES_PER_PROBLEM);
    judged?.set(manifest, problems);
    return problems;
  }

  const limit = new FindingLimit();
  const problems = flatMap(objects.candidates, (manifest) => limit.withinLimit(manifest, judgeOnce));
  const faulty = new Set(problems.map(({ manifest }) => manifest));
  // An object from made-up values is sent to a server only to confirm a problem that it already has.
  const isWorthVerifying = (manifest: Manifest): boolean =>
    !limit.skipped.has(manifest) &&
    (hasRealValues(manifest.unit) ? objects.isAffected(manifest) : faulty.has(manifest));
  const brokenPaths = checkDeployerPaths(rendered, run);
  // Nearly every script has a command that cannot be followed. The coverage lists those, and a notice each would be noise.
  const noticed = rendered.head.notChecked.filter(({ type }) => type !== "command");
  const notChecked = reportNotChecked([...noticed, ...limit.notChecked], rendered.base, rules);
  return {
    ...context,
    problems: [
      ...problems,
      ...checkRefusedFlags(rendered, run),
      ...brokenPaths,
      ...withoutNoticesAt(brokenPaths, notChecked),
    ],
    gaps: [
      ...flatMap(objects.candidates, (manifest) => gapsOf(manifest, () => baseVersionOf(manifest), context)),
      ...limit.notChecked.map(({ origin }) => ({ file: origin.file.path, ...PAST_LIMIT })),
    ],
    affectedObjects: objects.candidates.filter(isWorthVerifying),
    hasBase,
    baseVersionOf,
  };
}

export function problemsOfObject(manifest: Manifest, context: CheckContext): Problem[] {
  return flatMap(CHECKS, ({ ofObject }) =>
    ofObject ? ownProblemsOf(manifest, (each) => ofObject(each, context)) : [],
  ).filter(isWantedByUnit);
}

export function problemsOfChange(manifest: Manifest, before: Manifest | undefined, context: CheckContext): Problem[] {
  return flatMap(CHECKS, ({ ofChange }) =>
    ofChange ? ownProblemsOf(manifest, (each) => ofChange(each, before, context), before) : [],
  )
    .filter(isWantedByUnit)
    .map((problem) => ({ ...problem, isAboutChange: true }));
}

export function isWantedByUnit(problem: Problem): boolean {
  return problem.manifest?.unit.faults?.has(keyOfFault(problem)) ?? true;
}

/** A fault behind a switch is an error only for the change that introduces it. */
function asOld(problem: Problem): Problem {
  const severity = problem.manifest?.unit.valuesOverride ? atMost(problem.severity, "warning") : problem.severity;
  return { ...problem, severity, isNew: false };
}

/** A problem that became more severe counts as new. So does a reset that a newly chosen applier makes a conflict. */
function isSameFault(old: Problem, now: Problem): boolean {
  const startsFailing =
    old.outcome === "reset" && now.outcome === "conflict" && now.manifest?.applySettings.declaredBy !== undefined;
  return !startsFailing && old.rule === now.rule && old.field === now.field && isAtLeast(old.severity, now.severity);
}

const PAST_LIMIT: Gap = {
  cause: "The file has more faults than the limit.",
  reason: `The check of this file stopped after ${LIMITS.faults} faults.`,
  help: "Correct the faults that are reported, and run again.",
};

/**
 * Reporting a problem costs far more than reading its line. So the check of a file stops at a limit, and reports where.
 */
class FindingLimit {
  readonly notChecked: NotChecked[] = [];
  /** The objects past the point where the check stopped. They are not sent to a server either. */
  readonly skipped = new Set<Manifest>();
  private readonly countsIn = memoize<Unit, Map<string, number>>(() => new Map());

  withinLimit(manifest: Manifest, judge: (manifest: Manifest) => Problem[]): Problem[] {
    const counts = this.countsIn(manifest.unit);
    const before = counts.get(manifest.file) ?? 0;
    if (before > LIMITS.faults) this.skipped.add(manifest);
    const problems = this.skipped.has(manifest) ? [] : judge(manifest);
    if (problems.length === 0) return problems;
    counts.set(manifest.file, before + problems.length);
    if (before + problems.length > LIMITS.faults)
      this.notChecked.push({
        type: "tooManyFindings",
        origin: manifest.trace(["kind"]),
        reason: String(LIMITS.faults),
      });
    return problems.slice(0, LIMITS.faults - before);
  }
}
