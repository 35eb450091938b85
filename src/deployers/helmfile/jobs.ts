// Makes the render job of a release, and of a helmfile that cannot be loaded.
import { type Origin, originAt } from "../../manifest/origin.js";
import { textOf } from "../../render/files.js";
import type { ManifestSource } from "../../render/manifest-source.js";
import type { Tree } from "../../run/context.js";
import { accessToChart } from "../../run/remote/access.js";
import { type ChartAddress, chartUrlOf } from "../../run/remote-source.js";
import type { DeclaredBy } from "../../units/apply-settings.js";
import { lineOf, type NotChecked, type RenderError } from "../../units/not-checked.js";
import { code, listOf } from "../../words.js";
import { declaredByLine } from "../declared-by.js";
import { type DeployJob, deployJobOf } from "../deploy-job.js";
import { addressOf } from "./chart.js";
import type { Deployment } from "./deployments.js";
import type { Helmfile } from "./helmfiles.js";
import { filesNamedIn } from "./inputs.js";
import { settingIn } from "./layers.js";
import { specOf } from "./release-source.js";

/** `environments` are all those in which the release is the same. */
export function jobOf(deployment: Deployment, environments: readonly string[], tree: Tree): DeployJob {
  const { helmfile, release, inputs, outcome } = deployment;
  const { name, namespace, kubeContext, layers } = release;
  const { root, environment } = helmfile;
  const [id, title, cluster] = [`${namespace}/${name}`, `the release ${code(name)}`, `${environment} ${kubeContext}`];
  const declaredBy: DeclaredBy = {
    ...declaredByLine(title, release.origin(), { name: `${cluster} ${id}`, namespace: namespace || undefined }),
    cluster: `${root} ${cluster}`,
  };
  const names = `environment${environments.length > 1 ? "s" : ""} ${listOf(environments.map(code))}`;
  const { remark, ...applied } = deployment.upgrade.settings;
  const common = {
    qualifier: `in the ${names} (${code(`${declaredBy.file}:${lineOf(declaredBy.origin())}`)})`,
    declaredBy,
    name: declaredBy.id,
    namespace: namespace || "default",
    detected: {
      ...applied,
      reason: `helmfile, ${remark}, deploys ${declaredBy.title} in the ${names}`,
    },
    inputs: [...inputs.paths, ...helmfile.commandLine.files],
    inventory: { id, title, root, environment, context: kubeContext },
  };
  if (outcome.type === "resolved") return deployJobOf(specOf(deployment, outcome, common, tree), tree);
  if (outcome.type === "unresolved") {
    const settings = [name, outcome.error.message, layers.map(({ value }) => value)];
    const sources = [failingSource(declaredBy.file, outcome.error, inputs.ownPaths)];
    return deployJobOf({ ...common, settings, sources }, tree);
  }
  const setting = settingIn(layers, "installedTemplate") ?? settingIn(layers, "installed");
  const origin = (): Origin => setting?.trace([]) ?? release.origin();
  const uninstall = { reason: "helmfile uninstalls a release that has `installed: false`.", origin };
  const source: ManifestSource = {
    type: "helm",
    folder: outcome.folder ?? declaredBy.file,
    covers: () => [],
    dependsOn: () => false,
    render: async () => ({ outputs: [], notChecked: await unseenRemoval(addressOf(outcome.target), origin, tree) }),
  };
  const inventory = { ...common.inventory, uninstall };
  return deployJobOf({ ...common, inventory, sources: [source], settings: [name, "uninstalled"] }, tree);
}

/** Only the chart can say what an uninstall deletes. */
async function unseenRemoval(
  address: ChartAddress | undefined,
  origin: () => Origin,
  tree: Tree,
): Promise<NotChecked[]> {
  const remedy = address && tree.hasBase ? (await accessToChart(address, tree.sandbox.options)).remedy : undefined;
  return address && remedy ? [{ type: "remoteChart", origin: origin(), reason: chartUrlOf(address), remedy }] : [];
}

/** This is a job so that a change to a file which the helmfile may read is not passed in silence. */
export function jobOfFailure(helmfile: Helmfile, error: RenderError, tree: Tree): DeployJob {
  const { path, file, root, environment, inputs } = helmfile;
  return deployJobOf(
    {
      declaredBy: declaredByLine("helmfile", originAt(file, 0, true), { name: environment }),
      name: environment,
      namespace: "default",
      detected: { applier: "helm4", reason: "helmfile deploys it" },
      sources: [failingSource(path, error, filesNamedIn(path, file, inputs))],
      settings: [error.message, inputs.paths.map((each) => textOf(tree.revision.files.get(each) ?? file))],
      inputs: inputs.paths,
      inventory: { id: path, root, environment, title: code(path), isUnread: true },
    },
    tree,
  );
}

function failingSource(declaring: string, error: RenderError, paths: readonly string[]): ManifestSource {
  const read = [error.origin?.file.path ?? declaring, ...paths];
  return {
    type: "helm",
    folder: declaring,
    covers: () => [],
    dependsOn: ({ hasFile }) => read.some(hasFile),
    render: () => Promise.reject(error),
  };
}
