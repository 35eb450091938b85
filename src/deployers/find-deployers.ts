// Deployers are manifests too, often kustomized or deployed by another deployer, so finding them takes rendering.
import { groupBy, memoize, memoizeWeakly } from "../collections.js";
import { textOf } from "../render/files.js";
import type { RenderJob } from "../render/job.js";
import type { Tree } from "../run/context.js";
import type { SourceFile } from "../source/file.js";
import type { PathSet } from "../source/path-set.js";
import type { Manifest, Unit } from "../units/unit.js";
import { argoDeployments } from "./argocd/application.js";
import { type DeployJob, deployJobOf, type DiscoveryResult } from "./deploy-job.js";
import { fluxDeployments } from "./flux/kustomization.js";
import { APPLICATION, APPLICATION_SET, FLUX_KUSTOMIZATION, objectsOf, repositoryIndexOf } from "./repository-index.js";

const DEPLOYER_API = /apiVersion"?: *["']?(?:kustomize\.toolkit\.fluxcd\.io|argoproj\.io)\//;
const DEPLOYER_KIND = /\bkind"?: *["']?(?:Kustomization|Application|ApplicationSet)\b/;
const MOST_GENERATIONS = 8;

export interface Found {
  readonly deployers: readonly Manifest[];
  /** The recipes that had to be cooked to find them. */
  readonly jobsWithDeployers: readonly RenderJob[];
}

export function deployersIn(units: readonly Unit[]): Manifest[] {
  return units
    .filter(({ valuesOverride }) => !valuesOverride)
    .flatMap((unit) => [FLUX_KUSTOMIZATION, APPLICATION, APPLICATION_SET].flatMap((kind) => objectsOf(unit, kind)));
}

export const mentionsDeployer = memoize(
  (file: SourceFile): boolean => DEPLOYER_API.test(textOf(file)) && DEPLOYER_KIND.test(textOf(file)),
);

export function deployerFilesIn(tree: Tree): string[] {
  return repositoryIndexOf(tree)
    .files.filter(([, file]) => mentionsDeployer(file))
    .map(([path]) => path);
}

export function discoveryOf(deployer: Manifest, tree: Tree): DiscoveryResult {
  return discoveriesIn(tree)(deployer);
}

const discoveriesIn = memoizeWeakly((tree: Tree) =>
  memoize((deployer: Manifest) =>
    (deployer.groupKind === FLUX_KUSTOMIZATION ? fluxDeployments : argoDeployments)(deployer, tree),
  ),
);

/** Those that agree in all that matters become one. */
export function distinct(jobs: readonly DeployJob[], tree: Tree): DeployJob[] {
  return [...groupBy(jobs, ({ id }) => id).values()].map(([first, ...twins]) =>
    twins.length === 0
      ? first
      : deployJobOf(
          first.specs[0],
          tree,
          twins.flatMap(({ specs }) => specs),
        ),
  );
}

/** A parent may patch its children, fill in their variables or leave them out, and then only its version is real. */
export async function findDeployers(
  /** The files in which they are written. */
  pathSet: PathSet,
  plain: readonly Unit[],
  defaults: readonly RenderJob[],
  tree: Tree,
): Promise<Found> {
  const roots = defaults.filter((job) => job.dependsOn(pathSet));
  const unitsOf = async (job: RenderJob): Promise<readonly Unit[]> => (await job.render()).units;
  const written = deployersIn([...plain, ...(await Promise.all(roots.map(unitsOf))).flat()]);

  const parentsIn = memoize((deployer: Manifest) =>
    discoveryOf(deployer, tree).jobs.filter(({ sources }) => sources.some((source) => source.dependsOn(pathSet))),
  );
  const coverageOf = (parents: readonly DeployJob[]): string[] =>
    parents.flatMap(({ sources }) => sources.flatMap((source) => source.covers()));
  const [rendered, reached] = [new Map<string, DeployJob>(), new Set<string>()];
  const [seeds, deployed]: [Manifest[], Manifest[]] = [[], []];

  async function descend(from: readonly Manifest[]): Promise<void> {
    seeds.push(...from);
    for (let generation = 0, fresh = from; fresh.length > 0 && generation < MOST_GENERATIONS; generation++) {
      const parents = distinct(fresh.flatMap(parentsIn), tree).filter(({ id }) => !rendered.has(id));
      for (const parent of parents) rendered.set(parent.id, parent);
      const units = await Promise.all(parents.map(unitsOf));
      for (const path of coverageOf(parents.filter((_, index) => units[index]?.length))) reached.add(path);
      fresh = deployersIn(units.flat());
      deployed.push(...fresh);
    }
  }

  // First those that nothing deploys, then those that deploy themselves, and last what only a false parent claimed.
  const claimed = new Set(coverageOf(written.flatMap(parentsIn)));
  const unreached = (): Manifest[] =>
    written.filter((deployer) => !reached.has(deployer.sourceRoot) && !seeds.includes(deployer));
  await descend(written.filter(({ sourceRoot }) => !claimed.has(sourceRoot)));
  await descend(unreached().filter((deployer) => coverageOf(parentsIn(deployer)).includes(deployer.sourceRoot)));
  await descend(unreached());
  return {
    deployers: [...deployed, ...seeds.filter(({ sourceRoot }) => !reached.has(sourceRoot))],
    jobsWithDeployers: [...roots, ...rendered.values()],
  };
}
