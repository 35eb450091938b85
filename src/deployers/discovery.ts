// Finds out what one revision deploys, and by whom, rendering no more than that takes.
import { memoize, memoizeWeakly } from "../collections.js";
import { Layout } from "../render/file-roles.js";
import { hasManifestExtension } from "../render/files.js";
import { type Chart, chartDependsOn, familyOf } from "../render/helm/chart.js";
import { chartRecipe } from "../render/helm/job.js";
import type { Recipe, Rendering } from "../render/job.js";
import { kustomizeRecipes } from "../render/kustomize/job.js";
import { plainUnitsOf, renderPlain } from "../render/plain.js";
import type { RenderContext, RenderSettings } from "../run/context.js";
import type { Shortlist } from "../scope/candidate-deployers.js";
import { matcherOf } from "../source/globs.js";
import { type Interest, interestIn } from "../source/path-set.js";
import type { Revision } from "../source/revision.js";
import { type Deployer, type Detected, toolOf } from "../units/apply-settings.js";
import type { Obstacle } from "../units/not-checked.js";
import type { Manifest } from "../units/unit.js";
import type { Deployment } from "./deploy-job.js";
import { deployerFilesIn, discoveryOf, distinct, findDeployers, type Found } from "./find-deployers.js";
import { helmReleaseDeployer } from "./flux/apply-settings.js";
import { inputsOf } from "./flux/helm-release.js";
import { type ChartChoice, chartChoiceOf } from "./flux/release-chart.js";
import { withKappRules } from "./kapp/kapp.js";
import { catalogOf, HELM_RELEASE } from "./repository-index.js";

export interface Survey {
  readonly context: RenderContext;
  readonly plain: Rendering;
  readonly recipes: readonly Recipe[];
  /** Those of the recipes that no deployer is behind. */
  readonly uncovered: readonly Recipe[];
  readonly obstacles: readonly Obstacle[];
}

/** One revision, before its deployers are known. */
export class Surveyor {
  readonly context: RenderContext;
  private readonly layout: Layout;
  private readonly releases: readonly { release: Manifest; choice: ChartChoice }[];
  private recipes: readonly Recipe[] = [];
  private deployments: readonly Deployment[] = [];

  constructor(settings: RenderSettings, revision: Revision, isHead: boolean) {
    const configuredAt = withKappRules(settings.deployerAt, () =>
      [...revision.files].flatMap(([path, file]) => (hasManifestExtension(path) && settings.reads(path) ? file : [])),
    );
    const isSyncedByArgo = memoize((path: string): boolean => {
      const interest = interestIn([path]);
      return this.deployments.some(({ detected, dependsOn }) => toolOf(detected) === "argocd" && dependsOn(interest));
    });
    const deployerAt: RenderContext["deployerAt"] = (path, detected) => {
      const deployer = configuredAt(path, detected);
      return deployer.applier === "helm3" ? { ...deployer, isSyncedByArgo } : deployer;
    };
    const usersOf = memoize((path: string): string[] => {
      const interest = interestIn([path]);
      return this.recipes.filter((recipe) => recipe.dependsOn(interest)).map(({ id }) => id);
    });
    this.context = { ...settings, revision, isHead, deployerAt, usersOf };
    this.layout = new Layout(this.context);
    const catalog = catalogOf(this.context);
    this.releases = catalog
      .written(HELM_RELEASE)
      .filter(({ file }) => this.layout.belongingOf(file).type !== "unlisted")
      .map((release) => ({ release, choice: chartChoiceOf(release, catalog) }));
  }

  /** The files of the HelmReleases that a change to other files bears on. */
  releasesAffectedBy(interest: Interest): string[] {
    return this.releases.flatMap(({ release, choice }) =>
      (choice.local && chartDependsOn(choice.local, interest)) ||
      inputsOf(release, choice, catalogOf(this.context)).some(interest.hasFile)
        ? release.file
        : [],
    );
  }

  async findDeployers(few?: Shortlist): Promise<Found> {
    const files = few?.files ?? deployerFilesIn(this.context);
    if (files.length === 0) return { deployers: [], carriers: [] };
    const context = few ? { ...this.context, revision: few.revision } : this.context;
    const units = plainUnitsOf(files, context, this.layout);
    return findDeployers(interestIn(files), units, defaultsIn(context, this.layout.charts()), context);
  }

  survey({ deployers }: Found): Survey {
    const context = deployers.length + this.releases.length > 0 ? withGuesses(this.context) : this.context;
    const discoveries = deployers.map((deployer) => discoveryOf(deployer, this.context));
    const deployments = distinct(
      discoveries.flatMap((discovery) => discovery.deployments),
      context,
    );
    const covered = new Map<string, Detected>([
      ...this.releases.flatMap(({ release, choice: { local } }) =>
        local ? familyOf(local).map(({ chart }) => [chart.folder, helmReleaseDeployer(release)] as const) : [],
      ),
      ...deployments.flatMap(({ sources, detected }) =>
        sources.flatMap((source) => source.covers().map((path) => [path, detected] as const)),
      ),
    ]);
    // A chart with test values of its own is published for others to install, whoever deploys it here.
    const isPublished = ({ folder, files }: Chart): boolean =>
      [...files.keys()].some((path) => path.startsWith("ci/")) ||
      context.config.charts.some(({ path }) => matcherOf([path])(folder));
    const charts = this.layout.charts().filter((chart) => !covered.has(chart.folder) || isPublished(chart));
    const uncovered = defaultsIn(context, charts).filter(({ id }) => !covered.has(id));
    this.deployments = deployments;
    this.recipes = [...deployments, ...uncovered];
    return {
      context,
      plain: renderPlain(context, this.layout, covered),
      recipes: this.recipes,
      uncovered,
      obstacles: discoveries.flatMap(({ obstacles }) => obstacles()),
    };
  }
}

function defaultsIn(context: RenderContext, charts: readonly Chart[]): Recipe[] {
  return [...kustomizeRecipes(context), ...charts.map((chart) => chartRecipe(chart, context))];
}

const GUESS = "a guess, as no deployer in the repository is seen to cover it";

const guessed = memoizeWeakly((deployer: Deployer) => ({ ...deployer, isGuess: true, reason: GUESS }));

/** Where deployers exist, what none of them covers may well be deployed by one that cannot be seen. */
function withGuesses(context: RenderContext): RenderContext {
  return {
    ...context,
    deployerAt(path, detected) {
      const deployer = context.deployerAt(path, detected);
      const isGuess = deployer.isAssumed || (detected?.reason === deployer.reason && !detected.declaredBy);
      return isGuess ? guessed(deployer) : deployer;
    },
  };
}
