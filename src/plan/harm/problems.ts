// Turns the steps that do harm into problems.
import { downgradeIfUncertain, type Problem } from "../../check/problem.js";
import { lazy } from "../../collections.js";
import { fill } from "../../rules/expression.js";
import type { RuleSet } from "../../rules/rule-set.js";
import { type Manifest, titleOf } from "../../units/unit.js";
import { code } from "../../words.js";
import type { Changes } from "../changes.js";
import type { Step } from "../step.js";
import type { Successors } from "../successors.js";
import { Causes } from "./cause.js";
import { harmOfDeletions } from "./deletions.js";
import { type Harm, renamedCopiesOf } from "./harm.js";
import { harmOfMoves } from "./moves.js";
import { claimsLeftBehind } from "./stateful-sets.js";

export function harmIn(steps: readonly Step[], all: Changes, successors: Successors, rules: RuleSet): Problem[] {
  const { trees } = all;
  const causes = new Causes(trees);
  const heirsOf = ({ step, heir = step.successor?.object }: Harm): Manifest[] =>
    heir ? [heir] : [...successors.arrivalsOf(step.object).map(({ object }) => object), ...renamedCopiesOf(step)];

  const harms = [...harmOfDeletions(steps, all), ...steps.flatMap(claimsLeftBehind), ...harmOfMoves(steps, all)];
  return harms.map((harm) => {
    const { says, step, words, doubt } = harm;
    const { object } = step;
    const rule = rules.get(harm.rule);
    const bindings = { title: titleOf(object), reason: step.reason, ...words };
    const isFileGone = !trees.head.revision.files.has(object.file);
    const sentences = [
      fill(rule.messages[says] ?? rule.summary, bindings),
      isFileGone && step.action === "delete" ? `It was in ${code(object.file)}.` : "",
    ];
    const problem: Problem = {
      rule,
      severity: rule.severity,
      evidence: "static",
      isNew: true,
      isAboutChange: true,
      // Flux uninstalls the release whoever applies the HelmRelease.
      holdsForAnyApplier: says === "reinstall",
      subject: `${object.kind}/${object.name}`,
      manifest: object,
      origin: lazy(() => causes.originOf(step, heirsOf(harm))),
      deletedAt: isFileGone ? lazy(() => object.trace(["kind"])) : undefined,
      message: sentences.join(" ").replace(/\s+/g, " ").trim(),
      help: fill(rule.snippets[says] ?? rule.advice, bindings),
    };
    return downgradeIfUncertain(problem, doubt);
  });
}
