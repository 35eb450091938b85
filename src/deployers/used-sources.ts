// Finds out whether a revision fetches from a source, for `--allow-remote base`.
import { lazy, memoize } from "../collections.js";
import { textOf } from "../render/files.js";
import type { RenderJob } from "../render/job.js";
import { RENDERERS, roleOf } from "../render/renderers.js";
import type { RunContext, Tree } from "../run/context.js";
import { identityOf, type RemoteSource } from "../run/remote-source.js";
import { pathSetOf } from "../source/path-set.js";
import type { Revision } from "../source/revision.js";
import { hasRealValues } from "../units/made-up-values.js";
import type { Manifest } from "../units/unit.js";
import { deployerFilesIn, DEPLOYERS, discoverInFiles } from "./deployers.js";
import { DeployerDiscovery } from "./discovery.js";
import { findDeployers } from "./find-deployers.js";
import { objectsOf, repositoryIndexOf } from "./repository-index.js";

/** A new address may consist of common words, and must not cause the whole revision to be rendered. */
const MAX_RENDERS = 10;

/** `run` must have the revision's own configuration, and a sandbox in which nothing is fetched. */
export function sourceFinderFor(revision: Revision, run: RunContext): (source: RemoteSource) => Promise<boolean> {
  const discovery = new DeployerDiscovery(run, revision, false);
  const { tree } = discovery;
  const written = new Set(writtenSourcesIn(tree).map(identityOf));
  const allJobs = lazy(async () => {
    const { declarations } = await findDeployers(tree.once(deployerFilesIn), tree);
    return (await discovery.listJobs(declarations)).jobs;
  });
  const printedBy = memoize(async (job: RenderJob): Promise<Set<string>> => {
    // Nobody deploys a chart with the values that ssa-lint made up.
    const units = (await job.render()).units.filter(hasRealValues);
    const sources = deployedSources((groupKind) => units.flatMap((unit) => objectsOf(unit, groupKind)), tree);
    return new Set(sources.map(identityOf));
  });
  const filesWith = memoize((word: string) =>
    repositoryIndexOf(tree).files.flatMap(([path, file]) => (textOf(file).includes(word) ? path : [])),
  );

  // A template, a patch or a variable may make the address, which then shows only in what is rendered. To render little,
  // take the jobs that read a file with its rarest part.
  return async (source) => {
    const identity = identityOf(source);
    if (written.has(identity)) return true;
    const declared = (await tree.once(discoverInFiles)).flatMap(({ remoteSources = [] }) => remoteSources);
    if (declared.map(identityOf).includes(identity)) return true;
    const parts = source.url.replace(/^\w+:\/\/|\.git$/g, "").split("/");
    const [files = []] = parts.map(filesWith).sort((a, b) => a.length - b.length);
    if (source.type === "file" || files.length === 0) return false;
    const paths = pathSetOf(files);
    const jobs = (await allJobs()).filter((job) => job.dependsOn(paths)).slice(0, MAX_RENDERS);
    for (const job of jobs) if ((await printedBy(job)).has(identity)) return true;
    return false;
  };
}

function writtenSourcesIn(tree: Tree): RemoteSource[] {
  const isDeployed = ({ file }: Manifest): boolean => {
    const { type } = roleOf(file, tree);
    // A chart's template may parse as YAML, and still be switched off.
    return type === "input" ? !/(?:^|\/)templates\//.test(file) : type !== "unlisted";
  };
  return [
    ...RENDERERS.flatMap((renderer) => renderer.remoteSourcesIn?.(tree) ?? []),
    ...deployedSources((groupKind) => repositoryIndexOf(tree).written(groupKind).filter(isDeployed), tree),
  ];
}

function deployedSources(deployed: (groupKind: string) => Manifest[], tree: Tree): RemoteSource[] {
  return DEPLOYERS.flatMap((deployer) => deployer.remoteSourcesIn?.(deployed, tree) ?? []);
}
