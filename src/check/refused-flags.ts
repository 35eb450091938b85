// Reports the deploy commands whose flags make them fail, whatever they deploy.
import { groupBy } from "../collections.js";
import type { BothRevisions } from "../deployers/render-jobs.js";
import type { RenderResult } from "../render/job.js";
import { fill } from "../rules/expression.js";
import type { RunContext } from "../run/context.js";
import type { RefusedFlags } from "../units/refused-flags.js";
import { code } from "../words.js";
import type { Problem } from "./problem.js";

export function checkRefusedFlags({ head, base }: BothRevisions<RenderResult>, run: RunContext): Problem[] {
  const earlier = groupBy(distinct(base?.refusedFlags), keyOf);
  return distinct(head.refusedFlags).flatMap((refused): Problem | [] => {
    const { says, flag, origin, isVersionAssumed = false } = refused;
    const isNew = earlier.get(keyOf(refused))?.pop() === undefined;
    if (!run.reports(origin.file.path) || !(isNew || run.isTouched(origin.file.path))) return [];
    const rule = run.rules.get("refused-flags");
    const words = { flag: code(flag), isVersionAssumed };
    return {
      rule,
      isNew,
      severity: isVersionAssumed ? "notice" : rule.severity,
      evidence: "static",
      origin: () => origin,
      message: fill(rule.messages[says] ?? rule.summary, words),
      help: fill(rule.snippets[says] ?? rule.advice, words),
    };
  });
}

function keyOf({ says, origin, isVersionAssumed = false }: RefusedFlags): string {
  return [says, origin.file.path, isVersionAssumed].join("\n");
}

/** A command in a loop or a matrix is read many times. */
function distinct(all: readonly RefusedFlags[] = []): RefusedFlags[] {
  return [...groupBy(all, (each) => `${keyOf(each)} ${each.origin.start}`).values()].map(([first]) => first);
}
