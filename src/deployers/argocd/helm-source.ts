// An Application's source that is a chart: https://argo-cd.readthedocs.io/en/stable/user-guide/helm/
import { embeddedIn, itemsOf, partOf, type TracedValue } from "../../manifest/traced-value.js";
import { textAt, valueAt } from "../../manifest/value.js";
import { textOf } from "../../render/files.js";
import { isArgoApps } from "../../render/helm/argocd-apps.js";
import { type Chart, chartDependsOn, chartsOf, withSubcharts } from "../../render/helm/chart.js";
import { platformApisOf } from "../../render/helm/command.js";
import { isDeliberate, lacksValue } from "../../render/helm/failure.js";
import { releaseNameOf, scalarAt, withAssignment, withStringAssignment } from "../../render/helm/release.js";
import { type PackedValues, pathsInChart, renderRemoteChart, valuesInChart } from "../../render/helm/remote.js";
import { type Release, renderChart } from "../../render/helm/render-chart.js";
import { templatesOf } from "../../render/helm/templates.js";
import { defaultsOf, effectiveValues, valuesIn } from "../../render/helm/values.js";
import type { ManifestSource } from "../../render/manifest-source.js";
import type { Tree } from "../../run/context.js";
import type { ChartAddress } from "../../run/remote-source.js";
import { RenderError } from "../../units/not-checked.js";
import { code } from "../../words.js";
import { type FileLocations, ignoresMissingFiles, inputsOf, locate, missingFile, valueFilesOf } from "./value-files.js";

/** What a source gets from its Application. */
export interface Application {
  readonly name: string;
  readonly namespace: string;
  readonly file: string;
  /** The chart whose default values made the Application or its parent. */
  readonly fromDefaultsOf?: string;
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
    async render() {
      const release = releaseOf(source, application, tree, { chartFolder: folder });
      return renderChart(chart, release, tree.sandbox).catch((error: unknown) => {
        const parent = application.fromDefaultsOf && chartsOf(tree.revision)(application.fromDefaultsOf);
        const unset = parent && error instanceof RenderError && unsetValueBehind(error, release, parent);
        if (!unset) throw error;
        const reason = `Application ${code(application.name)} needs ${code(unset)}, which the chart that makes it leaves unset`;
        throw new RenderError(reason, "elsewhere", source.trace(["path"]), JSON.stringify(source.value));
      });
    },
  };
}

/**
 * A chart that makes Applications often leaves values empty for its installer, such as Terraform, to fill in. This
 * returns such a value if the render failed on it.
 */
function unsetValueBehind({ message, origin }: RenderError, { values }: Release, parent: Chart): string | undefined {
  if (!lacksValue(message) && !isDeliberate(message)) return undefined;
  const line = origin?.file.lineText(origin.file.positionAt(origin.start).line) ?? "";
  // A chart that reads values but has no defaults leaves all of them to its installer.
  const leavesAllUnset =
    Object.keys(effectiveValues(defaultsOf(parent))).length === 0 &&
    templatesOf(parent).some(({ file }) => textOf(file).includes(".Values"));
  const given = effectiveValues([...defaultsOf(parent), ...values]);
  return Array.from(line.matchAll(/\.Values\.([\w.]+)/g), ([, name = ""]) => name).find((name) => {
    const value = valueAt(given, name.split("."));
    return value === null || value === "" || (value === undefined && leavesAllUnset);
  });
}

export function remoteChartSource(
  address: ChartAddress,
  source: TracedValue,
  application: Application,
  tree: Tree,
): ManifestSource {
  const inputs = inputsOf(source, tree.revision);
  const includesCrds = valueAt(source.value, ["helm", "skipCrds"]) !== true;
  const versionOrigin = (): ReturnType<TracedValue["trace"]> => source.trace(["targetRevision"]);
  return {
    type: "helm",
    folder: application.file,
    release: nameOf(source, application),
    makesDeployers: isArgoApps(address),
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
    upgrades: "offline",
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
