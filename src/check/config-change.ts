// The base and the head are compared under the head's configuration, so that an edit to it does not look like a change
// to the objects. What that edit itself brings about shows only in a whole run of the base under its own configuration.
import { groupBy } from "../collections.js";
import { isAtLeast, type Severity } from "../rules/severity.js";
import type { RunContext } from "../run/context.js";
import { identityOf } from "../units/unit.js";
import type { CheckResult } from "./check.js";
import type { Problem } from "./problem.js";
import { isHiddenUnder } from "./visibility.js";
import { problemsIn } from "./without-base.js";

/** Marks as new the problems that the base did not report under its own configuration. */
export async function withConfigChange(checked: CheckResult, run: RunContext): Promise<CheckResult> {
  const { baseSettings, workspace } = run;
  if (!baseSettings || !workspace.change) return checked;
  const baseRun = { ...run, ...baseSettings };
  const isHiddenAtBase = isHiddenUnder(baseRun);
  const atBase = await problemsIn(workspace.change.base, baseRun.reports, baseRun);
  const earlier = groupBy(atBase?.filter((problem) => !isHiddenAtBase(problem)) ?? [], keyOf);
  const { head } = workspace;
  const wasShown = (problem: Problem): boolean =>
    earlier.get(keyOf(problem))?.some((old) => {
      const [place, oldPlace] = [placeOf(problem), placeOf(old)];
      const hasMoved = !head.files.has(oldPlace) && !head.hasFolder(oldPlace);
      return (
        (place === oldPlace || hasMoved || (run.isTouched(place) && run.isTouched(oldPlace))) &&
        isAtLeast(severityOf(old, baseRun), severityOf(problem, run))
      );
    }) ?? atBase === undefined;
  const isHidden = isHiddenUnder(run);
  const problems = checked.problems.flatMap((problem) => {
    if (problem.isNew || isHidden(problem)) return problem;
    // Only a run with a base looks for files that no kustomization lists.
    if (problem.rule.id !== "not-checked" && !wasShown(problem)) return { ...problem, isNew: true };
    // The whole repository was rendered, but its old gaps are not what the change is about.
    return problem.manifest || run.isTouched(problem.origin().file.path) ? problem : [];
  });
  return { ...checked, problems };
}

function keyOf({ rule, manifest, field }: Problem): string {
  return [rule.id, manifest && identityOf(manifest), field].join("\n");
}

function placeOf({ manifest, origin }: Problem): string {
  return manifest?.sourceRoot ?? origin().file.path;
}

function severityOf({ rule, severity }: Problem, { config }: RunContext): Severity {
  const configured = config.rules[rule.id];
  return configured === undefined || configured === "off" ? severity : configured;
}
