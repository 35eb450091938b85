import { memoize } from "../collections.js";
import type { Manifest, Unit } from "../manifest/unit.js";
import type { Rendering } from "../render/rendering.js";
import { Claims } from "../rules/claims.js";
import type { Rulebook } from "../rules/rulebook.js";
import { isAtLeast } from "../rules/severity.js";
import { checkChartCrd, isInstalledOnce } from "./chart-crd.js";
import type { ChangeCheck, CheckContext, ObjectCheck } from "./context.js";
import { type Counterparts, counterpartsIn } from "./counterparts.js";
import { definitionsIn } from "./definitions.js";
import { problemOfObstacle } from "./obstacles.js";
import { judgeClaim } from "./ownership.js";
import { checkUpdateCreates, checkUpdateVersion } from "./plain-update.js";
import type { Problem } from "./problem.js";
import { checkReplicasHandover } from "./replicas-handover.js";
import { isSuppressedInSource } from "./suppressions.js";

const checkOwnership: ObjectCheck = (manifest, { claimsOn, rules }) =>
  isInstalledOnce(manifest) ? [] : claimsOn(manifest).flatMap((claim) => judgeClaim(claim, rules) ?? []);

const OBJECT_CHECKS: readonly ObjectCheck[] = [checkOwnership, checkUpdateVersion];
const CHANGE_CHECKS: readonly ChangeCheck[] = [checkReplicasHandover, checkChartCrd, checkUpdateCreates];

export interface Verdict {
  readonly problem: Problem;
  readonly isNew: boolean;
  /** The user's own cluster refuses it, so the next deploy fails whether or not it is new. */
  readonly isLive?: boolean;
}

/** What the manifests alone show, and what a server needs in order to show more. */
export interface Analysis extends CheckContext {
  readonly verdicts: readonly Verdict[];
  /** The objects that the change touches, or bears on through a claim. */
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
  const problemsOf = (manifest: Manifest): Problem[] => OBJECT_CHECKS.flatMap((run) => run(manifest, context));
  const inRepository = counterpartsIn([...baseUnits], head.units);
  const counterpartOf: Counterparts = (manifest) =>
    !base ? undefined : extraDefinitions.includes(manifest.unit) ? manifest : inRepository(manifest);

  const subjects = new Set(head.units.flatMap((unit) => unit.subjects()));
  const examined = [...new Set([...subjects, ...head.units.flatMap((unit) => [...claims.referredTo(unit)])])];
  const verdicts = examined.flatMap((manifest): Verdict[] => {
    const problems = problemsOf(manifest);
    if (!base) return problems.map((problem) => ({ problem, isNew: true }));
    const before = counterpartOf(manifest);
    const earlier = before && problems.length > 0 ? problemsOf(before) : [];
    // What an unparsable document held at the base is unknown, so the change cannot be said to add it.
    const isComparable =
      subjects.has(manifest) && (before ?? !base.obstacles.some(({ origin }) => origin.file.path === manifest.file));
    const caused = isComparable ? CHANGE_CHECKS.flatMap((run) => run(manifest, before, context)) : [];
    return [
      ...problems.map((problem) => ({ problem, isNew: !earlier.some((old) => isSameFault(old, problem)) })),
      ...caused.map((problem) => ({ problem, isNew: true })),
    ];
  });
  const concerned = examined.filter(
    (manifest) =>
      subjects.has(manifest) ||
      context.claimsOn(manifest).some(({ source }) => source && subjects.has(source.manifest)),
  );
  return {
    ...context,
    verdicts: [...verdicts, ...judgeObstacles(head, base, rules)],
    concerned,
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

/** A document that does not parse has no identity, so it is matched by its fault and the text of its line. */
function judgeObstacles(head: Rendering, base: Rendering | undefined, rules: Rulebook): Verdict[] {
  const keyOf = ({ type, reason, origin: { file, start, isUnreadable } }: Rendering["obstacles"][number]): string =>
    [type, reason, isUnreadable ? file.path : file.lineText(file.positionAt(start).line).trim()].join("\n");
  const earlier = base?.obstacles.map(keyOf) ?? [];
  return head.obstacles.map((obstacle) => {
    const index = earlier.indexOf(keyOf(obstacle));
    if (index >= 0) earlier.splice(index, 1);
    return { problem: problemOfObstacle(obstacle, rules), isNew: index < 0 };
  });
}
