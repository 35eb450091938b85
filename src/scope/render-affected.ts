// Discovers, selects and renders. What a change affects can show only in the output, as when a chart prints a CRD that
// another chart's objects use. Then the three stages run again, with those files added.
import { type BothRevisions, render, type RenderObserver, type SelectedJobs } from "../deployers/render-jobs.js";
import type { RenderResult } from "../render/job.js";
import type { RunContext } from "../run/context.js";
import { discover, type Discovered, type LinkedFiles, NO_LINKS } from "./discover.js";
import { linkedFilesOf } from "./linked-files.js";
import { selectJobs } from "./select-jobs.js";
import { affectsEverything, filesTreatedDifferently } from "./wider-scope.js";

export interface Affected {
  readonly discovered: Discovered;
  readonly jobs: BothRevisions<SelectedJobs>;
  readonly rendered: BothRevisions<RenderResult>;
}

export async function renderAffected(
  run: RunContext,
  observer?: RenderObserver,
  links: LinkedFiles = NO_LINKS,
): Promise<Affected> {
  const [scoped, discovered] = await discoverWithWiderScope(run, links, observer);
  observer?.onListed(discovered);
  const jobs = selectJobs(discovered, scoped);
  const affected = { discovered, jobs, rendered: await render(jobs, scoped, observer) };
  const more = run.hasBase && scoped.isInScope !== run.reports ? linkedFilesOf(affected, links) : undefined;
  return more ? renderAffected(scoped, observer, more) : affected;
}

/** Puts in scope the files that the change leaves alone, but has deployed in another way. */
async function discoverWithWiderScope(
  run: RunContext,
  links: LinkedFiles,
  observer?: RenderObserver,
): Promise<[RunContext, Discovered]> {
  const withScope = async (isInScope: RunContext["isInScope"]): Promise<[RunContext, Discovered]> => {
    const scoped = { ...run, isInScope };
    return [scoped, await discover(scoped, undefined, links, observer)];
  };
  if (affectsEverything(run)) return withScope(run.reports);
  const discovered = await discover(run, undefined, links, observer);
  const { head, base } = discovered;
  // Without any deployer, the default applier is no longer a guess, so warnings anywhere may become errors.
  if (base?.hasDeployers && !head.hasDeployers) return withScope(run.reports);
  const added = new Set(
    filesTreatedDifferently(discovered).filter((path) => run.reports(path) && !run.isInScope(path)),
  );
  return added.size > 0 ? withScope((path) => run.isInScope(path) || added.has(path)) : [run, discovered];
}
