// Finds out what one revision deploys, and by whom, rendering no more than that takes.
import { memoize, memoizeWeakly } from "../collections.js";
import { Layout } from "../render/file-roles.js";
import { hasManifestExtension } from "../render/files.js";
import { type Chart, chartDependsOn, withSubcharts } from "../render/helm/chart.js";
import { chartJob } from "../render/helm/job.js";
import type { RenderJob, RenderResult } from "../render/job.js";
import { kustomizeJobs } from "../render/kustomize/job.js";
import { plainUnitsOf, renderPlain } from "../render/plain.js";
import type { RunContext, Tree } from "../run/context.js";
import type { CandidateDeployers } from "../scope/candidate-deployers.js";
import { matcherOf } from "../source/globs.js";
import { type PathSet, pathSetOf } from "../source/path-set.js";
import type { Revision } from "../source/revision.js";
import { type ApplySettings, type DetectedSettings, toolOf } from "../units/apply-settings.js";
import type { NotChecked } from "../units/not-checked.js";
import type { Manifest } from "../units/unit.js";
import type { DeployJob } from "./deploy-job.js";
import { deployerFilesIn, discoveryOf, distinct, findDeployers, type Found } from "./find-deployers.js";
import { helmReleaseSettings } from "./flux/apply-settings.js";
import { inputsOf } from "./flux/helm-release.js";
import { type ChartChoice, chartChoiceOf } from "./flux/release-chart.js";
import { withKappRules } from "./kapp/kapp.js";
import { HELM_RELEASE, repositoryIndexOf } from "./repository-index.js";

export interface Survey {
  readonly tree: Tree;
  readonly plain: RenderResult;
  readonly jobs: readonly RenderJob[];
  /** Those of the recipes that no deployer is behind. */
  readonly uncovered: readonly RenderJob[];
  readonly notChecked: readonly NotChecked[];
}

/** One revision, before its deployers are known. */
export class Surveyor {
  readonly tree: Tree;
  private readonly layout: Layout;
  private readonly releases: readonly { release: Manifest; choice: ChartChoice }[];
  private jobs: readonly RenderJob[] = [];
  private deployed: readonly DeployJob[] = [];

  constructor(settings: RunContext, revision: Revision, isHead: boolean) {
    const configuredAt = withKappRules(settings.applySettingsAt, () =>
      [...revision.files].flatMap(([path, file]) => (hasManifestExtension(path) && settings.reads(path) ? file : [])),
    );
    const isSyncedByArgo = memoize((path: string): boolean => {
      const pathSet = pathSetOf([path]);
      return this.deployed.some(({ detected, dependsOn }) => toolOf(detected) === "argocd" && dependsOn(pathSet));
    });
    const applySettingsAt: Tree["applySettingsAt"] = (path, detected) => {
      const deployer = configuredAt(path, detected);
      return deployer.applier === "helm3" ? { ...deployer, isSyncedByArgo } : deployer;
    };
    const usersOf = memoize((path: string): string[] => {
      const pathSet = pathSetOf([path]);
      return this.jobs.filter((job) => job.dependsOn(pathSet)).map(({ id }) => id);
    });
    this.tree = { ...settings, revision, isHead, applySettingsAt, usersOf };
    this.layout = new Layout(this.tree);
    const repository = repositoryIndexOf(this.tree);
    this.releases = repository
      .written(HELM_RELEASE)
      .filter(({ file }) => this.layout.roleOf(file).type !== "unlisted")
      .map((release) => ({ release, choice: chartChoiceOf(release, repository) }));
  }

  /** The files of the HelmReleases that a change to other files bears on. */
  releasesAffectedBy(pathSet: PathSet): string[] {
    return this.releases.flatMap(({ release, choice }) =>
      (choice.local && chartDependsOn(choice.local, pathSet)) ||
      inputsOf(release, choice, repositoryIndexOf(this.tree)).some(pathSet.hasFile)
        ? release.file
        : [],
    );
  }

  async findDeployers(few?: CandidateDeployers): Promise<Found> {
    const files = few?.files ?? deployerFilesIn(this.tree);
    if (files.length === 0) return { deployers: [], jobsWithDeployers: [] };
    const tree = few ? { ...this.tree, revision: few.revision } : this.tree;
    const units = plainUnitsOf(files, tree, this.layout);
    return findDeployers(pathSetOf(files), units, defaultsIn(tree, this.layout.charts()), tree);
  }

  survey({ deployers }: Found): Survey {
    const tree = deployers.length + this.releases.length > 0 ? withGuesses(this.tree) : this.tree;
    const discoveries = deployers.map((deployer) => discoveryOf(deployer, this.tree));
    const jobs = distinct(
      discoveries.flatMap((discovery) => discovery.jobs),
      tree,
    );
    const covered = new Map<string, DetectedSettings>([
      ...this.releases.flatMap(({ release, choice: { local } }) =>
        local ? withSubcharts(local).map(({ chart }) => [chart.folder, helmReleaseSettings(release)] as const) : [],
      ),
      ...jobs.flatMap(({ sources, detected }) =>
        sources.flatMap((source) => source.covers().map((path) => [path, detected] as const)),
      ),
    ]);
    // A chart with test values of its own is published for others to install, whoever deploys it here.
    const isPublished = ({ folder, files }: Chart): boolean =>
      [...files.keys()].some((path) => path.startsWith("ci/")) ||
      tree.config.charts.some(({ path }) => matcherOf([path])(folder));
    const charts = this.layout.charts().filter((chart) => !covered.has(chart.folder) || isPublished(chart));
    const uncovered = defaultsIn(tree, charts).filter(({ id }) => !covered.has(id));
    this.deployed = jobs;
    this.jobs = [...jobs, ...uncovered];
    return {
      tree,
      plain: renderPlain(tree, this.layout, covered),
      jobs: this.jobs,
      uncovered,
      notChecked: discoveries.flatMap(({ notChecked }) => notChecked()),
    };
  }
}

function defaultsIn(tree: Tree, charts: readonly Chart[]): RenderJob[] {
  return [...kustomizeJobs(tree), ...charts.map((chart) => chartJob(chart, tree))];
}

const GUESS = "a guess, as no deployer in the repository is seen to cover it";

const guessed = memoizeWeakly((deployer: ApplySettings) => ({ ...deployer, isGuess: true, reason: GUESS }));

/** Where deployers exist, what none of them covers may well be deployed by one that cannot be seen. */
function withGuesses(tree: Tree): Tree {
  return {
    ...tree,
    applySettingsAt(path, detected) {
      const deployer = tree.applySettingsAt(path, detected);
      const isGuess = deployer.isAssumed || (detected?.reason === deployer.reason && !detected.declaredBy);
      return isGuess ? guessed(deployer) : deployer;
    },
  };
}
