import { posix } from "node:path";
import { setImmediate } from "node:timers/promises";
import { groupBy } from "../collections.js";
import { type Survey, Surveyor } from "../deployers/discovery.js";
import { type Found, mentionsDeployer } from "../deployers/find-deployers.js";
import { addReleases } from "../deployers/flux/helm-release.js";
import { catalogOf } from "../deployers/repository-index.js";
import { hasManifestExtension } from "../render/files.js";
import { combine, type Recipe, type Rendering } from "../render/job.js";
import { startBuilds } from "../render/kustomize/job.js";
import type { RenderSettings } from "../run/context.js";
import { type Interest, interestIn } from "../source/path-set.js";
import { changedPaths, type Revision } from "../source/revision.js";
import type { Obstacle } from "../units/not-checked.js";
import type { Manifest, Unit } from "../units/unit.js";
import { filesOfInstances } from "./affected-files.js";
import { shortlist } from "./candidate-deployers.js";
import { rivalsOf } from "./same-cluster-units.js";

export interface Renderings {
  readonly head: Rendering;
  readonly base?: Rendering;
}

const MANY_RECIPES = 20;

/** Renders what the subjects bear on, in both revisions at once. */
export async function render(
  revisions: { head: Revision; base?: Revision },
  settings: RenderSettings,
): Promise<Renderings> {
  const paths = [...new Set([...revisions.head.files.keys(), ...(revisions.base?.files.keys() ?? [])])];
  const subjects = paths.filter(settings.isSubject);
  const ofSubjects = interestIn(subjects);
  for (const revision of [revisions.head, revisions.base]) {
    if (revision) startBuilds(ofSubjects, { ...settings, revision });
    // A build starts only when this thread lets go.
    await setImmediate();
  }
  const after = new Surveyor(settings, revisions.head, true);
  const before = revisions.base && new Surveyor(settings, revisions.base, false);
  const released = [after, before].flatMap((surveyor) => surveyor?.releasesAffectedBy(ofSubjects) ?? []);
  const redefined = revisions.base ? filesOfInstances(subjects, after.context, revisions.base) : [];
  const wanted = [...subjects, ...released, ...redefined];
  const interest = interestIn(wanted);
  const { head, base } = await surveyBoth(after, before, wanted, interest);

  const [headIds, baseIds] = [head, base].map((each) => new Set(each?.recipes.map(({ id }) => id)));
  // A deployment's id sums up its deployer's settings, so one that a revision lacks has had them changed.
  const inScope = interestIn(base ? paths.filter(settings.reports) : []);
  const isChanged = ({ id, dependsOn }: Recipe): boolean =>
    base !== undefined && headIds?.has(id) !== baseIds?.has(id) && dependsOn(inScope);
  const isAffected = (recipe: Recipe): boolean => recipe.dependsOn(interest) || isChanged(recipe);
  const affected = new Set([head, base].flatMap((each) => each?.recipes.filter(isAffected).map(({ id }) => id) ?? []));
  if (affected.size > MANY_RECIPES) settings.progress?.(`Rendering ${affected.size} charts and kustomizations.`);
  // A deployer whose settings changed may share its unit with another, before or after.
  const homeOf = (id: string): string => id.replace(/ #\w+$/, "");
  const changedHomes = new Set(
    [head, base].flatMap((each) => each?.recipes.filter(isChanged).map(({ id }) => homeOf(id)) ?? []),
  );
  const isWanted = (id: string): boolean => affected.has(id) || changedHomes.has(homeOf(id));

  // Among plain files, a release and an autoscaler belong together when they lie side by side.
  const folders = new Set(wanted.filter(hasManifestExtension).map((path) => posix.dirname(path)));
  const isReleased = (unit: Unit, { file }: Manifest): boolean =>
    !unit.trial && (unit.type !== "plain" || folders.has(posix.dirname(file)));
  // What has no recipe of its own any more, such as a root that became a base, holds what other objects were before.
  const [headRendering, baseRendering] = await Promise.all([
    cook(head, isWanted, isReleased),
    base && cook(base, (id) => isWanted(id) || !headIds?.has(id), isReleased),
  ]);
  const withRivals = async (rendering: Rendering, survey: Survey): Promise<Rendering> => ({
    ...rendering,
    rivals: await rivalsOf(survey, isWanted, subjects),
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
  interest: Interest,
): Promise<{ head: Survey; base?: Survey }> {
  const earlier = before?.context.revision;
  const changed = earlier ? [...changedPaths(earlier, after.context.revision)] : [];
  const narrowed = shortlist([...new Set([...wanted, ...changed])], after.context, earlier);
  const few = narrowed && (await after.findDeployers(narrowed));
  if (few && (await wereAllBuilt(few)) && !mayDiffer(few, changed, earlier)) {
    const head = after.survey(few);
    // What seems to have no deployer may have one that was left out.
    const isCovered =
      !head.uncovered.some((recipe) => recipe.dependsOn(interest)) &&
      head.plain.units.every((unit) => unit.subjects().length === 0);
    if (isCovered) return { head, base: before?.survey(few) };
  }
  const found = await after.findDeployers();
  const foundBefore = before && mayDiffer(found, changed, earlier) ? await before.findDeployers() : found;
  return { head: after.survey(found), base: before?.survey(foundBefore) };
}

async function wereAllBuilt({ carriers }: Found): Promise<boolean> {
  const cooked = await Promise.all(carriers.map((recipe) => recipe.cook()));
  return cooked.every(({ units }, index) => units.some(({ id }) => id === carriers[index]?.id));
}

/** Whether the base may have other deployers than the head. */
function mayDiffer({ carriers, deployers }: Found, changed: readonly string[], base: Revision | undefined): boolean {
  const interest = interestIn(changed);
  return (
    carriers.some((recipe) => recipe.dependsOn(interest)) ||
    deployers.some(({ file }) => interest.hasFile(file)) ||
    changed.flatMap((path) => (hasManifestExtension(path) && base?.files.get(path)) || []).some(mentionsDeployer)
  );
}

async function cook(
  { context, plain, recipes, obstacles }: Survey,
  isWanted: (id: string) => boolean,
  isReleased: (unit: Unit, release: Manifest) => boolean,
): Promise<Rendering> {
  const parts = await Promise.all(recipes.filter(({ id }) => isWanted(id)).map((recipe) => recipe.cook()));
  const cooked = combine([plain, ...parts]);
  const units = [...new Set(cooked.units)];
  const released = await Promise.all(
    units.map((unit) => addReleases(unit, (release) => isReleased(unit, release), context)),
  );
  return {
    units,
    catalog: catalogOf(context).unit,
    releases: released.flatMap(({ releases }) => releases),
    obstacles: saidOnce([...obstacles, ...cooked.obstacles, ...released.flatMap((each) => each.obstacles)]),
  };
}

/** Many units meet the same obstacle in a base that they share. */
function saidOnce(obstacles: readonly Obstacle[]): Obstacle[] {
  const keyOf = ({ type, reason, origin, unit, content }: Obstacle): string =>
    [type, reason, origin.file.path, origin.start, type === "failed" && unit?.id, content].join("\n");
  return [...groupBy(obstacles, keyOf).values()].map(([first]) => first);
}
