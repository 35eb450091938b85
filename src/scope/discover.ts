// The discover stage: finds what each revision deploys and who deploys it, rendering no more than the change calls for.
import { posix } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { DeployJob } from "../deployers/deploy-job.js";
import { deployerFilesIn, discoverInFiles, searchedKindsIn } from "../deployers/deployers.js";
import { DeployerDiscovery, type RevisionJobs } from "../deployers/discovery.js";
import { findDeployers, type FoundDeployers, installersOf } from "../deployers/find-deployers.js";
import type { BothRevisions, RenderObserver } from "../deployers/render-jobs.js";
import type { RenderJob } from "../render/job.js";
import { KUSTOMIZATION_NAMES } from "../render/kustomize/graph.js";
import { RENDERERS, rootJobsIn } from "../render/renderers.js";
import { type RunContext, type Tree, treeOf } from "../run/context.js";
import { type PathSet, pathSetOf } from "../source/path-set.js";
import { changedPaths, Revision } from "../source/revision.js";
import { affectedFilesOf, namesLostBy } from "./affected-files.js";
import { candidateDeployers } from "./candidate-deployers.js";

/** The kinds that a deployer can refer to: its values, its variables and its source. */
const DEPLOYER_INPUT = /^(?:ConfigMap|Secret|Bucket|HelmChart|ResourceSetInputProvider|\w+Repository|\w*Artifact\w*)$/;

/** Files that the change reaches only by way of what it renders. */
export interface LinkedFiles {
  /** What reads one of these is checked. */
  readonly files: readonly string[];
  /** What reads one of these is rendered only to see whether it declares a changed object a second time. */
  readonly namesakes: readonly string[];
}

export const NO_LINKS: LinkedFiles = { files: [], namesakes: [] };

interface ListedJobs extends BothRevisions<RevisionJobs> {
  /** Whether the search covered the deployers of these files. */
  readonly hasDeployersOf: (paths: readonly string[]) => boolean;
}

export interface Discovered extends ListedJobs {
  /** Every path in either revision. */
  readonly paths: readonly string[];
  /** Every path that differs between the revisions, in scope or not. */
  readonly changedFiles: readonly string[];
  /** The files that are in scope, and the unchanged files whose objects they bear on. */
  readonly affectedFiles: readonly string[];
  /** The same for the changed files that are excluded, vendored or outside the given paths. */
  readonly affectedFromOutside: readonly string[];
  readonly links: LinkedFiles;
}

export async function discover(
  run: RunContext,
  revisions = revisionsOf(run),
  links = NO_LINKS,
  observer?: RenderObserver,
): Promise<Discovered> {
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
  // Without any object that deploys others, the jobs are known before a single manifest is parsed.
  const isSimple = !(await mayHaveDeployers(head.tree)) && !(base && (await mayHaveDeployers(base.tree)));
  const listed = isSimple && {
    head: await head.listJobs([]),
    base: await base?.listJobs([]),
    hasDeployersOf: () => true,
  };
  if (listed) observer?.onListed(listed);
  const changedFiles = revisions.base ? [...changedPaths(revisions.base, revisions.head)] : [];
  const outside = changedFiles.filter((path) => !changed.hasFile(path));
  const files = {
    changedFiles,
    affectedFiles: affectedFilesOf(inScope, head.tree, base?.tree),
    affectedFromOutside: affectedFilesOf(outside, head.tree, base?.tree),
    links,
  };
  return { paths, ...files, ...(listed || (await listJobs(head, base, files))) };
}

/** A command can install a remote chart that makes deployers, without any file that holds one. */
async function mayHaveDeployers(tree: Tree): Promise<boolean> {
  return tree.once(deployerFilesIn).length > 0 || (await installersOf(pathSetOf([]), tree)).length > 0;
}

/** When only standard input is given, no file of the repository counts. */
function revisionsOf({ workspace: { patterns, head, change } }: RunContext): BothRevisions<Revision> {
  return patterns.length > 0 ? { head, base: change?.base } : { head: new Revision(new Map()) };
}

async function listJobs(
  head: DeployerDiscovery,
  base: DeployerDiscovery | undefined,
  { changedFiles: changed, affectedFiles, affectedFromOutside, links }: Omit<Discovered, keyof ListedJobs | "paths">,
): Promise<ListedJobs> {
  const { tree } = head;
  const reached = [...new Set([...affectedFiles, ...affectedFromOutside, ...links.files])];

  // First try with only the deployers that seem to be near the change.
  const mayNarrow = !base || !mayLoseDeployerInputs(changed, tree, base.tree);
  const candidates = mayNarrow ? candidateDeployers(reached, links.namesakes, tree, base?.tree.revision) : undefined;
  const near =
    candidates && (await findDeployers(candidates.files, treeOf({ ...tree, revision: candidates.revision }), tree));
  if (near && (await wereAllBuilt(near, tree)) && !(await mayDifferAtBase(near, changed, tree, base?.tree))) {
    const jobs = await head.listJobs(near.declarations);
    // If a changed file has no deployer, its deployer may have been left out, and all of them must be searched.
    const affected = pathSetOf(reached);
    const isCovered =
      !jobs.uncovered.some((job) => job.dependsOn(affected)) &&
      !(await tree.once(discoverInFiles)).some((found) =>
        found.jobs.some((job) => isOnlyFromFiles(job, jobs, affected)),
      ) &&
      jobs.plain.units.every((unit) => unit.objectsInScope().length === 0);
    if (isCovered)
      return { head: jobs, base: await base?.listJobs(near.declarations), hasDeployersOf: candidates.covers };
  }

  const findAll = (each: Tree): Promise<FoundDeployers> => findDeployers(each.once(deployerFilesIn), each);
  const found = await findAll(tree);
  const foundAtBase =
    base && (await mayDifferAtBase(found, changed, tree, base.tree)) ? await findAll(base.tree) : found;
  return {
    head: await head.listJobs(found.declarations),
    base: await base?.listJobs(foundAtBase.declarations),
    hasDeployersOf: () => true,
  };
}

/** A command that deploys a changed folder does not show that no Flux or Argo CD object deploys it too. */
function isOnlyFromFiles(job: RenderJob, { deployed }: RevisionJobs, affected: PathSet): boolean {
  const isDeclaredByObject = ({ deployedFrom, specs }: DeployJob): boolean =>
    deployedFrom === job.deployedFrom && specs.some(({ declaredBy }) => declaredBy.object);
  return job.dependsOn(affected) && !deployed.some(isDeclaredByObject);
}

async function wereAllBuilt({ jobsWithDeployers }: FoundDeployers, tree: Tree): Promise<boolean> {
  const isBuilt = async (job: RenderJob): Promise<boolean> =>
    (await job.render(tree.once(searchedKindsIn))).units.some(({ id }) => id === job.id);
  return (await Promise.all(jobsWithDeployers.map(isBuilt))).every(Boolean);
}

/** Whether the base may have other deployers than those that were found at the head. */
async function mayDifferAtBase(
  found: FoundDeployers,
  changed: readonly string[],
  head: Tree,
  base?: Tree,
): Promise<boolean> {
  if (!base) return false;
  const [paths, deployerFiles] = [pathSetOf(changed), pathSetOf(base.once(deployerFilesIn))];
  if (!(await mayHaveDeployers(base))) return found.declarations.length > 0;
  return (
    found.jobsWithDeployers.some((job) => job.dependsOn(paths)) ||
    found.declarations.some(({ file }) => paths.hasFile(file)) ||
    changed.some(deployerFiles.hasFile) ||
    mayLoseDeployerInputs(changed, head, base) ||
    // A kustomization may have listed a deployer only at the base.
    rootJobsIn(base).some((job) => job.dependsOn(paths) && job.dependsOn(deployerFiles)) ||
    (await installersOf(deployerFiles, base)).some(({ file }) => paths.hasFile(file))
  );
}

/** The head does not show who read an object or a kustomization that is gone, such as a ConfigMap of variables. */
function mayLoseDeployerInputs(changed: readonly string[], head: Tree, base: Tree): boolean {
  return changed.some(
    (path) =>
      (KUSTOMIZATION_NAMES.includes(posix.basename(path)) && !head.revision.files.has(path)) ||
      namesLostBy(path, head.revision, base.revision).some(({ kind }) => DEPLOYER_INPUT.test(kind)),
  );
}
