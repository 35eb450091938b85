import { memoize } from "../collections.js";
import { CRD } from "../kubernetes/kinds.js";
import type { Manifest, Unit } from "../manifest/unit.js";
import { isSameValue } from "../manifest/value.js";
import type { Rendering } from "../render/rendering.js";
import { Claims } from "../rules/claims.js";
import type { Rulebook } from "../rules/rulebook.js";
import { isAtLeast } from "../rules/severity.js";
import { checkChartCrd, isInstalledOnce } from "./chart-crd.js";
import type { ChangeCheck, CheckContext, ObjectCheck } from "./context.js";
import { type Counterparts, counterpartsIn, namesakesOf } from "./counterparts.js";
import { definitionsIn, instancesOf } from "./definitions.js";
import { withDoubts } from "./doubts.js";
import { judgeObstacles } from "./obstacles.js";
import { judgeClaim } from "./ownership.js";
import { checkUpdateCreates, checkUpdateVersion } from "./plain-update.js";
import type { Problem, Verdict } from "./problem.js";
import { checkReplicasHandover } from "./replicas-handover.js";
import { isSuppressedInSource } from "./suppressions.js";

const checkOwnership: ObjectCheck = (manifest, { claimsOn, rules }) =>
  isInstalledOnce(manifest) ? [] : claimsOn(manifest).flatMap((claim) => judgeClaim(claim, rules) ?? []);

const OBJECT_CHECKS: readonly ObjectCheck[] = [checkOwnership, checkUpdateVersion];
const CHANGE_CHECKS: readonly ChangeCheck[] = [checkReplicasHandover, checkChartCrd, checkUpdateCreates];

/** What the manifests alone show, and what a server needs in order to show more. */
export interface Analysis extends CheckContext {
  readonly verdicts: readonly Verdict[];
  /** The objects that the change touches, or bears on through a claim or a CRD. */
  readonly concerned: readonly Manifest[];
  readonly hasBase: boolean;
  readonly counterpartOf: Counterparts;
}

export interface CheckInput {
  readonly head: Rendering;
  readonly base?: Rendering;
  readonly rules: Rulebook;
  /** CRDs that the repository does not deploy. */
  readonly extraDefinitions: readonly Unit[];
}

/** Every problem of the head that the change touches or could have caused, and whether the base had it too. */
export function check({ head, base, rules, extraDefinitions }: CheckInput): Analysis {
  const claims = new Claims(rules.all);
  const baseUnits = new Set(base?.units);
  const [inHead, inBase] = [
    definitionsIn([...head.units, ...extraDefinitions]),
    definitionsIn([...baseUnits, ...extraDefinitions]),
  ];
  const context: CheckContext = {
    rules,
    claimsOn: memoize((manifest: Manifest) => claims.on(manifest)),
    definitionOf: (manifest) => (baseUnits.has(manifest.unit) ? inBase : inHead)(manifest),
  };
  // A switch may be set to a made-up value, so only ownership is judged behind one.
  const problemsOf = (manifest: Manifest): Problem[] =>
    (manifest.unit.trial ? [checkOwnership] : OBJECT_CHECKS)
      .flatMap((run) => run(manifest, context))
      .map((problem) => withDoubts(problem));
  const inRepository = counterpartsIn([...baseUnits], head.units);
  const counterpartOf: Counterparts = (manifest) =>
    !base ? undefined : extraDefinitions.includes(manifest.unit) ? manifest : inRepository(manifest);

  const subjects = new Set(head.units.flatMap((unit) => unit.subjects()));
  const examined = [...new Set([...subjects, ...head.units.flatMap((unit) => [...claims.referredTo(unit)])])];
  const verdicts = examined.flatMap((manifest): Verdict[] => {
    const problems = problemsOf(manifest);
    if (!base) return problems.map((problem) => ({ problem, isNew: true }));
    const before = counterpartOf(manifest);
    const earlier =
      problems.length > 0 ? (before ? [before] : namesakesOf(manifest, base.units)).flatMap(problemsOf) : [];
    // What an unparsable document held at the base is unknown, so the change cannot be said to add it.
    const isComparable =
      subjects.has(manifest) && (before ?? !base.obstacles.some(({ origin }) => origin.file.path === manifest.file));
    const caused = isComparable
      ? (manifest.unit.trial ? [checkReplicasHandover] : CHANGE_CHECKS)
          .flatMap((run) => run(manifest, before, context))
          .map((problem) => withDoubts(problem))
      : [];
    return [
      ...problems.map((problem) => ({ problem, isNew: !earlier.some((old) => isSameFault(old, problem)) })),
      ...caused.map((problem) => ({ problem, isNew: true })),
    ];
  });
  const faulty = new Set(verdicts.map(({ problem }) => problem.manifest));
  const concerned = examined.filter((manifest) =>
    manifest.unit.trial
      ? faulty.has(manifest)
      : subjects.has(manifest) ||
        context.claimsOn(manifest).some(({ source }) => source && subjects.has(source.manifest)),
  );
  const redefined = concerned.filter(
    (manifest) => manifest.groupKind === CRD && base && !isSameValue(manifest.body, counterpartOf(manifest)?.body),
  );
  return {
    ...context,
    verdicts: [...verdicts, ...judgeObstacles(head, base, rules)],
    concerned: [...new Set([...concerned, ...instancesOf(redefined, head.units, context.definitionOf)])],
    hasBase: base !== undefined,
    counterpartOf,
  };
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
