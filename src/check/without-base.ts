import { SetupError } from "../errors.js";
import type { RunContext } from "../run/context.js";
import { pairObjects } from "../scope/affected-objects.js";
import { renderAffected } from "../scope/render-affected.js";
import type { PathMatcher } from "../source/globs.js";
import type { Revision } from "../source/revision.js";
import { check } from "./check.js";
import type { Problem } from "./problem.js";
import { withSearchedValues } from "./search-stage.js";

/**
 * The problems that a run without a base finds in some files of a revision. Returns nothing if that run cannot be made,
 * as when the configuration names a file that the revision lacks.
 */
export async function problemsIn(
  head: Revision,
  isInScope: PathMatcher,
  run: RunContext,
): Promise<readonly Problem[] | undefined> {
  const alone: RunContext = {
    ...run,
    workspace: { ...run.workspace, head, change: undefined },
    isTouched: () => true,
    isInScope,
    hasBase: false,
    baseSettings: undefined,
    progress: undefined,
  };
  try {
    const { jobs, rendered: written } = await renderAffected(alone);
    const rendered = await withSearchedValues(jobs, written, alone);
    return check(pairObjects(rendered, alone), rendered, alone).problems;
  } catch (error) {
    if (error instanceof SetupError) return undefined;
    throw error;
  }
}
