import { groupBy } from "../collections.js";
import type { Manifest, Unit } from "../manifest/unit.js";
import type { Revision } from "../source/revision.js";
import { deployerFilesIn } from "./gitops/discover.js";
import { addReleases } from "./gitops/helm-release.js";
import {
  combine,
  interestIn,
  type Obstacle,
  type Recipe,
  type RenderContext,
  type Rendering,
  type RenderSettings,
} from "./rendering.js";
import { type Survey, survey } from "./survey.js";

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
  const head = await survey({ ...settings, revision: revisions.head, isHead: true });
  const base =
    revisions.base && (await surveyBase(head, { ...settings, revision: revisions.base, isHead: false }, paths));
  const surveys = base ? [head, base] : [head];

  const subjects = paths.filter(settings.isSubject);
  const subjectInterest = interestIn(subjects);
  const interest = interestIn([...subjects, ...surveys.flatMap((each) => each.releasesAffectedBy(subjectInterest))]);
  const [headIds, baseIds] = [head, base].map((each) => new Set(each?.recipes.map(({ id }) => id)));
  // A deployment's id sums up its deployer's settings, so one that the base lacks has had them changed.
  const inScope = interestIn(base ? paths.filter(settings.reports) : []);
  const isAffected = (recipe: Recipe): boolean =>
    recipe.dependsOn(interest) || (!baseIds?.has(recipe.id) && recipe.dependsOn(inScope));
  const affected = new Set(surveys.flatMap(({ recipes }) => recipes.filter(isAffected).map(({ id }) => id)));
  if (affected.size > MANY_RECIPES) settings.progress?.(`Rendering ${affected.size} charts and kustomizations.`);

  const cook = async (
    { context, plain, recipes, obstacles }: Survey,
    isWanted: (id: string) => boolean,
  ): Promise<Rendering> => {
    const cooked = combine([
      plain,
      ...(await Promise.all(recipes.filter(({ id }) => isWanted(id)).map((recipe) => recipe.cook()))),
    ]);
    const units = [...new Set(cooked.units)];
    const isReleased = (unit: Unit) => (release: Manifest) =>
      !unit.trial && (unit.type !== "plain" || interest.hasFile(release.file));
    const released = await Promise.all(units.map((unit) => addReleases(unit, isReleased(unit), context)));
    return { units, obstacles: saidOnce([...obstacles, ...cooked.obstacles, ...released.flat()]) };
  };
  // What has no recipe of its own any more, such as a root that became a base, holds what other objects were before.
  const [after, before] = await Promise.all([
    cook(head, (id) => affected.has(id)),
    base && cook(base, (id) => affected.has(id) || !headIds?.has(id)),
  ]);
  return { head: after, base: before };
}

function surveyBase(head: Survey, context: Omit<RenderContext, "usersOf">, paths: readonly string[]): Promise<Survey> {
  const { revision } = context;
  const changed = interestIn(
    paths.filter((path) => revision.files.get(path) !== head.context.revision.files.get(path)),
  );
  const { carriers, deployers } = head.found;
  const mayDiffer =
    carriers.some((recipe) => recipe.dependsOn(changed)) ||
    deployers.some(({ file }) => changed.hasFile(file)) ||
    deployerFilesIn(context).some(changed.hasFile);
  return survey(context, mayDiffer ? undefined : head.found);
}

/** Many units meet the same obstacle in a base that they share. */
function saidOnce(obstacles: readonly Obstacle[]): Obstacle[] {
  const keyOf = ({ type, reason, origin, unit, content }: Obstacle): string =>
    [type, reason, origin.file.path, origin.start, type === "failed" && unit?.id, content].join("\n");
  return [...groupBy(obstacles, keyOf).values()].map(([first]) => first);
}
