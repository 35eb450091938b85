import { memoize } from "../collections.js";
import type { Manifest } from "../manifest/unit.js";
import type { Rendering } from "../render/rendering.js";
import { Claims } from "../rules/claims.js";
import type { Rulebook } from "../rules/rulebook.js";
import { isAtLeast } from "../rules/severity.js";
import { checkChartCrd, isInstalledOnce } from "./chart-crd.js";
import type { ChangeCheck, CheckContext, ObjectCheck } from "./context.js";
import { counterpartsIn } from "./counterparts.js";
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
}

/** Every problem of the head that the change touches or could have caused, and whether the base had it too. */
export function check(head: Rendering, base: Rendering | undefined, rules: Rulebook): Verdict[] {
  const claims = new Claims(rules.all);
  const context: CheckContext = { rules, claimsOn: memoize((manifest: Manifest) => claims.on(manifest)) };
  const problemsOf = (manifest: Manifest): Problem[] => OBJECT_CHECKS.flatMap((run) => run(manifest, context));
  const counterpartOf = base && counterpartsIn(base.units, head.units);

  const subjects = new Set(head.units.flatMap((unit) => unit.subjects()));
  const examined = new Set([...subjects, ...head.units.flatMap((unit) => [...claims.referredTo(unit)])]);
  const verdicts = [...examined].flatMap((manifest): Verdict[] => {
    const problems = problemsOf(manifest);
    if (!counterpartOf) return problems.map((problem) => ({ problem, isNew: true }));
    const before = counterpartOf(manifest);
    const earlier = before && problems.length > 0 ? problemsOf(before) : [];
    const caused = subjects.has(manifest) ? CHANGE_CHECKS.flatMap((run) => run(manifest, before, context)) : [];
    return [
      ...problems.map((problem) => ({ problem, isNew: !earlier.some((old) => isSameFault(old, problem)) })),
      ...caused.map((problem) => ({ problem, isNew: true })),
    ];
  });
  return [...verdicts, ...judgeObstacles(head, base, rules)];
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
