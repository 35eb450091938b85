import { posix } from "node:path";
import { partOf, type TracedValue } from "../../manifest/traced-value.js";
import { mappingAt, textAt, valueAt } from "../../manifest/value.js";
import { candidatesIn } from "../../render/files.js";
import { hasChart } from "../../render/helm/chart.js";
import { editedKustomization, presentComponents } from "../../render/kustomize/edits.js";
import { graphOf, type Kustomization } from "../../render/kustomize/graph.js";
import { kustomizeSource } from "../../render/kustomize/job.js";
import { filesSource, type ManifestSource, unrenderableSource } from "../../render/manifest-source.js";
import type { Tree } from "../../run/context.js";
import { ancestorsOf, folderOf } from "../../source/folders.js";
import type { NotChecked } from "../../units/not-checked.js";
import type { Manifest } from "../../units/unit.js";
import { code } from "../../words.js";
import { deployJobOf, unresolved } from "../deploy-job.js";
import type { DiscoveryResult } from "../deployer.js";
import { repositoryIndexOf } from "../repository-index.js";
import { declaredByFlux, kustomizationSettings } from "./apply-settings.js";
import { withCommonMetadata } from "./common-metadata.js";
import { foldersIn, sourceObject } from "./sources.js";
import { variablesOf, withVariables } from "./substitution.js";

const COPIED_OPTIONS = ["patches", "images", "namePrefix", "nameSuffix"];
const FIELDS_THAT_AFFECT_OUTPUT = [
  ...COPIED_OPTIONS,
  "components",
  "targetNamespace",
  "commonMetadata",
  "force",
  "ignore",
];

export function discoverKustomization(kustomization: Manifest, tree: Tree): DiscoveryResult {
  const repository = repositoryIndexOf(tree);
  const spec = partOf({ value: kustomization.body, trace: kustomization.trace }, "spec");
  const reference = mappingAt(spec.value, "sourceRef");
  const paths = foldersIn(reference, folderOf(textAt(spec.value, "path") ?? "."), kustomization, repository);
  const missingFolder = paths.find((folder) => !tree.revision.hasFolder(folder));
  if (missingFolder !== undefined) {
    const notChecked = (): NotChecked[] =>
      tree.isInScope(kustomization.file) ? [unresolved(spec, ["path"], missingFolder)] : [];
    return { jobs: [], paths, notChecked };
  }

  const declaredBy = declaredByFlux(kustomization);
  const common = {
    declaredBy,
    name: kustomization.name,
    detected: kustomizationSettings(kustomization),
    namespace: "default",
  };
  const settings = FIELDS_THAT_AFFECT_OUTPUT.map((key) => valueAt(spec.value, [key]));
  if (paths.length === 0) {
    const object = sourceObject(reference, kustomization, repository);
    const value = [spec.value, object?.body.spec ?? null];
    const reason = `the source ${code(textAt(reference, "name") ?? "")} is not this repository`;
    const sources = [unrenderableSource(kustomization.file, reason, { ...partOf(spec, "sourceRef"), value })];
    const job = deployJobOf({ ...common, sources, settings: value, inputs: object && [object.file] }, tree);
    return { jobs: [job], paths, notChecked: () => [] };
  }

  const { variables, inputs } = variablesOf(kustomization, repository);
  const sources = paths.map((folder): ManifestSource => {
    const source = sourceOf(folder, spec, variables !== undefined, tree);
    return {
      ...source,
      isUnedited: source.isUnedited && !valueAt(spec.value, ["postBuild"]),
      async render() {
        const built = await source.render();
        const { outputs, notChecked } = variables ? withVariables(built, variables, kustomization) : built;
        return { outputs: withCommonMetadata(outputs, partOf(spec, "commonMetadata")), notChecked };
      },
    };
  });
  const job = deployJobOf(
    { ...common, sources, settings: [settings, paths, variables && [...variables]], inputs },
    tree,
  );
  return { jobs: [job], paths, notChecked: () => [] };
}

function sourceOf(folder: string, spec: TracedValue, substitutes: boolean, tree: Tree): ManifestSource {
  const graph = graphOf(tree.revision);
  const own = ownKustomizationAt(folder, tree);
  const unedited = own ?? generatedKustomization(folder, partOf(spec, "path"), tree);
  const kustomization = editedKustomization(unedited, {
    ...Object.fromEntries(COPIED_OPTIONS.map((key) => [key, partOf(spec, key)])),
    components: presentComponents(spec, folder, tree.revision),
    namespace: partOf(spec, "targetNamespace"),
  });
  // Plain files need no build, unless they have variables: Flux fills those in after Kustomize has removed their quotes.
  const isPlainFiles =
    !own && kustomization === unedited && !substitutes && graph.linksOf(kustomization).bases.length === 0;
  return isPlainFiles
    ? filesSource(folder, graph.linksOf(kustomization).files, tree)
    : kustomizeSource(kustomization, tree);
}

/** The folder's kustomization.yaml, unless that file holds a Flux Kustomization instead of Kustomize's. */
function ownKustomizationAt(folder: string, { revision }: Tree): Kustomization | undefined {
  const kustomization = graphOf(revision).kustomizationAt(folder);
  return textAt(kustomization?.declaration.value, "apiVersion")?.includes("fluxcd.io") ? undefined : kustomization;
}

/**
 * If a folder has no kustomization, Flux generates one. It lists every manifest below the folder, except that a subfolder
 * with a kustomization is listed as a base.
 */
function generatedKustomization(folder: string, namedAt: TracedValue, tree: Tree): Kustomization {
  const { revision, reads } = tree;
  const resources = [...revision.filesIn(folder)].flatMap(([name, file]) => {
    const folders = ancestorsOf(name).slice(0, -1).reverse();
    // source-controller leaves these files out of the artifact.
    if (!reads(file.path) || /(?:^|\/)\.(?:github\/|circleci\/|sops\.yaml$)/.test(name)) return [];
    const base = folders.find((inner) => ownKustomizationAt(posix.join(folder, inner), tree));
    if (base !== undefined) return base;
    const isInChart = folders.some((inner) => hasChart(revision, posix.join(folder, inner)));
    const holdsObjects = (): boolean =>
      candidatesIn(file).some((document) => document.error ?? document.objects().length > 0);
    return /\.ya?ml$/.test(name) && !isInChart && holdsObjects() ? name : [];
  });
  return { folder, declaration: { value: { resources: [...new Set(resources)] }, trace: () => namedAt.trace([]) } };
}
