// Makes the render job of a release.
import { posix } from "node:path";
import { type Origin, originAt } from "../../manifest/origin.js";
import { holdsObjects, textOf } from "../../render/files.js";
import type { ValuesLayer } from "../../render/helm/release.js";
import type { ManifestSource } from "../../render/manifest-source.js";
import type { Tree } from "../../run/context.js";
import { isSample } from "../../source/samples.js";
import type { DeclaredBy } from "../../units/apply-settings.js";
import { type NotChecked, notCheckedFrom, type RenderError } from "../../units/not-checked.js";
import { code, listOf } from "../../words.js";
import { declaredByLine } from "../declared-by.js";
import { type DeployJob, deployJobOf, type DeploySpec } from "../deploy-job.js";
import { releaseJobOf } from "../helm-release-job.js";
import { detectedSettingsOf } from "./apply-settings.js";
import { certainOutput } from "./certain-output.js";
import { folderSource } from "./chart.js";
import type { Deployment, Resolved } from "./deployments.js";
import type { Helmfile } from "./helmfiles.js";
import { pathFrom } from "./inputs.js";
import { settingIn } from "./layers.js";
import { withPatches } from "./patches.js";
import { unresolvedAt } from "./unknown.js";

/** `environments` are all those in which the release is the same. */
export function jobOf(deployment: Deployment, environments: readonly string[], tree: Tree): DeployJob {
  const { helmfile, release, state, flags, inputs, outcome } = deployment;
  const { name, namespace, kubeContext } = release;
  const [id, cluster] = [`${namespace}/${name}`, `${helmfile.environment} ${kubeContext}`];
  const declaredBy: DeclaredBy = {
    ...declaredByLine(`the release ${code(name)}`, release.origin(), {
      name: `${cluster} ${id}`,
      namespace: namespace || undefined,
    }),
    cluster: `${helmfile.root} ${cluster}`,
  };
  const names = `environment${environments.length > 1 ? "s" : ""} ${listOf(environments.map(code))}`;
  const common = {
    declaredBy,
    name: declaredBy.id,
    namespace: namespace || "default",
    detected: detectedSettingsOf(flags, state, `helmfile deploys it as ${declaredBy.title}, in the ${names}`),
    inputs: inputs.paths,
    inventory: {
      id,
      root: helmfile.root,
      environment: helmfile.environment,
      context: kubeContext,
      title: `the release ${code(name)}`,
    },
  };
  const source: ManifestSource = {
    type: "helm",
    folder: declaredBy.file,
    release: name,
    covers: () => [],
    dependsOn: () => false,
    render: () => Promise.resolve({ outputs: [], notChecked: [] }),
  };
  if (outcome.type === "uninstalled") {
    const reason = "helmfile uninstalls a release that has `installed: false`.";
    const setting = settingIn(release.layers, "installedTemplate") ?? settingIn(release.layers, "installed");
    const inventory = {
      ...common.inventory,
      uninstall: { reason, origin: () => setting?.trace([]) ?? release.origin() },
    };
    const sources = [{ ...source, folder: outcome.folder ?? source.folder }];
    return deployJobOf({ ...common, inventory, sources, settings: "uninstalled" }, tree);
  }
  if (outcome.type === "unresolved") {
    const settings = [outcome.error.message, release.layers.map(({ value }) => value)];
    return deployJobOf(
      { ...common, settings, sources: [failingSource(source, outcome.error, declaredBy.origin(), inputs.ownPaths)] },
      tree,
    );
  }
  return deployJobOf(specOf(deployment, outcome, common, tree), tree);
}

function specOf(
  { helmfile, release, inputs }: Deployment,
  { target, values, patches, options, gaps, doubt, hasPlaceholders }: Resolved,
  common: Omit<DeploySpec, "sources" | "settings">,
  tree: Tree,
): DeploySpec {
  const sourceWith = (layers: readonly ValuesLayer[], own = options): ManifestSource => {
    if (!("chart" in target)) return folderSource(target.folder, release, layers, tree);
    const spec = { ...common, ...target, name: release.name, values: layers, inputs: inputs.ownPaths };
    const [source] = releaseJobOf({ ...spec, doubt, hasPlaceholders, options: own }, tree).sources;
    return source as ManifestSource;
  };
  const plain = sourceWith(values);
  const isTest = servesTests(helmfile, release.kubeContext);
  // A manifest that a template reads is still checked by itself.
  const isOnlyRead = (path: string): boolean =>
    inputs.ownPaths.includes(path) && holdsObjects(tree.revision.files.get(path));
  const source: ManifestSource = {
    ...plain,
    isUnedited: false,
    covers: () => (isTest ? [] : plain.covers().filter((path) => !isOnlyRead(path))),
    async render() {
      const other = (layers: readonly ValuesLayer[]): ReturnType<ManifestSource["render"]> =>
        sourceWith(layers, { ...options, upgrades: undefined }).render();
      const printed = await plain.render().catch((error: unknown) => {
        // The value that the chart refuses says more than the release's line does.
        throw hasPlaceholders && (error as RenderError).type === "elsewhere" ? errorOf(gaps[0], error) : error;
      });
      const certain = hasPlaceholders ? await certainOutput(printed, values, other) : printed;
      const { outputs, notChecked } = await withPatches(certain, patches, tree.sandbox);
      return { outputs, notChecked: [...notChecked, ...gaps] };
    },
  };
  const chart = "chart" in target && !("folder" in target.chart) ? target.chart : plain.folder;
  const settings = [chart, [values, patches].map((list) => list.map(({ value }) => value)), options, doubt, isTest];
  return { ...common, sources: [source], settings, doubt, hasPlaceholders };
}

/** A release in a throwaway cluster is checked, but says nothing about how its chart is deployed. */
function servesTests({ root, environment }: Helmfile, kubeContext: string): boolean {
  return (
    isSample(root) ||
    /(?<![a-z\d])(?:e2e|ci|tests?|kind|k3d|minikube)(?![a-z\d])/i.test(`${root} ${environment} ${kubeContext}`)
  );
}

function errorOf(gap: NotChecked | undefined, error: unknown): unknown {
  return gap ? unresolvedAt(gap.origin, `${gap.reason}, and the chart does not render without it`) : error;
}

/** A helmfile that cannot be loaded is a job too, so that a change to a file which it may read is not passed in silence. */
export function jobOfFailure(
  { path, file, root, environment, inputs }: Helmfile,
  error: RenderError,
  tree: Tree,
): DeployJob {
  const declaredBy = declaredByLine("helmfile", originAt(file, 0), { name: environment });
  const named =
    textOf(file)
      .replace(/\{\{[^{}\n]*\}\}/g, "*")
      .match(/(?<![\w./*-])[./]*\w[\w./*-]*\.(?:ya?ml|gotmpl)\b/g) ?? [];
  const paths = named.flatMap((written) => inputs.glob(pathFrom(posix.dirname(path), written) ?? ""));
  const source = failingSource({ type: "helm", folder: path, covers: () => [] }, error, declaredBy.origin(), paths);
  return deployJobOf(
    {
      declaredBy,
      name: environment,
      namespace: "default",
      detected: { applier: "helm4", reason: "helmfile deploys it" },
      sources: [source],
      settings: [error.message, inputs.paths.map((each) => textOf(tree.revision.files.get(each) ?? file))],
      inputs: inputs.paths,
      inventory: { id: path, root, environment, title: code(path), isUnread: true },
    },
    tree,
  );
}

function failingSource(
  source: Omit<ManifestSource, "render" | "dependsOn">,
  error: RenderError,
  origin: Origin,
  paths: readonly string[],
): ManifestSource {
  const read = [notCheckedFrom(error, origin, undefined).origin.file.path, ...paths];
  return { ...source, dependsOn: ({ hasFile }) => read.some(hasFile), render: () => Promise.reject(error) };
}
