// Lists what one revision deploys, and who deploys it.
import { groupBy, lazy, memoize, memoizeWeakly } from "../collections.js";
import type { UnitRef } from "../manifest/origin.js";
import type { RenderJob } from "../render/job.js";
import { type PlainFiles, renderPlain } from "../render/plain.js";
import { rootJobsIn } from "../render/renderers.js";
import { type RunContext, type Tree, treeOf } from "../run/context.js";
import type { PathMatcher } from "../source/globs.js";
import { pathSetOf, searchAmong } from "../source/path-set.js";
import type { Revision } from "../source/revision.js";
import type { ApplySettings, DetectedSettings } from "../units/apply-settings.js";
import type { DeployerPath } from "../units/deployer-path.js";
import type { NotChecked } from "../units/not-checked.js";
import type { RefusedFlags } from "../units/refused-flags.js";
import { type DeployJob, mergeEqualJobs } from "./deploy-job.js";
import type { Declaration, DeclaredInventory } from "./deployer.js";
import { discoverInFiles, releasesIn, withRepositorySettings } from "./deployers.js";
import { discoveryOf } from "./find-deployers.js";
import { withInferredDeployers } from "./inference.js";
import { repositoryIndexOf } from "./repository-index.js";

/** All that a revision deploys. Only the plain files have been read; the jobs are still to be rendered. */
export interface RevisionJobs {
  readonly tree: Tree;
  readonly plain: PlainFiles;
  /** Like `plain`, as if the repository had only some of the plain files. */
  readonly plainAmong: (isKept: PathMatcher) => PlainFiles;
  /** Whether it has objects that deploy others, such as Flux Kustomizations. */
  readonly hasDeployers: boolean;
  /** The jobs that deployers declare. */
  readonly deployed: readonly DeployJob[];
  /** The jobs for the roots that no deployer covers. */
  readonly uncovered: readonly RenderJob[];
  /** Both kinds together. */
  readonly jobs: readonly RenderJob[];
  readonly notChecked: readonly NotChecked[];
  readonly refusedFlags: readonly RefusedFlags[];
  /** The files whose commands apply plain files. */
  readonly commandFiles: ReadonlySet<string>;
  readonly deployerPaths: () => readonly DeployerPath[];
  readonly inventories: () => readonly DeclaredInventory[];
}

/** Past this many files, listing what each job reads is cheaper than asking every job about each file. */
const MAX_SEARCHES = 200;

/** Opens a revision for a run. Its tree can say which jobs read a file once `listJobs` has been called. */
export class DeployerDiscovery {
  readonly tree: Tree;
  private listed: Pick<RevisionJobs, "deployed" | "jobs"> = { deployed: [], jobs: [] };

  constructor(run: RunContext, revision: Revision, isHead: boolean) {
    const applySettingsAt = withRepositorySettings(run.applySettingsAt, {
      files: () => repositoryIndexOf(this.tree).files.map(([, file]) => file),
      jobs: () => this.listed.deployed,
    });
    const usersByPath = lazy(() => {
      const filesReadBy = searchAmong([...revision.files.keys()]);
      const uses = this.listed.jobs.flatMap((job) => filesReadBy(job).map((path) => ({ path, job })));
      return groupBy(uses, ({ path }) => path);
    });
    let searches = MAX_SEARCHES;
    const usersOf = memoize((path: string): UnitRef[] => {
      if (searches-- <= 0 && revision.files.has(path))
        return (
          usersByPath()
            .get(path)
            ?.map(({ job }) => job) ?? []
        );
      const paths = pathSetOf([path]);
      return this.listed.jobs.filter((job) => job.dependsOn(paths));
    });
    this.tree = treeOf({ ...run, revision, isHead, applySettingsAt, usersOf });
  }

  async listJobs(declarations: readonly Declaration[]): Promise<RevisionJobs> {
    const releases = this.tree.once(releasesIn);
    // A command or a helmfile says nothing about the files that it does not name, so only objects count here.
    const hasDeployers = declarations.length + releases.length > 0;
    const inferring = withInferredDeployers(this.tree);
    const tree = hasDeployers ? withGuesses(inferring, declarations) : inferring;
    const discoveries = [
      ...(await this.tree.once(discoverInFiles)),
      ...declarations.map((declaration) => discoveryOf(declaration, this.tree)),
    ];
    const deployed = mergeEqualJobs(
      discoveries.flatMap(({ jobs }) => jobs),
      tree,
    );
    const covered = new Map<string, DetectedSettings>([
      ...releases.flatMap((release) => release.covers()),
      ...deployed.flatMap(({ sources, detected }) =>
        sources.flatMap((source) => source.covers().map((path) => [path, detected] as const)),
      ),
    ]);
    const applied = discoveries.flatMap(({ appliedFiles = [] }) => appliedFiles);
    const uncovered = rootJobsIn(tree, (folder) => covered.has(folder));
    this.listed = { deployed, jobs: [...deployed, ...uncovered] };
    return {
      ...this.listed,
      tree,
      hasDeployers,
      plain: renderPlain(tree, covered, applied),
      plainAmong: (isKept) =>
        renderPlain({ ...tree, reads: (path) => tree.reads(path) && isKept(path) }, covered, applied),
      uncovered,
      notChecked: discoveries.flatMap(({ notChecked }) => notChecked()),
      refusedFlags: discoveries.flatMap(({ refusedFlags = [] }) => refusedFlags),
      commandFiles: new Set(applied.flatMap(({ detected }) => detected.declaredBy?.file ?? [])),
      deployerPaths: () => discoveries.flatMap(({ deployerPaths }) => deployerPaths?.() ?? []),
      inventories: () => discoveries.flatMap(({ inventories }) => inventories?.() ?? []),
    };
  }
}

const GUESS = "a guess, as no deployer in the repository is seen to cover it";

/** Equal settings stay one object, which lets the base and the head be compared quickly. */
const guessed = memoizeWeakly((settings: ApplySettings) =>
  memoize((kinds: string) => ({ ...settings, isGuess: true, reason: GUESS, patchedKinds: kinds.split(",") })),
);

/** In a repository that has deployers, what none of them covers may well be deployed by one that is declared elsewhere. */
function withGuesses(tree: Tree, declarations: readonly Declaration[]): Tree {
  const kinds = [...new Set(declarations.flatMap(({ patchedKinds = [] }) => patchedKinds))].sort().join(",");
  return {
    ...tree,
    applySettingsAt(path, detected) {
      const settings = tree.applySettingsAt(path, detected);
      if (settings.inferred) return { ...guessed(settings)(kinds), reason: `a guess, as only ${settings.reason}` };
      const isGuess = settings.isAssumed || (detected?.reason === settings.reason && !detected.declaredBy);
      return isGuess ? guessed(settings)(kinds) : settings;
    },
  };
}
