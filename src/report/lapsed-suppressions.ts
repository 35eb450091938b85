// A change can leave a suppression comment unused without touching its file, as when it deletes an autoscaler.
import type { Problem } from "../check/problem.js";
import { problemsIn } from "../check/without-base.js";
import type { RunContext } from "../run/context.js";
import type { Revision } from "../source/revision.js";
import type { Manifest } from "../units/unit.js";
import { unusedSuppressions } from "./unused-suppressions.js";

/** `judged` are the objects that the change affects, and `problems` all that was found in them. */
export async function lapsedSuppressions(
  judged: readonly Manifest[],
  problems: readonly Problem[],
  run: RunContext,
): Promise<Problem[]> {
  const { head, change } = run.workspace;
  if (!change) return [];
  const untouched = [...new Set(judged.map(({ file }) => file))]
    .filter((path) => run.reports(path) && !run.isTouched(path))
    .flatMap((path) => head.files.get(path) ?? []);
  const files = new Set(unusedSuppressions(untouched, problems, run.rules).map(({ origin }) => origin().file));
  if (files.size === 0) return [];

  // A unit that the change does not affect may still need the comment, so all that read these files are rendered.
  async function unusedIn(revision: Revision, settings: RunContext): Promise<Problem[]> {
    const own = [...files].filter(({ path }) => settings.reports(path));
    const paths = new Set(own.map(({ path }) => path));
    const found = await problemsIn(revision, (path) => paths.has(path), settings);
    return found ? unusedSuppressions(own, found, settings.rules) : [];
  }
  const placeOf = ({ origin }: Problem): string => `${origin().file.path}:${origin().start}`;
  const earlier = new Set((await unusedIn(change.base, { ...run, ...run.baseSettings })).map(placeOf));
  return (await unusedIn(head, run)).filter((problem) => !earlier.has(placeOf(problem)));
}
