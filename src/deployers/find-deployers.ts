// A deployer is often a manifest too, which an overlay patches or another deployer deploys. So finding them takes rendering.
import { memoize } from "../collections.js";
import type { RenderJob } from "../render/job.js";
import type { ManifestSource } from "../render/manifest-source.js";
import { plainUnitsOf } from "../render/plain.js";
import { rootJobsIn } from "../render/renderers.js";
import type { Tree } from "../run/context.js";
import { type PathSet, pathSetOf } from "../source/path-set.js";
import type { Unit } from "../units/unit.js";
import { type DeployJob, mergeEqualJobs } from "./deploy-job.js";
import type { Declaration, DiscoveryResult } from "./deployer.js";
import { declarationsIn, discoverInFiles, searchedKindsIn } from "./deployers.js";

/** How deep a chain of deployers that deploy deployers is followed. */
const MAX_GENERATIONS = 8;

export interface FoundDeployers {
  readonly declarations: readonly Declaration[];
  /** The jobs that had to be rendered to find them. */
  readonly jobsWithDeployers: readonly RenderJob[];
}

export function discoveryOf(declaration: Declaration, tree: Tree): DiscoveryResult {
  return tree.once(discoverer)(declaration);
}

function discoverer(tree: Tree): (declaration: Declaration) => DiscoveryResult {
  return memoize((declaration: Declaration) => declaration.discover(tree));
}

/**
 * Finds the deployers that are declared in these files. A parent may patch the deployers that it deploys, fill in their
 * variables or leave them out, and then only the parent's version of them counts.
 * If `tree` has had kustomizations removed, only `wholeTree` can tell that a file beside one of them is not deployed.
 */
export async function findDeployers(paths: readonly string[], tree: Tree, wholeTree = tree): Promise<FoundDeployers> {
  const deployerFiles = pathSetOf(paths);
  const installers = await installersOf(deployerFiles, wholeTree);
  if (paths.length + installers.length === 0) return { declarations: [], jobsWithDeployers: [] };
  const roots = rootJobsIn(tree).filter((job) => job.dependsOn(deployerFiles));
  const unitsOf = async (job: RenderJob): Promise<readonly Unit[]> =>
    (await job.render(wholeTree.once(searchedKindsIn))).units;
  const written = [
    ...installers,
    ...declarationsIn(
      [...plainUnitsOf(paths, wholeTree), ...(await Promise.all(roots.map(unitsOf))).flat()],
      paths.flatMap((path) => tree.revision.files.get(path) ?? []),
    ),
  ];

  const parentJobsOf = memoize((declaration: Declaration) =>
    discoveryOf(declaration, tree).jobs.filter(({ sources }) =>
      sources.some((source) => mayMakeDeployers(source, deployerFiles)),
    ),
  );
  const pathsDeployedBy = (jobs: readonly DeployJob[]): string[] =>
    jobs.flatMap(({ sources }) => sources.flatMap((source) => source.covers()));
  const [rendered, deployedPaths] = [new Map<string, DeployJob>(), new Set<string>()];
  const [starts, children]: [Declaration[], Declaration[]] = [[], []];

  async function descend(from: readonly Declaration[]): Promise<void> {
    starts.push(...from);
    for (let generation = 0, fresh = from; fresh.length > 0 && generation < MAX_GENERATIONS; generation++) {
      const parents = mergeEqualJobs(fresh.flatMap(parentJobsOf), tree).filter(({ id }) => !rendered.has(id));
      for (const parent of parents) rendered.set(parent.id, parent);
      const units = await Promise.all(parents.map(unitsOf));
      for (const path of pathsDeployedBy(parents.filter((_, index) => units[index]?.length))) deployedPaths.add(path);
      fresh = declarationsIn(units.flat());
      children.push(...fresh);
    }
  }

  // Start with the deployers that no other deploys. Then take those that deploy themselves, as a Flux bootstrap does.
  // Last, take those whose apparent parent was never rendered or gave no output.
  const withParent = new Set(pathsDeployedBy(written.flatMap(parentJobsOf)));
  const remaining = (): Declaration[] =>
    written.filter((declaration) => !deployedPaths.has(declaration.sourceRoot) && !starts.includes(declaration));
  await descend(written.filter(({ sourceRoot }) => !withParent.has(sourceRoot)));
  await descend(remaining().filter((each) => pathsDeployedBy(parentJobsOf(each)).includes(each.sourceRoot)));
  await descend(remaining());

  return {
    declarations: [
      ...children,
      ...starts.filter((each) => !deployedPaths.has(each.sourceRoot) && !installers.includes(each)),
    ],
    jobsWithDeployers: [...roots, ...rendered.values()],
  };
}

/**
 * The commands and other files that install a chart which makes deployers. Their values decide what it makes, whereas
 * a file or a kustomization gives the same deployers whoever applies it.
 */
export async function installersOf(deployerFiles: PathSet, tree: Tree): Promise<Declaration[]> {
  return (await tree.once(discoverInFiles))
    .flatMap(({ jobs }) => jobs)
    .filter(({ sources }) =>
      sources.some((source) => source.type === "helm" && mayMakeDeployers(source, deployerFiles)),
    )
    .map((job) => {
      const { file } = job.specs[0].declaredBy;
      return { file, sourceRoot: file, discover: () => ({ jobs: [job], notChecked: () => [] }) };
    });
}

function mayMakeDeployers({ makesDeployers, dependsOn }: ManifestSource, deployerFiles: PathSet): boolean {
  return makesDeployers === true || dependsOn(deployerFiles);
}
