// An Application's source that is a chart: https://argo-cd.readthedocs.io/en/stable/user-guide/helm/
import { posix } from "node:path";
import { embeddedIn, itemsOf, partOf, type TracedValue } from "../../manifest/traced-value.js";
import { textAt, valueAt } from "../../manifest/value.js";
import { type Chart, chartDependsOn, withSubcharts } from "../../render/helm/chart.js";
import { platformApisOf } from "../../render/helm/command.js";
import { releaseNameOf, scalarAt, withAssignment } from "../../render/helm/release.js";
import { type PackedValues, renderRemoteChart, valuesInChart } from "../../render/helm/remote.js";
import { type Release, renderChart } from "../../render/helm/render-chart.js";
import { valuesIn } from "../../render/helm/values.js";
import { pathFrom } from "../../render/kustomize/graph.js";
import type { ManifestSource } from "../../render/manifest-source.js";
import type { Tree } from "../../run/context.js";
import { folderOf } from "../../source/folders.js";
import { RenderError } from "../../units/not-checked.js";
import { code } from "../../words.js";

/** What a source gets from its Application. */
export interface Application {
  readonly name: string;
  readonly namespace: string;
  readonly file: string;
  /** The `ref` names of its sources that are other repositories. */
  readonly externalRefs: readonly string[];
}

/**
 * The path of a values file in this repository, or nothing if the file is inside a remote chart. `$name/path` starts at
 * the root of the source whose `ref` is `name`.
 */
export function valueFilePath(written: string, chartFolder: string | undefined): string | undefined {
  if (/^\$\w[^/]*\//.test(written) || (written.startsWith("/") && chartFolder !== undefined))
    return folderOf(written.slice(written.indexOf("/")));
  return chartFolder === undefined ? undefined : pathFrom(chartFolder, written);
}

export function valueFilesOf(source: TracedValue, chartFolder?: string): string[] {
  return itemsOf(source, "helm", "valueFiles").flatMap(
    ({ value }) => valueFilePath(textAt(value) ?? "", chartFolder) ?? [],
  );
}

export function localChartSource(
  chart: Chart,
  source: TracedValue,
  application: Application,
  tree: Tree,
): ManifestSource {
  const { folder } = chart;
  const files = valueFilesOf(source, folder);
  return {
    type: "helm",
    folder,
    release: nameOf(source, application),
    covers: () => [...withSubcharts(chart).map((member) => member.chart.folder), ...files],
    dependsOn: (pathSet) => chartDependsOn(chart, pathSet) || files.some(pathSet.hasFile),
    render: async () => renderChart(chart, releaseOf(source, application, tree, folder), tree.sandbox),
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
  const files = valueFilesOf(source);
  const includesCrds = valueAt(source.value, ["helm", "skipCrds"]) !== true;
  const versionOrigin = (): ReturnType<TracedValue["trace"]> => source.trace(["targetRevision"]);
  const releaseWith = (packed?: PackedValues): Release => ({
    ...releaseOf(source, application, tree, undefined, packed),
    includesCrds,
  });
  return {
    type: "helm",
    folder: application.file,
    release: nameOf(source, application),
    covers: () => files,
    dependsOn: (pathSet) => files.some(pathSet.hasFile),
    render: async () =>
      renderRemoteChart(address, versionOrigin, releaseWith(await valuesInChart(address, tree.sandbox)), tree.sandbox),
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
  chartFolder: string | undefined,
  packed?: PackedValues,
): Release {
  const helm = partOf(source, "helm");
  const fromFiles = itemsOf(helm, "valueFiles").flatMap((entry) => {
    const written = textAt(entry.value) ?? "";
    const path = valueFilePath(written, chartFolder);
    const isInOtherRepository = application.externalRefs.some((ref) => written.startsWith(`$${ref}/`));
    const file = path === undefined || isInOtherRepository ? undefined : revision.files.get(path);
    const found = path === undefined ? packed?.(entry) : file && valuesIn(file);
    if (found || (!isInOtherRepository && valueAt(helm.value, ["ignoreMissingValueFiles"]) === true))
      return found ?? [];
    const reason = `the values file ${code(written)} is not in ${path === undefined ? "the chart" : "this repository"}`;
    throw new RenderError(reason, "elsewhere", entry.trace([]), JSON.stringify(source.value));
  });
  const inline = valueAt(helm.value, ["valuesObject"])
    ? [partOf(helm, "valuesObject")]
    : embeddedIn(partOf(helm, "values"));
  const values = itemsOf(helm, "parameters").reduce(
    (layers, parameter) =>
      withAssignment(
        layers,
        textAt(parameter.value, "name") ?? "",
        partOf(parameter, "value"),
        valueAt(parameter.value, ["forceString"]) === true,
      ),
    [...fromFiles, ...inline],
  );
  const namespace = textAt(helm.value, "namespace") ?? application.namespace;
  const named = itemsOf(helm, "apiVersions").flatMap(({ value }) => textAt(value) ?? []);
  const apiVersions = [...named, ...platformApisOf(revision)];
  return { name: nameOf(source, application), namespace, values, apiVersions, isUpgrade: false };
}
