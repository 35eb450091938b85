import { posix } from "node:path";
import { setImmediate } from "node:timers/promises";
import { groupBy } from "../collections.js";
import { type Survey, Surveyor } from "../deployers/discovery.js";
import { type Found, mentionsDeployer } from "../deployers/find-deployers.js";
import { addReleases } from "../deployers/flux/helm-release.js";
import { repositoryIndexOf } from "../deployers/repository-index.js";
import { hasManifestExtension } from "../render/files.js";
import { combine, type RenderJob, type RenderResult } from "../render/job.js";
import { startBuilds } from "../render/kustomize/job.js";
import type { RunContext } from "../run/context.js";
import { type PathSet, pathSetOf } from "../source/path-set.js";
import { changedPaths, type Revision } from "../source/revision.js";
import type { NotChecked } from "../units/not-checked.js";
import type { Manifest, Unit } from "../units/unit.js";
import { filesOfInstances } from "./affected-files.js";
import { candidateDeployers } from "./candidate-deployers.js";
import { sameClusterUnitsOf } from "./same-cluster-units.js";

export interface Renderings {
  readonly head: RenderResult;
  readonly base?: RenderResult;
}

const MANY_JOBS = 20;

/** Renders what the subjects bear on, in both revisions at once. */
export async function render(
  revisions: { head: Revision; base?: Revision },
  settings: RunContext,
): Promise<Renderings> {
  const paths = [...new Set([...revisions.head.files.keys(), ...(revisions.base?.files.keys() ?? [])])];
  const subjects = paths.filter(settings.isInScope);
  const ofSubjects = pathSetOf(subjects);
  for (const revision of [revisions.head, revisions.base]) {
    if (revision) startBuilds(ofSubjects, { ...settings, revision });
    // A build starts only when this thread lets go.
    await setImmediate();
  }
  const after = new Surveyor(settings, revisions.head, true);
  const before = revisions.base && new Surveyor(settings, revisions.base, false);
  const released = [after, before].flatMap((surveyor) => surveyor?.releasesAffectedBy(ofSubjects) ?? []);
  const redefined = revisions.base ? filesOfInstances(subjects, after.tree, revisions.base) : [];
  const wanted = [...subjects, ...released, ...redefined];
  const pathSet = pathSetOf(wanted);
  const { head, base } = await surveyBoth(after, before, wanted, pathSet);

  const [headIds, baseIds] = [head, base].map((each) => new Set(each?.jobs.map(({ id }) => id)));
  // A deployment's id sums up its deployer's settings, so one that a revision lacks has had them changed.
  const inScope = pathSetOf(base ? paths.filter(settings.reports) : []);
  const isChanged = ({ id, dependsOn }: RenderJob): boolean =>
    base !== undefined && headIds?.has(id) !== baseIds?.has(id) && dependsOn(inScope);
  const isAffected = (job: RenderJob): boolean => job.dependsOn(pathSet) || isChanged(job);
  const affected = new Set([head, base].flatMap((each) => each?.jobs.filter(isAffected).map(({ id }) => id) ?? []));
  if (affected.size > MANY_JOBS) settings.progress?.(`Rendering ${affected.size} charts and kustomizations.`);
  // A deployer whose settings changed may share its unit with another, before or after.
  const sourceRootOf = (id: string): string => id.replace(/ #\w+$/, "");
  const changedHomes = new Set(
    [head, base].flatMap((each) => each?.jobs.filter(isChanged).map(({ id }) => sourceRootOf(id)) ?? []),
  );
  const isWanted = (id: string): boolean => affected.has(id) || changedHomes.has(sourceRootOf(id));

  // Among plain files, a release and an autoscaler belong together when they lie side by side.
  const folders = new Set(wanted.filter(hasManifestExtension).map((path) => posix.dirname(path)));
  const isReleased = (unit: Unit, { file }: Manifest): boolean =>
    !unit.valuesOverride && (unit.type !== "plain" || folders.has(posix.dirname(file)));
  // What has no recipe of its own any more, such as a root that became a base, holds what other objects were before.
  const [headRendering, baseRendering] = await Promise.all([
    cook(head, isWanted, isReleased),
    base && cook(base, (id) => isWanted(id) || !headIds?.has(id), isReleased),
  ]);
  const withRivals = async (rendering: RenderResult, survey: Survey): Promise<RenderResult> => ({
    ...rendering,
    sameClusterUnits: await sameClusterUnitsOf(survey, isWanted, subjects),
  });
  return {
    head: await withRivals(headRendering, head),
    base: base && baseRendering && (await withRivals(baseRendering, base)),
  };
}

async function surveyBoth(
  after: Surveyor,
  before: Surveyor | undefined,
  wanted: readonly string[],
  pathSet: PathSet,
): Promise<{ head: Survey; base?: Survey }> {
  const earlier = before?.tree.revision;
  const changed = earlier ? [...changedPaths(earlier, after.tree.revision)] : [];
  const narrowed = candidateDeployers([...new Set([...wanted, ...changed])], after.tree, earlier);
  const few = narrowed && (await after.findDeployers(narrowed));
  if (few && (await wereAllBuilt(few)) && !mayDiffer(few, changed, earlier)) {
    const head = after.survey(few);
    // What seems to have no deployer may have one that was left out.
    const isCovered =
      !head.uncovered.some((job) => job.dependsOn(pathSet)) &&
      head.plain.units.every((unit) => unit.objectsInScope().length === 0);
    if (isCovered) return { head, base: before?.survey(few) };
  }
  const found = await after.findDeployers();
  const foundBefore = before && mayDiffer(found, changed, earlier) ? await before.findDeployers() : found;
  return { head: after.survey(found), base: before?.survey(foundBefore) };
}

async function wereAllBuilt({ jobsWithDeployers }: Found): Promise<boolean> {
  const rendered = await Promise.all(jobsWithDeployers.map((job) => job.render()));
  return rendered.every(({ units }, index) => units.some(({ id }) => id === jobsWithDeployers[index]?.id));
}

/** Whether the base may have other deployers than the head. */
function mayDiffer(
  { jobsWithDeployers, deployers }: Found,
  changed: readonly string[],
  base: Revision | undefined,
): boolean {
  const pathSet = pathSetOf(changed);
  return (
    jobsWithDeployers.some((job) => job.dependsOn(pathSet)) ||
    deployers.some(({ file }) => pathSet.hasFile(file)) ||
    changed.flatMap((path) => (hasManifestExtension(path) && base?.files.get(path)) || []).some(mentionsDeployer)
  );
}

async function cook(
  { tree, plain, jobs, notChecked }: Survey,
  isWanted: (id: string) => boolean,
  isReleased: (unit: Unit, release: Manifest) => boolean,
): Promise<RenderResult> {
  const parts = await Promise.all(jobs.filter(({ id }) => isWanted(id)).map((job) => job.render()));
  const rendered = combine([plain, ...parts]);
  const units = [...new Set(rendered.units)];
  const released = await Promise.all(
    units.map((unit) => addReleases(unit, (release) => isReleased(unit, release), tree)),
  );
  return {
    units,
    writtenObjects: repositoryIndexOf(tree).unit,
    releases: released.flatMap(({ releases }) => releases),
    notChecked: saidOnce([...notChecked, ...rendered.notChecked, ...released.flatMap((each) => each.notChecked)]),
  };
}

/** Many units meet the same obstacle in a base that they share. */
function saidOnce(notChecked: readonly NotChecked[]): NotChecked[] {
  const keyOf = ({ type, reason, origin, unit, content }: NotChecked): string =>
    [type, reason, origin.file.path, origin.start, type === "failed" && unit?.id, content].join("\n");
  return [...groupBy(notChecked, keyOf).values()].map(([first]) => first);
}
