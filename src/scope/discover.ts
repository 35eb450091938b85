// The discover stage: finds what each revision deploys and who deploys it, rendering no more than the change calls for.
import { setImmediate } from "node:timers/promises";
import { deployerFilesIn, mayDeclareDeployer } from "../deployers/deployers.js";
import { DeployerDiscovery, type RevisionJobs } from "../deployers/discovery.js";
import { findDeployers, type FoundDeployers } from "../deployers/find-deployers.js";
import type { BothRevisions } from "../deployers/render-jobs.js";
import type { RenderJob } from "../render/job.js";
import { RENDERERS } from "../render/renderers.js";
import { type RunContext, type Tree, treeOf } from "../run/context.js";
import { pathSetOf } from "../source/path-set.js";
import { changedPaths, Revision } from "../source/revision.js";
import { affectedFilesOf } from "./affected-files.js";
import { candidateDeployers } from "./candidate-deployers.js";

export interface Discovered extends BothRevisions<RevisionJobs> {
  /** Every path in either revision. */
  readonly paths: readonly string[];
  /** The files that are in scope, and the unchanged files whose objects they bear on. */
  readonly affectedFiles: readonly string[];
}

export async function discover(run: RunContext, revisions = revisionsOf(run)): Promise<Discovered> {
  const paths = [...new Set([...revisions.head.files.keys(), ...(revisions.base?.files.keys() ?? [])])];
  const inScope = paths.filter(run.isInScope);
  const head = new DeployerDiscovery(run, revisions.head, true);
  const base = revisions.base && new DeployerDiscovery(run, revisions.base, false);

  const changed = pathSetOf(inScope);
  for (const { tree } of base ? [head, base] : [head]) {
    for (const renderer of RENDERERS) renderer.startEarly?.(changed, tree);
    // A child process starts only when this thread is free.
    await setImmediate();
  }
  const affectedFiles = affectedFilesOf(inScope, head.tree, base?.tree);
  return { paths, affectedFiles, ...(await listJobs(head, base, affectedFiles)) };
}

/** When only standard input is given, no file of the repository counts. */
function revisionsOf({ workspace: { patterns, head, change } }: RunContext): BothRevisions<Revision> {
  return patterns.length > 0 ? { head, base: change?.base } : { head: new Revision(new Map()) };
}

async function listJobs(
  head: DeployerDiscovery,
  base: DeployerDiscovery | undefined,
  affectedFiles: readonly string[],
): Promise<BothRevisions<RevisionJobs>> {
  const { tree } = head;
  const earlier = base?.tree.revision;
  const changed = earlier ? [...changedPaths(earlier, tree.revision)] : [];

  // First try with only the deployers that seem to be near the change.
  const candidates = candidateDeployers([...new Set([...affectedFiles, ...changed])], tree, earlier);
  const near =
    candidates && (await findDeployers(candidates.files, treeOf({ ...tree, revision: candidates.revision }), tree));
  if (near && (await wereAllBuilt(near)) && !mayDifferAtBase(near, changed, earlier)) {
    const jobs = head.listJobs(near.declarations);
    // If a changed file has no deployer, its deployer may have been left out, and all of them must be searched.
    const affected = pathSetOf(affectedFiles);
    const isCovered =
      !jobs.uncovered.some((job) => job.dependsOn(affected)) &&
      jobs.plain.units.every((unit) => unit.objectsInScope().length === 0);
    if (isCovered) return { head: jobs, base: base?.listJobs(near.declarations) };
  }

  const findAll = (each: Tree): Promise<FoundDeployers> => findDeployers(each.once(deployerFilesIn), each);
  const found = await findAll(tree);
  const foundAtBase = base && mayDifferAtBase(found, changed, earlier) ? await findAll(base.tree) : found;
  return { head: head.listJobs(found.declarations), base: base?.listJobs(foundAtBase.declarations) };
}

async function wereAllBuilt({ jobsWithDeployers }: FoundDeployers): Promise<boolean> {
  const isBuilt = async (job: RenderJob): Promise<boolean> =>
    (await job.render()).units.some(({ id }) => id === job.id);
  return (await Promise.all(jobsWithDeployers.map(isBuilt))).every(Boolean);
}

/** Whether the base may have other deployers than those that were found at the head. */
function mayDifferAtBase(found: FoundDeployers, changed: readonly string[], base: Revision | undefined): boolean {
  const paths = pathSetOf(changed);
  return (
    found.jobsWithDeployers.some((job) => job.dependsOn(paths)) ||
    found.declarations.some(({ file }) => paths.hasFile(file)) ||
    changed.some((path) => {
      const file = base?.files.get(path);
      return file !== undefined && mayDeclareDeployer(path, file);
    })
  );
}
