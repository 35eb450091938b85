import { posix } from "node:path";
import { partOf, type TracedValue } from "../../manifest/traced-value.js";
import { listAt, mappingAt, textAt, type Value, valueAt } from "../../manifest/value.js";
import { candidatesIn } from "../../render/files.js";
import { hasChart } from "../../render/helm/chart.js";
import { editedKustomization, presentComponents } from "../../render/kustomize/edits.js";
import { graphOf, type Kustomization } from "../../render/kustomize/graph.js";
import { kustomizeSource } from "../../render/kustomize/job.js";
import { filesSource, type ManifestSource, unrenderableSource } from "../../render/manifest-source.js";
import type { Tree } from "../../run/context.js";
import type { SourceFile } from "../../source/file.js";
import { ancestorsOf, folderOf } from "../../source/folders.js";
import type { NotChecked } from "../../units/not-checked.js";
import type { Manifest } from "../../units/unit.js";
import { code } from "../../words.js";
import { deployJobOf, unresolved } from "../deploy-job.js";
import type { DiscoveryResult } from "../deployer.js";
import { repositoryIndexOf } from "../repository-index.js";
import { declaredByFlux, kustomizationSettings } from "./apply-settings.js";
import { type Artifact, artifactNotices, artifactOf } from "./artifact.js";
import { withCommonMetadata } from "./common-metadata.js";
import { decrypts, withEncryptedOrigins, withLastingNames } from "./decryption.js";
import { foldersIn, includeOf, sourceObject } from "./sources.js";
import { variablesOf, withVariables } from "./substitution.js";

export const KUSTOMIZATION = "Kustomization.kustomize.toolkit.fluxcd.io";

const COPIED_OPTIONS = ["patches", "images", "namePrefix", "nameSuffix"];
const FIELDS_THAT_AFFECT_OUTPUT = [
  ...COPIED_OPTIONS,
  "patchesStrategicMerge",
  "patchesJson6902",
  "ignoreMissingComponents",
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
    doubt: kustomization.madeBy && kustomization.doubt,
  };
  const settings = [
    FIELDS_THAT_AFFECT_OUTPUT.map((key) => valueAt(spec.value, [key])),
    decrypts(kustomization),
    common.doubt,
  ];
  const object = sourceObject(reference, kustomization, repository);
  if (paths.length === 0) {
    const value = [spec.value, object?.body.spec ?? null];
    const reason = `the source ${code(textAt(reference, "name") ?? "")} is not this repository`;
    const sources = [unrenderableSource(kustomization.file, reason, { ...partOf(spec, "sourceRef"), value })];
    const job = deployJobOf({ ...common, sources, settings: value, inputs: object && [object.file] }, tree);
    return { jobs: [job], paths, notChecked: () => [] };
  }

  const { substitution, inputs } = variablesOf(kustomization, repository);
  // The patterns of a source in another repository, which includes this one, are about other paths.
  const ownSource = repository.isThisRepository(textAt(object?.body, "spec", "url")) ? object : undefined;
  const artifact = artifactOf(ownSource, tree);
  const includes = listAt(object?.body, "spec", "include").map(includeOf);
  const sources = paths.map((folder): ManifestSource => {
    const source = sourceOf(folder, spec, substitution !== undefined, artifact, tree);
    return {
      ...source,
      isUnedited: source.isUnedited && !valueAt(spec.value, ["postBuild"]),
      async render(kinds) {
        const built = await source.render(kinds);
        const notices = kinds ? [] : artifactNotices(ownSource, folder, source.covers(), kustomization, tree);
        const { outputs, notChecked } = substitution ? withVariables(built, substitution, kustomization) : built;
        const files = (): SourceFile[] => source.covers().flatMap((path) => tree.revision.files.get(path) ?? []);
        const mayGenerate = decrypts(kustomization) && source.type === "kustomize";
        const named = mayGenerate ? withEncryptedOrigins(withLastingNames(outputs), files) : outputs;
        return {
          outputs: withCommonMetadata(named, partOf(spec, "commonMetadata")),
          notChecked: [...notChecked.map((entry) => excuseIncludes(entry, includes)), ...notices],
        };
      },
    };
  });
  const job = deployJobOf(
    {
      ...common,
      sources,
      settings: [settings, paths, substitution && [[...substitution.values], substitution.allNames], artifact.settings],
      inputs: [...inputs, ...paths.flatMap(artifact.inputsFor)],
    },
    tree,
  );
  return { jobs: [job], paths, notChecked: () => [] };
}

/** A folder that the source includes is missing here, but not in the cluster, so a build that needs it has not failed. */
function excuseIncludes(entry: NotChecked, includes: readonly { name: string; toPath: string }[]): NotChecked {
  const needed = includes.find(({ toPath }) => entry.reason.includes(posix.basename(toPath)));
  if (entry.type !== "failed" || !needed) return entry;
  const reason = `it needs the files that ${code(needed.name)} adds to ${code(needed.toPath)}`;
  return { type: "unresolved", origin: entry.origin, reason };
}

/** The beta versions of the API have two more lists of patches. Unlike Kustomize's, they hold objects and not text. */
function betaPatchesOf(spec: TracedValue): Record<string, TracedValue> {
  const asText = (key: string, convert: (entry: Value) => Value): TracedValue => ({
    value: listAt(spec.value, key).map(convert),
    trace: (path) => ({ ...spec.trace([key, ...path.slice(0, 1)]), field: undefined }),
  });
  return {
    patchesStrategicMerge: asText("patchesStrategicMerge", (patch) => JSON.stringify(patch)),
    patchesJson6902: asText("patchesJson6902", (entry) => ({
      ...mappingAt(entry),
      patch: JSON.stringify(listAt(entry, "patch")),
    })),
  };
}

function sourceOf(
  folder: string,
  spec: TracedValue,
  substitutes: boolean,
  artifact: Artifact,
  tree: Tree,
): ManifestSource {
  const graph = graphOf(tree.revision);
  const own = ownKustomizationAt(folder, tree);
  const unedited = own ?? generatedKustomization(folder, partOf(spec, "path"), artifact, tree);
  const kustomization = editedKustomization(unedited, {
    ...Object.fromEntries(COPIED_OPTIONS.map((key) => [key, partOf(spec, key)])),
    ...betaPatchesOf(spec),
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
function generatedKustomization(folder: string, namedAt: TracedValue, artifact: Artifact, tree: Tree): Kustomization {
  const { revision, reads } = tree;
  const resources = [...revision.filesIn(folder)].flatMap(([name, file]) => {
    const folders = ancestorsOf(name).slice(0, -1).reverse();
    if (!reads(file.path) || !artifact.has(file.path)) return [];
    const base = folders.find((inner) => ownKustomizationAt(posix.join(folder, inner), tree));
    if (base !== undefined) return base;
    const isInChart = folders.some((inner) => hasChart(revision, posix.join(folder, inner)));
    const holdsObjects = (): boolean =>
      candidatesIn(file).some((document) => document.error ?? document.objects().length > 0);
    return /\.ya?ml$/.test(name) && !isInChart && holdsObjects() ? name : [];
  });
  return { folder, declaration: { value: { resources: [...new Set(resources)] }, trace: () => namedAt.trace([]) } };
}
