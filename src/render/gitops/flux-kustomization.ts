import { posix } from "node:path";
import { kustomizationDeployer } from "../../deployers/flux.js";
import type { Manifest } from "../../manifest/unit.js";
import { childrenOf, listAt, mappingAt, textAt, type Value, valueAt } from "../../manifest/value.js";
import { ancestorsOf, isWithin } from "../../source/folders.js";
import { code, listOf } from "../../words.js";
import { type Declaration, partOf } from "../declaration.js";
import { candidatesIn } from "../files.js";
import { hasChart } from "../helm/chart.js";
import { graphOf, type Layer, pathFrom } from "../kustomize/graph.js";
import type { RenderContext } from "../rendering.js";
import { type Catalog, catalogOf } from "./catalog.js";
import { deploymentOf, type Discovery, unresolved } from "./deployment.js";
import { editedLayer, filesSource, folderOf, kustomizeSource, type Source } from "./sources.js";
import { substitute } from "./substitution.js";

const BEARING_ON_THE_RESULT = [
  "components",
  "patches",
  "images",
  "targetNamespace",
  "namePrefix",
  "nameSuffix",
  "commonMetadata",
  "force",
  "ignore",
];

export function fluxDeployments(declaredBy: Manifest, context: RenderContext): Discovery {
  const catalog = catalogOf(context);
  const spec = partOf({ value: declaredBy.body, trace: declaredBy.trace }, "spec");
  const folder = folderIn(declaredBy, catalog);
  if (folder === undefined) return { deployments: [], obstacles: [] };
  if (!catalog.folders().has(folder)) {
    return {
      deployments: [],
      obstacles: context.isSubject(declaredBy.file)
        ? [unresolved(declaredBy, ["spec", "path"], `the path ${code(folder)} is not in this repository`)]
        : [],
    };
  }

  const graph = graphOf(context.revision);
  const components = partOf(spec, "components");
  const isKept = (path: Value): boolean =>
    valueAt(spec.value, ["ignoreMissingComponents"]) !== true ||
    graph.layerAt(pathFrom(folder, textAt(path) ?? "")) !== undefined;
  const own = graph.layers().find((layer) => layer.folder === folder);
  const start = own ?? generatedLayer(folder, partOf(spec, "path"), context);
  const layer = editedLayer(start, {
    components: { ...components, value: components.value && listAt(components.value).filter(isKept) },
    namespace: partOf(spec, "targetNamespace"),
    ...Object.fromEntries(["patches", "images", "namePrefix", "nameSuffix"].map((key) => [key, partOf(spec, key)])),
    commonAnnotations: partOf(spec, "commonMetadata", "annotations"),
  });
  const { variables, inputs } = variablesOf(declaredBy, catalog);
  const substitutes = valueAt(spec.value, ["postBuild"]) != null;
  const isBare = !own && layer === start && !substitutes && graph.linksOf(layer).layers.length === 0;
  const source = isBare
    ? filesSource(folder, graph.linksOf(layer).files, context)
    : substitutes
      ? withVariables(layer, variables, declaredBy, context)
      : kustomizeSource(layer, context);
  const settings = [
    BEARING_ON_THE_RESULT.map((key) => valueAt(spec.value, [key]) ?? null),
    substitutes && [...variables],
  ];
  const plan = {
    declaredBy,
    detected: kustomizationDeployer(declaredBy),
    namespace: "default",
    sources: [source],
    settings,
    inputs,
  };
  return { deployments: [deploymentOf(plan, context)], obstacles: [] };
}

/** Where `spec.path` is in this repository; nothing if the source is another. */
function folderIn(kustomization: Manifest, catalog: Catalog): string | undefined {
  const reference = mappingAt(kustomization.body, "spec", "sourceRef");
  const path = folderOf(textAt(kustomization.body, "spec", "path") ?? ".");
  if (reference.kind === "ExternalArtifact")
    return artifactFolder(textAt(reference, "name"), path, kustomization, catalog);
  if (reference.kind === "GitRepository")
    return catalog.isThisRepository(catalog.urlOfSource(kustomization, reference)) ? path : undefined;
  // An artifact or a bucket may be built from this repository, but its root says nothing either way.
  return path !== "." && catalog.folders().has(path) ? path : undefined;
}

/** Follows an ArtifactGenerator's copies backwards. */
function artifactFolder(name: string | undefined, path: string, referrer: Manifest, catalog: Catalog): string {
  const own = referrer.unit.ofKind("ArtifactGenerator");
  const folders = [...(referrer.unit.type === "plain" ? [] : own), ...catalog.unit.ofKind("ArtifactGenerator")]
    .flatMap(({ body }) => listAt(body, "spec", "artifacts"))
    .flatMap((artifact) => (textAt(artifact, "name") === name ? listAt(artifact, "copy") : []))
    .flatMap((copy) => {
      const [from = "", to = ""] = ["from", "to"].map((key) => textAt(copy, key)?.replace(/^@[^/]*\/?/, ""));
      const source = folderOf(from.replace(/[^/]*\*.*/, ""));
      // As with cp, a folder that is named without a wildcard is copied under its own name.
      const target = folderOf(from.includes("*") ? to : posix.join(to, posix.basename(source)));
      return isWithin(path, target) ? folderOf(posix.join(source, posix.relative(target, path))) : [];
    });
  return folders.find((folder) => catalog.folders().has(folder)) ?? path;
}

/** For a folder with no kustomization, Flux lists every manifest below it, and stops at folders that have one. */
function generatedLayer(folder: string, namedAt: Declaration, { revision, reads }: RenderContext): Layer {
  const graph = graphOf(revision);
  const resources = [...revision.filesIn(folder)].flatMap(([name, file]) => {
    const folders = ancestorsOf(name).slice(0, -1).reverse();
    const base = folders.find((inner) => graph.layerAt(posix.join(folder, inner)));
    if (base !== undefined) return base;
    const isOutOfSight = !reads(file.path) || folders.some((inner) => hasChart(revision, posix.join(folder, inner)));
    const holdsObjects = (): boolean =>
      candidatesIn(file).some((document) => document.error ?? document.objects().length > 0);
    return /\.ya?ml$/.test(name) && !isOutOfSight && holdsObjects() ? name : [];
  });
  return { folder, declaration: { value: { resources: [...new Set(resources)] }, trace: () => namedAt.trace([]) } };
}

/** A Secret's values are never taken, since they would then show in findings. */
function variablesOf(kustomization: Manifest, catalog: Catalog): { variables: Map<string, string>; inputs: string[] } {
  const postBuild = mappingAt(kustomization.body, "spec", "postBuild");
  const maps = listAt(postBuild, "substituteFrom").flatMap((entry) =>
    textAt(entry, "kind") === "ConfigMap"
      ? (catalog.resolve(kustomization, "ConfigMap", textAt(entry, "name") ?? "") ?? [])
      : [],
  );
  const entries = [...maps.map(({ body }) => body.data), postBuild.substitute].flatMap(childrenOf);
  return {
    variables: new Map(entries.map(([name, value]) => [String(name), textAt(value) ?? JSON.stringify(value)])),
    inputs: maps.map(({ file }) => file),
  };
}

function withVariables(
  layer: Layer,
  variables: ReadonlyMap<string, string>,
  declaredBy: Manifest,
  context: RenderContext,
): Source {
  const unknown = new Set<string>();
  const source = kustomizeSource(layer, context, (text) => substitute(text, variables, unknown));
  return {
    ...source,
    async inflate() {
      const { outputs, obstacles } = await source.inflate();
      const reason = `the values of ${listOf([...unknown].sort().map(code))} are not in this repository`;
      return {
        outputs,
        obstacles: [...obstacles, ...(unknown.size > 0 ? [unresolved(declaredBy, ["spec", "postBuild"], reason)] : [])],
      };
    },
  };
}
