// Several rules can object to one field, as when two controllers write it. One finding is then enough.
import { groupBy } from "../collections.js";
import { ignoresOf } from "../config/policy.js";
import type { Config } from "../config/schema.js";
import { isAtLeast } from "../rules/severity.js";
import { downgradeIfUncertain, type Problem } from "./problem.js";
import { isSuppressedInSource } from "./suppressions.js";

/**
 * Returns a function that keeps the most severe of an object's problems for each field. A problem that the user has
 * silenced, or given another severity, never takes the place of another rule's problem.
 */
export function worstOfEachFieldUnder(config: Config): (problems: readonly Problem[]) => Problem[] {
  const isIgnored = ignoresOf(config);
  const isOverruled = (problem: Problem): boolean =>
    (config.rules[problem.rule.id] ?? problem.severity) !== problem.severity ||
    isSuppressedInSource(problem) ||
    isIgnored(problem.rule.id, problem.origin().file.path, problem.manifest);
  // Finding a suppression comment takes a second parse, so it is done only where rules compete.
  const splitByPolicy = (group: readonly Problem[]): (readonly Problem[])[] =>
    group.every(({ rule }) => rule === group[0]?.rule)
      ? [group]
      : [...groupBy(group, (problem) => isOverruled(problem) && problem.rule).values()];
  return (problems) =>
    problems.length === 0
      ? []
      : [...groupBy(problems, (problem) => (standsAlone(problem) ? problem : problem.field)).values()]
          .flatMap(splitByPolicy)
          .map(worstOf);
}

/** A wrong type fails every apply. If an old finding on its field could hide it, the change that adds it would pass. */
function standsAlone({ rule, path, related, outcome }: Problem): boolean {
  return !path?.length || (outcome === "rejected" && related !== undefined) || rule.id === "wrong-type";
}

function worstOf(group: readonly Problem[]): Problem {
  const kept = group.reduce((worst, next) => (isAtLeast(worst.severity, next.severity) ? worst : next));
  const related = kept.related && group.flatMap((problem) => (problem.rule === kept.rule && problem.related) || []);
  return downgradeIfUncertain({ ...kept, related });
}
