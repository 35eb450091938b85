import { groupBy } from "../collections.js";
import { ancestorsOf } from "../source/folders.js";
import type { Revision } from "../source/revision.js";
import { chartRecipe } from "./helm/recipe.js";
import { kustomizeRecipes } from "./kustomize/recipe.js";
import { Layout } from "./layout.js";
import { renderPlain } from "./plain.js";
import {
  combine,
  type Interest,
  type Obstacle,
  type Recipe,
  type RenderContext,
  type Rendering,
  type RenderSettings,
} from "./rendering.js";

export interface Renderings {
  readonly head: Rendering;
  readonly base?: Rendering;
}

/** Renders what the subjects bear on, in both revisions at once. */
export async function render(
  revisions: { head: Revision; base?: Revision },
  settings: RenderSettings,
): Promise<Renderings> {
  const interest = interestIn([revisions.head, ...(revisions.base ? [revisions.base] : [])], settings);
  const head = survey({ ...settings, revision: revisions.head, isHead: true });
  const base = revisions.base && survey({ ...settings, revision: revisions.base, isHead: false });
  const headIds = new Set(head.recipes.map(({ id }) => id));
  const affected = new Set(
    [...head.recipes, ...(base?.recipes ?? [])].filter((recipe) => recipe.dependsOn(interest)).map(({ id }) => id),
  );
  if (affected.size > MANY_RECIPES) settings.progress?.(`Rendering ${affected.size} charts and kustomizations.`);

  const cook = async ({ plain, recipes }: Survey, isWanted: (id: string) => boolean): Promise<Rendering> => {
    const { units, obstacles } = combine([
      plain,
      ...(await Promise.all(recipes.filter(({ id }) => isWanted(id)).map((recipe) => recipe.cook()))),
    ]);
    return { units: [...new Set(units)], obstacles: saidOnce(obstacles) };
  };
  // A root that has since become a base of another holds what that one's objects were before.
  const [after, before] = await Promise.all([
    cook(head, (id) => affected.has(id)),
    base && cook(base, (id) => affected.has(id) || !headIds.has(id)),
  ]);
  return { head: after, base: before };
}

const MANY_RECIPES = 20;

interface Survey {
  readonly plain: Rendering;
  readonly recipes: readonly Recipe[];
}

function survey(context: RenderContext): Survey {
  const layout = new Layout(context);
  return {
    plain: renderPlain(context, layout),
    recipes: [...kustomizeRecipes(context), ...layout.charts().map((chart) => chartRecipe(chart, context))],
  };
}

function interestIn(revisions: readonly Revision[], { isSubject }: RenderSettings): Interest {
  const files = new Set(revisions.flatMap((revision) => [...revision.files.keys()].filter(isSubject)));
  const folders = new Set([...files].flatMap(ancestorsOf));
  return { hasFile: (path) => files.has(path), hasFileIn: (folder) => folders.has(folder) };
}

/** Many units meet the same obstacle in a base that they share. */
function saidOnce(obstacles: readonly Obstacle[]): Obstacle[] {
  const keyOf = ({ type, reason, origin, unit }: Obstacle): string =>
    [type, reason, origin.file.path, origin.start, type === "failed" && unit?.id].join("\n");
  return [...groupBy(obstacles, keyOf).values()].map(([first]) => first);
}
