import { posix } from "node:path";
import { minimatch } from "minimatch";
import { argoDeployer } from "../../deployers/argo.js";
import { resolveScalar } from "../../manifest/scalars.js";
import type { Manifest } from "../../manifest/unit.js";
import { mappingAt, textAt, type Value, valueAt, withValue } from "../../manifest/value.js";
import { code } from "../../words.js";
import { type Declaration, declarationIn, embeddedIn, itemsOf, partOf } from "../declaration.js";
import { chartDependsOn, chartsOf } from "../helm/chart.js";
import { inflate, type Release } from "../helm/inflate.js";
import { inflateRemote } from "../helm/remote.js";
import { graphOf, pathFrom } from "../kustomize/graph.js";
import { type Obstacle, type RenderContext, RenderError } from "../rendering.js";
import { applicationsOf } from "./application-set.js";
import { APPLICATION_SET, catalogOf } from "./catalog.js";
import { deploymentOf, type Discovery, unresolved } from "./deployment.js";
import { editedLayer, filesSource, folderOf, kustomizeSource, type Source } from "./sources.js";

export function argoDeployments(declaredBy: Manifest, context: RenderContext): Discovery {
  const catalog = catalogOf(context);
  const whole = { value: declaredBy.body, trace: declaredBy.trace };
  const specs = declaredBy.groupKind === APPLICATION_SET ? applicationsOf(whole, catalog) : [partOf(whole, "spec")];
  const missing = new Map<string, () => Obstacle>();
  const deployments = specs.flatMap((spec) => {
    const written = itemsOf(spec, "sources");
    const namespace = textAt(spec.value, "destination", "namespace")?.replaceAll("*", "any") || "default";
    const options = (written.length > 0 ? written : [partOf(spec, "source")]).map((source): Source[] => {
      const release = { name: declaredBy.groupKind === APPLICATION_SET ? undefined : declaredBy.name, namespace };
      const [url, path] = [textAt(source.value, "repoURL"), textAt(source.value, "path")];
      if (textAt(source.value, "chart") || url?.startsWith("oci://"))
        return [remoteChartSource(source, release, declaredBy, context)];
      if (path === undefined || !catalog.isThisRepository(url)) return [];
      const pattern = folderOf(path);
      const isVague = /^[*/]*$/.test(pattern);
      const folders = pattern.includes("*")
        ? [...catalog.folders()].filter((folder) => !isVague && minimatch(folder, pattern))
        : catalog.folders().has(pattern)
          ? [pattern]
          : [];
      if (folders.length === 0)
        missing.set(pattern, () => unresolved(source, ["path"], `the path ${code(pattern)} is not in this repository`));
      return folders.map((folder) => localSource(folder, source, release, context));
    });
    // One Application takes one of the folders that a wildcard matches.
    const most = Math.max(...options.map(({ length }) => length));
    const detected = argoDeployer(spec.value, declaredBy, catalog.argoSettings());
    return Array.from({ length: most }, (_, index) => {
      const sources = options.flatMap((choices) => choices[index] ?? choices[0] ?? []);
      const bearing = [["source"], ["sources"], ["ignoreDifferences"], ["syncPolicy", "syncOptions"]].map(
        (path) => valueAt(spec.value, path) ?? null,
      );
      return deploymentOf(
        { declaredBy, detected, namespace, sources, settings: [...bearing, namespace, catalog.argoSettings()] },
        context,
      );
    });
  });
  // A set's generators often name more clusters than have a folder, which is no gap unless none has.
  const isWorthSaying =
    context.isSubject(declaredBy.file) && (declaredBy.groupKind !== APPLICATION_SET || deployments.length === 0);
  return { deployments, obstacles: isWorthSaying ? [...missing.values()].slice(0, 1).map((make) => make()) : [] };
}

interface Destination {
  readonly name: string | undefined;
  readonly namespace: string;
}

function localSource(folder: string, source: Declaration, destination: Destination, context: RenderContext): Source {
  const { revision, workshop } = context;
  if (valueAt(source.value, ["plugin"])) {
    const refusal = (): RenderError =>
      new RenderError(
        "an Argo CD plugin renders it, and plugins are never run",
        "unresolved",
        source.trace(["plugin"]),
      );
    return {
      folder,
      covers: () => [],
      dependsOn: (interest) => interest.hasFileIn(folder),
      inflate: () => Promise.reject(refusal()),
    };
  }
  const chart = chartsOf(revision)(folder);
  if (chart) {
    const files = valueFilesOf(source, folder);
    return {
      folder,
      isChart: true,
      covers: () => [folder, ...files],
      dependsOn: (interest) => chartDependsOn(chart, interest) || files.some(interest.hasFile),
      inflate: async () =>
        inflate(
          chart,
          releaseOf(source, files, { ...destination, name: destination.name ?? chart.name }, context),
          workshop,
        ),
    };
  }
  const layer = graphOf(revision).layerAt(folder);
  if (layer) return kustomizeSource(editedLayer(layer, kustomizeEdits(partOf(source, "kustomize"))), context);

  const { recurse, include, exclude } = mappingAt(source.value, "directory");
  // In Argo CD's globs, a star also matches a slash.
  const matches = (name: string, pattern: Value | undefined): boolean =>
    minimatch(name.replaceAll("/", "\0"), (textAt(pattern) ?? "").replaceAll("/", "\0"), { dot: true });
  const names = [...revision.filesIn(folder).keys()].filter(
    (name) =>
      /\.(?:ya?ml|json)$/.test(name) &&
      (recurse === true || !name.includes("/")) &&
      (!include || matches(name, include)) &&
      !matches(name, exclude),
  );
  return filesSource(folder, names.map((name) => posix.join(folder, name)).filter(context.reads), context);
}

function kustomizeEdits(options: Declaration): Record<string, Declaration> {
  const images = itemsOf(options, "images").map(({ value }) => {
    const [, name, newName = "", newTag, digest] =
      /^(?:([^=]+)=)?(.*?)(?::([\w.-]+))?(?:@(.*))?$/.exec(textAt(value) ?? "") ?? [];
    return { name: name ?? newName, newName, ...(digest ? { digest } : newTag && { newTag }) };
  });
  const counts = itemsOf(options, "replicas").map(({ value }) => ({
    ...mappingAt(value),
    count: Number(valueAt(value, ["count"])),
  }));
  const copied = [
    "namespace",
    "namePrefix",
    "nameSuffix",
    "commonLabels",
    "commonAnnotations",
    "patches",
    "components",
  ];
  return {
    ...Object.fromEntries(copied.map((key) => [key, partOf(options, key)])),
    images: { ...partOf(options, "images"), value: images.length > 0 ? images : null },
    replicas: { ...partOf(options, "replicas"), value: counts.length > 0 ? counts : null },
  };
}

function remoteChartSource(
  source: Declaration,
  destination: Destination,
  declaredBy: Manifest,
  context: RenderContext,
): Source {
  const [url = "", chart, version] = ["repoURL", "chart", "targetRevision"].map((key) => textAt(source.value, key));
  // Argo CD writes a registry's address without a scheme.
  const address = /^\w+:\/\//.test(url) ? url : `oci://${url}`;
  const [repository, name] = chart ? [address, chart] : [address.replace(/\/[^/]*$/, ""), posix.basename(address)];
  const files = valueFilesOf(source, undefined);
  return {
    folder: declaredBy.file,
    isChart: true,
    covers: () => files,
    dependsOn: (interest) => files.some(interest.hasFile),
    inflate: async () => {
      const release = releaseOf(source, files, { ...destination, name: destination.name ?? name }, context);
      return inflateRemote(
        { repository, name, version },
        () => source.trace(["targetRevision"]),
        release,
        context.workshop,
      );
    },
  };
}

/** `$name/path` is a file of another source. A remote chart's own files are not in this repository. */
function valueFilesOf(source: Declaration, chartFolder: string | undefined): string[] {
  return itemsOf(source, "helm", "valueFiles").flatMap(({ value }) => {
    const path = textAt(value) ?? "";
    if (/^\$\w[^/]*\/|^\//.test(path)) return folderOf(path.slice(path.indexOf("/")));
    return chartFolder === undefined ? [] : pathFrom(chartFolder, path);
  });
}

function releaseOf(
  source: Declaration,
  files: readonly string[],
  { name = "release", namespace }: Destination,
  { revision }: RenderContext,
): Release {
  const helm = partOf(source, "helm");
  const fromFiles = files.flatMap((path) => {
    const file = revision.files.get(path);
    if (file || valueAt(helm.value, ["ignoreMissingValueFiles"]) === true) return file ? declarationIn(file) : [];
    throw new RenderError(
      `the values file ${code(path)} is not in this repository`,
      "unresolved",
      helm.trace(["valueFiles"]),
    );
  });
  const inline = valueAt(helm.value, ["valuesObject"])
    ? [partOf(helm, "valuesObject")]
    : embeddedIn(partOf(helm, "values"));
  const parameters = itemsOf(helm, "parameters").map((parameter): Declaration => {
    const text = textAt(parameter.value, "value") ?? JSON.stringify(valueAt(parameter.value, ["value"]) ?? "");
    const isTyped =
      valueAt(parameter.value, ["forceString"]) !== true && /^(?:true|false|null|0|-?[1-9]\d*)$/.test(text);
    const path = (textAt(parameter.value, "name") ?? "").split(/(?<!\\)\./).map((key) => key.replaceAll("\\.", "."));
    return {
      value: withValue({}, path, isTyped ? resolveScalar(text) : text),
      trace: () => parameter.trace(["value"]),
    };
  });
  const releaseName = textAt(helm.value, "releaseName")?.replaceAll("*", "any") ?? name;
  return {
    name: releaseName.slice(0, 53),
    namespace,
    values: [...fromFiles, ...inline, ...parameters],
    isUpgrade: false,
  };
}
