// Lists the jobs of a revision's helmfiles.
import { groupBy } from "../../collections.js";
import type { Tree } from "../../run/context.js";
import { sourceOfChart } from "../../run/remote-source.js";
import { asRenderError, RenderError } from "../../units/not-checked.js";
import type { DiscoveryResult } from "../deployer.js";
import { addressOf } from "./chart.js";
import { type Deployment, deploymentOf } from "./deployments.js";
import { type Helmfile, helmfilesIn } from "./helmfiles.js";
import { jobOf, jobOfFailure } from "./jobs.js";
import { listIn } from "./layers.js";
import { pathsOfDeployment, pathsOfFailure } from "./needed-paths.js";

export async function discoverHelmfiles(tree: Tree): Promise<DiscoveryResult> {
  const failures: { helmfile: Helmfile; error: RenderError }[] = [];
  const failed = (helmfile: Helmfile, error: unknown): [] => {
    failures.push({ helmfile, error: asRenderError(error) });
    return [];
  };
  async function deploymentsOf(helmfile: Helmfile): Promise<Deployment[]> {
    const { state } = helmfile;
    if (state instanceof RenderError) return failed(helmfile, state);
    const all = listIn(state.layers, "releases").map((written) =>
      deploymentOf(written, helmfile, state).catch((error: unknown) => failed(helmfile, error)),
    );
    return (await Promise.all(all)).flat();
  }
  const deployments = (await Promise.all((await helmfilesIn(tree)).map(deploymentsOf))).flat();

  // Environments in which a release is the same share one render, whose findings name them all.
  const jobs = [...groupBy(deployments, (each) => jobOf(each, [], tree).id).values()].flatMap((group) => {
    const environments = [...new Set(group.map(({ helmfile }) => helmfile.environment))];
    return group.map((each) => jobOf(each, environments, tree));
  });
  const addresses = deployments.flatMap(({ outcome }) =>
    "target" in outcome ? (addressOf(outcome.target) ?? []) : [],
  );
  const refusedFlags = deployments.flatMap(({ outcome, upgrade }) =>
    outcome.type === "uninstalled" ? [] : upgrade.refused,
  );
  return {
    refusedFlags,
    jobs: [...jobs, ...failures.map(({ helmfile, error }) => jobOfFailure(helmfile, error, tree))],
    remoteSources: addresses.map(sourceOfChart),
    notChecked: () => [],
    deployerPaths: () => [
      ...deployments.flatMap(pathsOfDeployment),
      ...failures.flatMap(({ helmfile, error }) => pathsOfFailure(helmfile, error)),
    ],
  };
}
