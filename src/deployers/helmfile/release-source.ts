// Renders a release whose chart and values were worked out.
import { holdsObjects } from "../../render/files.js";
import type { ValuesLayer } from "../../render/helm/release.js";
import type { ManifestSource } from "../../render/manifest-source.js";
import type { RenderOutput } from "../../render/rendered-document.js";
import type { Tree } from "../../run/context.js";
import { isSample } from "../../source/samples.js";
import { RenderError } from "../../units/not-checked.js";
import type { DeploySpec } from "../deploy-job.js";
import { chartSourceOf } from "../helm-release-job.js";
import { certainOutput } from "./certain-output.js";
import { addressOf, folderSource } from "./chart.js";
import type { Deployment, Resolved } from "./deployments.js";
import { withPatches } from "./patches.js";
import { unresolvedAt } from "./unknown.js";

export function specOf(
  deployment: Deployment,
  { target, values, patches, options, gaps, doubt, hasPlaceholders }: Resolved,
  common: Omit<DeploySpec, "sources" | "settings">,
  tree: Tree,
): DeploySpec {
  const { release, inputs } = deployment;
  const { ownPaths } = inputs;
  function sourceWith(layers: readonly ValuesLayer[], own = options): ManifestSource {
    if (!("chart" in target)) return folderSource(target.folder, release, layers, tree);
    const spec = { ...common, ...target, name: release.name, values: layers, inputs: [] };
    return chartSourceOf({ ...spec, doubt, hasPlaceholders, options: own }, tree);
  }
  const plain = sourceWith(values);

  async function render(): Promise<RenderOutput> {
    const printed = await plain.render().catch((error: unknown) => {
      const [gap] = gaps;
      if (!gap || !(error instanceof RenderError) || error.type !== "elsewhere") throw error;
      // The line that is not known says more than the release's own.
      throw unresolvedAt(gap.origin, `the chart does not render here, and ${gap.reason}`);
    });
    const renderWith = (layers: readonly ValuesLayer[]): Promise<RenderOutput> =>
      sourceWith(layers, { ...options, upgrades: undefined }).render();
    const certain = hasPlaceholders ? await certainOutput(printed, values, renderWith) : printed;
    const { outputs, notChecked } = await withPatches(certain, patches, tree.sandbox);
    return { outputs, notChecked: [...notChecked, ...gaps] };
  }

  const isTest = servesTests(deployment);
  // A manifest that a template only reads is still checked by itself, and a patch is not.
  const isInput = (path: string): boolean =>
    !holdsObjects(tree.revision.files.get(path)) || patches.some(({ trace }) => trace([]).file.path === path);
  const source: ManifestSource = {
    type: plain.type,
    folder: plain.folder,
    release: release.name,
    makesDeployers: plain.makesDeployers,
    covers: () => [...(isTest ? [] : plain.covers()), ...ownPaths.filter(isInput)],
    dependsOn: (paths) => ownPaths.some(paths.hasFile) || plain.dependsOn(paths),
    render,
  };
  const written = [values, patches].map((layers) => layers.map(({ value }) => value));
  const settings = [addressOf(target) ?? plain.folder, written, options, doubt, isTest];
  return { ...common, sources: [source], settings, doubt, hasPlaceholders };
}

/** A release in a throwaway cluster is checked, but says nothing about how its chart is deployed. */
function servesTests({ helmfile: { root, environment }, release }: Deployment): boolean {
  const names = `${root} ${environment} ${release.kubeContext}`;
  return isSample(root) || /(?<![a-z\d])(?:e2e|ci|tests?|kind|k3d|minikube)(?![a-z\d])/i.test(names);
}
