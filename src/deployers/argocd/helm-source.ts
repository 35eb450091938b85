// An Application's source that is a chart: https://argo-cd.readthedocs.io/en/stable/user-guide/helm/
import { posix } from "node:path";
import { type Declaration, embeddedIn, itemsOf, partOf } from "../../manifest/traced-value.js";
import { textAt, valueAt } from "../../manifest/value.js";
import { type Chart, chartDependsOn, familyOf } from "../../render/helm/chart.js";
import { platformApisOf } from "../../render/helm/command.js";
import { releaseNameOf, scalarAt, withAssignment } from "../../render/helm/release.js";
import { inflateRemote, type PackedValues, valuesInChart } from "../../render/helm/remote.js";
import { inflate, type Release } from "../../render/helm/render-chart.js";
import { valuesIn } from "../../render/helm/values.js";
import { pathFrom } from "../../render/kustomize/graph.js";
import type { Source } from "../../render/manifest-source.js";
import type { RenderContext } from "../../run/context.js";
import { folderOf } from "../../source/folders.js";
import { RenderError } from "../../units/not-checked.js";
import { code } from "../../words.js";

/** What a source gets from its Application. */
export interface Application {
  readonly name: string;
  readonly namespace: string;
  readonly file: string;
  /** The `ref` names of its sources that are other repositories. */
  readonly foreignRefs: readonly string[];
}

/** `$name/path` is a file of another source. Nothing for a remote chart's own file. */
export function valueFilePath(written: string, chartFolder: string | undefined): string | undefined {
  if (/^\$\w[^/]*\//.test(written) || (written.startsWith("/") && chartFolder !== undefined))
    return folderOf(written.slice(written.indexOf("/")));
  return chartFolder === undefined ? undefined : pathFrom(chartFolder, written);
}

export function valueFilesOf(source: Declaration, chartFolder?: string): string[] {
  return itemsOf(source, "helm", "valueFiles").flatMap(
    ({ value }) => valueFilePath(textAt(value) ?? "", chartFolder) ?? [],
  );
}

export function localChartSource(
  chart: Chart,
  source: Declaration,
  application: Application,
  context: RenderContext,
): Source {
  const { folder } = chart;
  const files = valueFilesOf(source, folder);
  return {
    folder,
    release: nameOf(source, application),
    covers: () => [...familyOf(chart).map((member) => member.chart.folder), ...files],
    dependsOn: (interest) => chartDependsOn(chart, interest) || files.some(interest.hasFile),
    inflate: async () => inflate(chart, releaseOf(source, application, context, folder), context.workshop),
  };
}

export function remoteChartSource(source: Declaration, application: Application, context: RenderContext): Source {
  const [url = "", chart, version] = ["repoURL", "chart", "targetRevision"].map((key) => scalarAt(source.value, key));
  // Argo CD writes a registry's address without a scheme.
  const location = /^\w+:\/\//.test(url) ? url : `oci://${url}`;
  const isWhole = !chart || (url.startsWith("oci://") && url.endsWith(`/${chart}`));
  const address = isWhole
    ? { repository: location.replace(/\/[^/]*$/, ""), name: posix.basename(location), version }
    : { repository: location, name: chart, version };
  const files = valueFilesOf(source);
  const includesCrds = valueAt(source.value, ["helm", "skipCrds"]) !== true;
  const chosenAt = (): ReturnType<Declaration["trace"]> => source.trace(["targetRevision"]);
  const releaseWith = (packed?: PackedValues): Release => ({
    ...releaseOf(source, application, context, undefined, packed),
    includesCrds,
  });
  return {
    folder: application.file,
    release: nameOf(source, application),
    covers: () => files,
    dependsOn: (interest) => files.some(interest.hasFile),
    inflate: async () =>
      inflateRemote(address, chosenAt, releaseWith(await valuesInChart(address, context.workshop)), context.workshop),
  };
}

function nameOf(source: Declaration, { name }: Application): string {
  return releaseNameOf(textAt(source.value, "helm", "releaseName") ?? name);
}

/** The weakest first: files, `values` or else `valuesObject`, and parameters. */
function releaseOf(
  source: Declaration,
  application: Application,
  { revision }: RenderContext,
  chartFolder: string | undefined,
  packed?: PackedValues,
): Release {
  const helm = partOf(source, "helm");
  const fromFiles = itemsOf(helm, "valueFiles").flatMap((entry) => {
    const written = textAt(entry.value) ?? "";
    const path = valueFilePath(written, chartFolder);
    const isForeign = application.foreignRefs.some((ref) => written.startsWith(`$${ref}/`));
    const file = path === undefined || isForeign ? undefined : revision.files.get(path);
    const found = path === undefined ? packed?.(entry) : file && valuesIn(file);
    if (found || (!isForeign && valueAt(helm.value, ["ignoreMissingValueFiles"]) === true)) return found ?? [];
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
