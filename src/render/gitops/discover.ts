// Deployers are manifests too, often kustomized or deployed by another deployer, so finding them takes rendering.
import { groupBy } from "../../collections.js";
import type { Manifest, Unit } from "../../manifest/unit.js";
import { hasManifestExtension, mentions } from "../files.js";
import { interestIn, type Recipe, type RenderContext } from "../rendering.js";
import { argoDeployments } from "./argo-application.js";
import { APPLICATION, APPLICATION_SET, FLUX_KUSTOMIZATION, objectsOf } from "./catalog.js";
import type { Deployment, Discovery } from "./deployment.js";
import { fluxDeployments } from "./flux-kustomization.js";

const DEPLOYER_API = /apiVersion"?: *["']?(?:kustomize\.toolkit\.fluxcd\.io|argoproj\.io)\//;
const DEPLOYER_KIND = /^\s*(?:- )?"?kind"?: *["']?(?:Kustomization|Application|ApplicationSet)\b/m;
const MOST_GENERATIONS = 8;

function deployersIn(units: readonly Unit[]): Manifest[] {
  return units
    .filter(({ trial }) => !trial)
    .flatMap((unit) => [FLUX_KUSTOMIZATION, APPLICATION, APPLICATION_SET].flatMap((kind) => objectsOf(unit, kind)));
}

export function deployerFilesIn({ revision, reads }: Pick<RenderContext, "revision" | "reads">): string[] {
  return [...revision.files].flatMap(([path, file]) =>
    hasManifestExtension(path) && reads(path) && mentions(file, DEPLOYER_API) && mentions(file, DEPLOYER_KIND)
      ? path
      : [],
  );
}

export function deploymentsOf(deployers: readonly Manifest[], context: RenderContext): Discovery {
  const found = deployers.map((deployer) =>
    (deployer.groupKind === FLUX_KUSTOMIZATION ? fluxDeployments : argoDeployments)(deployer, context),
  );
  const distinct = groupBy(
    found.flatMap(({ deployments }) => deployments),
    ({ id }) => id,
  );
  const merged = ([first, ...twins]: [Deployment, ...Deployment[]]): Deployment => ({
    ...first,
    dependsOn: (interest) => [first, ...twins].some((twin) => twin.dependsOn(interest)),
  });
  return { deployments: [...distinct.values()].map(merged), obstacles: found.flatMap(({ obstacles }) => obstacles) };
}

/** `carriers` are the recipes that had to be cooked to find them. */
export async function findDeployers(
  plain: readonly Unit[],
  defaults: readonly Recipe[],
  context: RenderContext,
): Promise<{ deployers: Manifest[]; carriers: Recipe[] }> {
  const files = deployerFilesIn(context);
  if (files.length === 0) return { deployers: [], carriers: [] };
  const interest = interestIn(files);
  const carriers = defaults.filter((recipe) => recipe.dependsOn(interest));
  const deployersOf = async (recipes: readonly Recipe[]): Promise<Manifest[]> =>
    deployersIn((await Promise.all(recipes.map((recipe) => recipe.cook()))).flatMap(({ units }) => units));

  const written = [...deployersIn(plain), ...(await deployersOf(carriers))];
  const deployed: Manifest[] = [];
  const cooked = new Set<string>();
  for (let generation = 0, fresh = written; fresh.length > 0 && generation < MOST_GENERATIONS; generation++) {
    const parents = deploymentsOf(fresh, context).deployments.filter(
      ({ id, sources }) => !cooked.has(id) && sources.some((source) => source.dependsOn(interest)),
    );
    for (const { id } of parents) cooked.add(id);
    carriers.push(...parents);
    fresh = await deployersOf(parents);
    deployed.push(...fresh);
  }
  // A parent may patch its children or fill in their variables, and then only its version of them is real.
  const deployedFiles = new Set(deployed.map(({ file }) => file));
  return { deployers: [...deployed, ...written.filter(({ file }) => !deployedFiles.has(file))], carriers };
}
