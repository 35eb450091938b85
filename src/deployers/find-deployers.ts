// Deployers are manifests too, often kustomized or deployed by another deployer, so finding them takes rendering.
import { groupBy, memoize, memoizeWeakly } from "../collections.js";
import { textOf } from "../render/files.js";
import type { Recipe } from "../render/job.js";
import type { RenderContext } from "../run/context.js";
import type { SourceFile } from "../source/file.js";
import type { Interest } from "../source/path-set.js";
import type { Manifest, Unit } from "../units/unit.js";
import { argoDeployments } from "./argocd/application.js";
import { type Deployment, deploymentOf, type Discovery } from "./deploy-job.js";
import { fluxDeployments } from "./flux/kustomization.js";
import { APPLICATION, APPLICATION_SET, catalogOf, FLUX_KUSTOMIZATION, objectsOf } from "./repository-index.js";

const DEPLOYER_API = /apiVersion"?: *["']?(?:kustomize\.toolkit\.fluxcd\.io|argoproj\.io)\//;
const DEPLOYER_KIND = /\bkind"?: *["']?(?:Kustomization|Application|ApplicationSet)\b/;
const MOST_GENERATIONS = 8;

export interface Found {
  readonly deployers: readonly Manifest[];
  /** The recipes that had to be cooked to find them. */
  readonly carriers: readonly Recipe[];
}

export function deployersIn(units: readonly Unit[]): Manifest[] {
  return units
    .filter(({ trial }) => !trial)
    .flatMap((unit) => [FLUX_KUSTOMIZATION, APPLICATION, APPLICATION_SET].flatMap((kind) => objectsOf(unit, kind)));
}

export const mentionsDeployer = memoize(
  (file: SourceFile): boolean => DEPLOYER_API.test(textOf(file)) && DEPLOYER_KIND.test(textOf(file)),
);

export function deployerFilesIn(context: RenderContext): string[] {
  return catalogOf(context)
    .files.filter(([, file]) => mentionsDeployer(file))
    .map(([path]) => path);
}

export function discoveryOf(deployer: Manifest, context: RenderContext): Discovery {
  return discoveriesIn(context)(deployer);
}

const discoveriesIn = memoizeWeakly((context: RenderContext) =>
  memoize((deployer: Manifest) =>
    (deployer.groupKind === FLUX_KUSTOMIZATION ? fluxDeployments : argoDeployments)(deployer, context),
  ),
);

/** Those that agree in all that matters become one. */
export function distinct(deployments: readonly Deployment[], context: RenderContext): Deployment[] {
  return [...groupBy(deployments, ({ id }) => id).values()].map(([first, ...twins]) =>
    twins.length === 0
      ? first
      : deploymentOf(
          first.plans[0],
          context,
          twins.flatMap(({ plans }) => plans),
        ),
  );
}

/** A parent may patch its children, fill in their variables or leave them out, and then only its version is real. */
export async function findDeployers(
  /** The files in which they are written. */
  interest: Interest,
  plain: readonly Unit[],
  defaults: readonly Recipe[],
  context: RenderContext,
): Promise<Found> {
  const roots = defaults.filter((recipe) => recipe.dependsOn(interest));
  const unitsOf = async (recipe: Recipe): Promise<readonly Unit[]> => (await recipe.cook()).units;
  const written = deployersIn([...plain, ...(await Promise.all(roots.map(unitsOf))).flat()]);

  const parentsIn = memoize((deployer: Manifest) =>
    discoveryOf(deployer, context).deployments.filter(({ sources }) =>
      sources.some((source) => source.dependsOn(interest)),
    ),
  );
  const coverageOf = (parents: readonly Deployment[]): string[] =>
    parents.flatMap(({ sources }) => sources.flatMap((source) => source.covers()));
  const [cooked, reached] = [new Map<string, Deployment>(), new Set<string>()];
  const [seeds, deployed]: [Manifest[], Manifest[]] = [[], []];

  async function descend(from: readonly Manifest[]): Promise<void> {
    seeds.push(...from);
    for (let generation = 0, fresh = from; fresh.length > 0 && generation < MOST_GENERATIONS; generation++) {
      const parents = distinct(fresh.flatMap(parentsIn), context).filter(({ id }) => !cooked.has(id));
      for (const parent of parents) cooked.set(parent.id, parent);
      const units = await Promise.all(parents.map(unitsOf));
      for (const path of coverageOf(parents.filter((_, index) => units[index]?.length))) reached.add(path);
      fresh = deployersIn(units.flat());
      deployed.push(...fresh);
    }
  }

  // First those that nothing deploys, then those that deploy themselves, and last what only a false parent claimed.
  const claimed = new Set(coverageOf(written.flatMap(parentsIn)));
  const unreached = (): Manifest[] =>
    written.filter((deployer) => !reached.has(deployer.home) && !seeds.includes(deployer));
  await descend(written.filter(({ home }) => !claimed.has(home)));
  await descend(unreached().filter((deployer) => coverageOf(parentsIn(deployer)).includes(deployer.home)));
  await descend(unreached());
  return {
    deployers: [...deployed, ...seeds.filter(({ home }) => !reached.has(home))],
    carriers: [...roots, ...cooked.values()],
  };
}
