// Finds out what one revision deploys, and by whom, rendering no more than that takes.
import { lazy, memoize } from "../collections.js";
import type { Detected } from "../deployers/deployer.js";
import { helmReleaseDeployer } from "../deployers/flux.js";
import { kappTreatment } from "../deployers/kapp.js";
import type { Manifest } from "../manifest/unit.js";
import { textAt } from "../manifest/value.js";
import { matcherOf } from "../source/globs.js";
import { candidatesIn, hasManifestExtension, mentions } from "./files.js";
import { catalogOf, HELM_RELEASE, objectsOf } from "./gitops/catalog.js";
import { deploymentsOf, findDeployers } from "./gitops/discover.js";
import { inputsOf, localChartOf } from "./gitops/helm-release.js";
import { type Chart, chartDependsOn, familyOf } from "./helm/chart.js";
import { chartRecipe } from "./helm/recipe.js";
import { kustomizeRecipes } from "./kustomize/recipe.js";
import { Layout } from "./layout.js";
import { renderPlain } from "./plain.js";
import {
  type Interest,
  interestIn,
  type Obstacle,
  type Recipe,
  type RenderContext,
  type Rendering,
} from "./rendering.js";

export interface Survey {
  readonly context: RenderContext;
  readonly plain: Rendering;
  readonly recipes: readonly Recipe[];
  readonly obstacles: readonly Obstacle[];
  /** What was found by rendering, and what had to be rendered for it. */
  readonly found: Awaited<ReturnType<typeof findDeployers>>;
  /** The files of the HelmReleases that a change to other files bears on. */
  readonly releasesAffectedBy: (interest: Interest) => string[];
}

/** `known` spares the search for deployers, where no file that could make one differs. */
export async function survey(given: Omit<RenderContext, "usersOf">, known?: Survey["found"]): Promise<Survey> {
  const usersOf = memoize((path: string): string[] => {
    const interest = interestIn([path]);
    return result.recipes.filter((recipe) => recipe.dependsOn(interest)).map(({ id }) => id);
  });
  const result = await surveyWith(withKappRules({ ...given, usersOf }), known);
  return result;
}

async function surveyWith(scouting: RenderContext, known: Survey["found"] | undefined): Promise<Survey> {
  const layout = new Layout(scouting);
  const defaultsIn = (context: RenderContext, charts: readonly Chart[]): Recipe[] => [
    ...kustomizeRecipes(context),
    ...charts.map((chart) => chartRecipe(chart, context)),
  ];
  const defaults = defaultsIn(scouting, layout.charts());
  const plain = renderPlain(scouting, layout);
  const found = known ?? (await findDeployers(plain.units, defaults, scouting));
  const releases = objectsOf(catalogOf(scouting).unit, HELM_RELEASE).map((release) => ({
    release,
    chart: localChartOf(release, catalogOf(scouting)),
  }));
  if (found.deployers.length + releases.length === 0)
    return { context: scouting, plain, recipes: defaults, obstacles: [], found, releasesAffectedBy: () => [] };

  const context = withGuesses(scouting);
  const { deployments, obstacles } = deploymentsOf(found.deployers, context);
  const covered = new Map<string, Detected>([
    ...releases.flatMap(({ release, chart }) =>
      chart ? familyOf(chart).map((member) => [member.chart.folder, helmReleaseDeployer(release)] as const) : [],
    ),
    ...deployments.flatMap(({ sources, detected }) =>
      sources.flatMap((source) => source.covers().map((path) => [path, detected] as const)),
    ),
  ]);
  // A chart with test values of its own is published for others to install, whoever deploys it here.
  const isPublished = ({ folder, files }: Chart): boolean =>
    [...files.keys()].some((path) => path.startsWith("ci/")) ||
    context.config.charts.some(({ path }) => matcherOf([path])(folder));
  const uncovered = defaultsIn(
    context,
    layout.charts().filter((chart) => !covered.has(chart.folder) || isPublished(chart)),
  ).filter(({ id }) => !covered.has(id));
  return {
    context,
    plain: renderPlain(context, layout, covered),
    recipes: [...deployments, ...uncovered],
    obstacles,
    found,
    releasesAffectedBy: (interest) =>
      releases.flatMap(({ release, chart }) =>
        (chart && chartDependsOn(chart, interest)) || inputsOf(release, catalogOf(context)).some(interest.hasFile)
          ? release.file
          : [],
      ),
  };
}

/** Where deployers exist, what none of them covers may well be deployed by one that cannot be seen. */
function withGuesses(context: RenderContext): RenderContext {
  return {
    ...context,
    deployerAt(path, detected) {
      const deployer = context.deployerAt(path, detected);
      const isGuess = deployer.isAssumed || (detected?.reason === deployer.reason && !detected.declaredBy);
      return isGuess
        ? { ...deployer, isGuess, reason: "a guess, as no deployer in the repository is seen to cover it" }
        : deployer;
    },
  };
}

function withKappRules(context: RenderContext): RenderContext {
  const configs = lazy(() =>
    [...context.revision.files]
      .flatMap(([path, file]) =>
        hasManifestExtension(path) && context.reads(path) && mentions(file, /rebaseRules/) ? candidatesIn(file) : [],
      )
      .flatMap(({ value }) => (textAt(value, "apiVersion")?.startsWith("kapp.k14s.io/") ? [value] : [])),
  );
  return {
    ...context,
    deployerAt(path, detected) {
      const deployer = context.deployerAt(path, detected);
      return deployer.applier === "kapp"
        ? { ...deployer, treatmentOf: (manifest: Manifest, field) => kappTreatment(configs(), manifest, field) }
        : deployer;
    },
  };
}
