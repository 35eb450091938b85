// An Application's source that is a chart: https://argo-cd.readthedocs.io/en/stable/user-guide/helm/
import { posix } from "node:path";
import { embeddedIn, itemsOf, partOf, type TracedValue } from "../../manifest/traced-value.js";
import { textAt, valueAt } from "../../manifest/value.js";
import { textOf } from "../../render/files.js";
import { type Chart, chartDependsOn, withSubcharts } from "../../render/helm/chart.js";
import { platformApisOf } from "../../render/helm/command.js";
import { releaseNameOf, scalarAt, withAssignment, withStringAssignment } from "../../render/helm/release.js";
import { type PackedValues, pathsInChart, renderRemoteChart, valuesInChart } from "../../render/helm/remote.js";
import { type Release, renderChart } from "../../render/helm/render-chart.js";
import { valuesIn } from "../../render/helm/values.js";
import type { ManifestSource } from "../../render/manifest-source.js";
import type { Tree } from "../../run/context.js";
import { type FileLocations, ignoresMissingFiles, inputsOf, locate, missingFile, valueFilesOf } from "./value-files.js";

/** What a source gets from its Application. */
export interface Application {
  readonly name: string;
  readonly namespace: string;
  readonly file: string;
  /** The `ref` names of its sources that are other repositories. */
  readonly externalRefs: readonly string[];
}

export function localChartSource(
  chart: Chart,
  source: TracedValue,
  application: Application,
  tree: Tree,
): ManifestSource {
  const { folder } = chart;
  const inputs = inputsOf(source, tree.revision, folder);
  return {
    type: "helm",
    folder,
    release: nameOf(source, application),
    covers: () => [...withSubcharts(chart).map((member) => member.chart.folder), ...inputs.paths()],
    dependsOn: (pathSet) => chartDependsOn(chart, pathSet) || inputs.dependsOn(pathSet),
    render: async () => renderChart(chart, releaseOf(source, application, tree, { chartFolder: folder }), tree.sandbox),
  };
}

export function remoteChartSource(source: TracedValue, application: Application, tree: Tree): ManifestSource {
  const [url = "", chart, version] = ["repoURL", "chart", "targetRevision"].map((key) => scalarAt(source.value, key));
  // Argo CD writes a registry's address without a scheme.
  const location = /^\w+:\/\//.test(url) ? url : `oci://${url}`;
  const urlNamesChart = !chart || (url.startsWith("oci://") && url.endsWith(`/${chart}`));
  const address = urlNamesChart
    ? { repository: location.replace(/\/[^/]*$/, ""), name: posix.basename(location), version }
    : { repository: location, name: chart, version };
  const inputs = inputsOf(source, tree.revision);
  const includesCrds = valueAt(source.value, ["helm", "skipCrds"]) !== true;
  const versionOrigin = (): ReturnType<TracedValue["trace"]> => source.trace(["targetRevision"]);
  return {
    type: "helm",
    folder: application.file,
    release: nameOf(source, application),
    covers: inputs.paths,
    dependsOn: inputs.dependsOn,
    async render() {
      const packed = await valuesInChart(address, tree.sandbox);
      const chartPaths = await pathsInChart(address, tree.sandbox);
      const release = { ...releaseOf(source, application, tree, { chartPaths }, packed), includesCrds };
      return renderRemoteChart(address, versionOrigin, release, tree.sandbox);
    },
  };
}

function nameOf(source: TracedValue, { name }: Application): string {
  return releaseNameOf(textAt(source.value, "helm", "releaseName") ?? name);
}

/** Parameters override inline values, which override the files. `valuesObject` replaces `values` if both are set. */
function releaseOf(
  source: TracedValue,
  application: Application,
  { revision }: Tree,
  chart: Pick<FileLocations, "chartFolder" | "chartPaths">,
  packed?: PackedValues,
): Release {
  const helm = partOf(source, "helm");
  const locations = { ...chart, revision, externalRefs: application.externalRefs };
  const fromFiles = valueFilesOf(source, locations).flatMap((valueFile) => {
    const { entry, path, isInChart } = valueFile;
    const file = revision.files.get(path);
    const found = isInChart ? packed?.({ ...entry, value: path }) : file && valuesIn(file);
    if (!found && !ignoresMissingFiles(source)) throw missingFile(valueFile, source);
    return found ?? [];
  });
  const inline = valueAt(helm.value, ["valuesObject"])
    ? [partOf(helm, "valuesObject")]
    : embeddedIn(partOf(helm, "values"));
  const named = itemsOf(helm, "apiVersions").flatMap(({ value }) => textAt(value) ?? []);
  return {
    name: nameOf(source, application),
    namespace: textAt(helm.value, "namespace") || application.namespace,
    values: withParameters([...fromFiles, ...inline], source, locations),
    apiVersions: [...named, ...platformApisOf(revision)],
    kubeVersion: /^v?\d+\.\d+(?:\.\d+)?/.exec(scalarAt(helm.value, "kubeVersion") ?? "")?.[0],
    skipsSchemaValidation: valueAt(helm.value, ["skipSchemaValidation"]) === true,
    skipsTests: valueAt(helm.value, ["skipTests"]) === true,
    isUpgrade: false,
  };
}

/** Helm reads every `--set` first, then every `--set-string`, then every `--set-file`, whatever order they are given in. */
function withParameters(files: readonly TracedValue[], source: TracedValue, locations: FileLocations): TracedValue[] {
  const parameters = itemsOf(source, "helm", "parameters");
  const isString = ({ value }: TracedValue): boolean => valueAt(value, ["forceString"]) === true;
  const keyOf = ({ value }: TracedValue): string => textAt(value, "name") ?? "";
  let layers = [...files];
  for (const parameter of parameters.filter((each) => !isString(each)))
    layers = withAssignment(layers, keyOf(parameter), partOf(parameter, "value"), false);
  for (const parameter of parameters.filter(isString))
    layers = withStringAssignment(layers, keyOf(parameter), partOf(parameter, "value"));
  for (const parameter of itemsOf(source, "helm", "fileParameters")) {
    const located = locate(partOf(parameter, "path"), source, locations);
    const file = located.isInChart ? undefined : locations.revision.files.get(located.path);
    if (!file) throw missingFile({ ...located, isInChart: false }, source);
    layers = withAssignment(layers, keyOf(parameter), { ...located.entry, value: textOf(file) }, true);
  }
  return layers;
}
