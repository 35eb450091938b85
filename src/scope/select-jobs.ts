// The select stage: picks the render jobs that the change affects.
import { posix } from "node:path";
import { lazy } from "../collections.js";
import { type DeployJob, keyOfSpec } from "../deployers/deploy-job.js";
import type { RevisionJobs } from "../deployers/discovery.js";
import type { BothRevisions, SelectedJobs } from "../deployers/render-jobs.js";
import { hasManifestExtension } from "../render/files.js";
import type { RenderJob } from "../render/job.js";
import type { RunContext } from "../run/context.js";
import { pathSetOf } from "../source/path-set.js";
import type { Manifest, Unit } from "../units/unit.js";
import { filesWithSameNames, withReleases } from "./affected-files.js";
import type { Discovered } from "./discover.js";

/** Rendering more than this takes long enough to say so. */
const MANY_JOBS = 20;

export function selectJobs(
  { head, base, paths, affectedFiles, affectedFromOutside, links }: Discovered,
  run: RunContext,
): BothRevisions<SelectedJobs> {
  const jobs = [...head.jobs, ...(base?.jobs ?? [])];
  const [headIds, baseIds] = [new Set(head.jobs.map(({ id }) => id)), new Set(base?.jobs.map(({ id }) => id))];

  // A run without a base would render the jobs that read these files.
  const askedFor = lazy(() => pathSetOf(withReleases(paths.filter(run.reports), [head.tree])));

  // A job's id includes a hash of its deployer's settings, so a job that one revision lacks has had them changed.
  const reconfigured = base
    ? jobs.filter((job) => headIds.has(job.id) !== baseIds.has(job.id) && job.dependsOn(askedFor()))
    : [];
  const indirectFiles = [...affectedFromOutside, ...links.files];
  const [direct, indirect] = [pathSetOf(affectedFiles), pathSetOf(indirectFiles)];
  const readsChange = (job: RenderJob): boolean =>
    job.dependsOn(direct) || (indirectFiles.length > 0 && job.dependsOn(indirect) && job.dependsOn(askedFor()));
  const affected = new Set([...reconfigured, ...jobs.filter(readsChange)].map(({ id }) => id));
  if (affected.size > MANY_JOBS) run.progress?.(`Rendering ${affected.size} charts and kustomizations.`);

  // Deployers with equal settings share a job, so one whose settings changed may have left or joined another job. If a
  // deployer was added, every job of its folder is rendered, because any of them may have had its objects.
  const keysByJob = new Map<RenderJob, string[]>(
    [...head.deployed, ...(base?.deployed ?? [])].map((job) => [job, job.specs.map(keyOfSpec)]),
  );
  const keysOf = (job: RenderJob): string[] => keysByJob.get(job) ?? [];
  const [headKeys, baseKeys] = [new Set(head.deployed.flatMap(keysOf)), new Set(base?.deployed.flatMap(keysOf))];
  const isOnlyEdited = (job: RenderJob): boolean =>
    keysByJob.has(job) && keysOf(job).every((key) => headKeys.has(key) && baseKeys.has(key));
  const editedKeys = new Set(reconfigured.flatMap(keysOf));
  for (const job of jobs) if (keysOf(job).some((key) => editedKeys.has(key))) affected.add(job.id);
  const rootOf = ({ id, deployedFrom }: RenderJob): string => deployedFrom ?? id;
  const added = reconfigured.filter((job) => headIds.has(job.id) && !isOnlyEdited(job));
  const reconfiguredRoots = new Set(added.map(rootOf));
  const isAffected = (job: RenderJob): boolean => affected.has(job.id) || reconfiguredRoots.has(rootOf(job));

  // Among plain files, a release and its autoscaler mostly lie in one folder. `links` has the other releases.
  const reached = [...affectedFiles, ...indirectFiles.filter((path) => askedFor().hasFile(path))];
  const folders = new Set(reached.filter(hasManifestExtension).map((path) => posix.dirname(path)));
  const includesRelease = (unit: Unit, { file }: Manifest): boolean =>
    !unit.valuesOverride && (unit.type !== "plain" || folders.has(posix.dirname(file)));

  const inScope = affectedFiles.filter(run.isInScope);
  const select = (all: RevisionJobs, isWanted: (job: RenderJob) => boolean): SelectedJobs => ({
    all,
    jobs: all.jobs.filter(isWanted),
    sameClusterJobs: sameClusterJobsOf(all, isAffected, inScope, links.namesakes),
    includesRelease,
  });
  return {
    head: select(head, isAffected),
    // Also render the jobs that exist only at the base, such as a root kustomization that an overlay now includes.
    // They hold the base versions of objects that moved to another unit.
    base: base && select(base, (job) => isAffected(job) || !headIds.has(job.id)),
  };
}

/**
 * Two deployers that apply one object to one cluster overwrite each other, which shows only when both are rendered.
 * So this finds the unaffected jobs that deploy to an affected cluster, and read an object with the kind and name of one in scope.
 */
function sameClusterJobsOf(
  { deployed, tree }: RevisionJobs,
  isAffected: (job: RenderJob) => boolean,
  inScope: readonly string[],
  namesakes: readonly string[],
): DeployJob[] {
  const clustersOf = ({ specs }: DeployJob): string[] => specs.flatMap(({ declaredBy }) => declaredBy.cluster ?? []);
  const clusters = new Set(deployed.filter(isAffected).flatMap(clustersOf));
  const others = deployed.filter((job) => !isAffected(job) && clustersOf(job).some((cluster) => clusters.has(cluster)));
  if (others.length === 0) return [];
  const sameNames = pathSetOf([...filesWithSameNames(inScope, tree), ...namesakes]);
  return others.filter((job) => job.dependsOn(sameNames));
}
