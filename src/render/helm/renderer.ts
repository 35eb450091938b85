// Helm's entry in RENDERERS.
import { posix } from "node:path";
import { memoize } from "../../collections.js";
import type { Config } from "../../config/schema.js";
import { textAt } from "../../manifest/value.js";
import type { Tree } from "../../run/context.js";
import { sourceOfChart } from "../../run/remote-source.js";
import { ancestorsOf } from "../../source/folders.js";
import type { Renderer } from "../job.js";
import { type Chart, chartsOf, hasChart, withSubcharts } from "./chart.js";
import { readsFile } from "./chart-inputs.js";
import { ignoreRulesOf } from "./helmignore.js";
import { chartJob } from "./job.js";
import { configurationOf } from "./release-renderer.js";

export const HELM: Renderer = {
  findRoots(tree, { isDeployed, isUsedByRenderer }) {
    return tree
      .once(installableChartsIn)
      .filter(({ folder }) => !isUsedByRenderer(folder))
      .filter((chart) => !isDeployed(chart.folder) || isPublished(chart, tree.config))
      .map((chart) => chartJob(chart, tree));
  },

  fileRolesIn({ revision }) {
    // The files of one folder share their list of ancestors, so each folder is looked up once.
    const chartAmong = memoize((ancestors: readonly string[]) =>
      ancestors.find((folder) => hasChart(revision, folder)),
    );
    const isIgnoredIn = memoize((chart: string) => ignoreRulesOf(revision.files.get(posix.join(chart, ".helmignore"))));
    return (path) => {
      const chart = chartAmong(ancestorsOf(path));
      if (chart === undefined) return undefined;
      const inChart = posix.relative(chart, path);
      // Helm installs a CRD even if a kustomization beside it lists it too.
      if (inChart.startsWith("crds/") && !/\/kustomization\.ya?ml$/.test(inChart) && !isIgnoredIn(chart)(inChart))
        return { type: "chart-crd", chart };
      return /^(?:templates\/|ci\/|values[^/]*$)/.test(inChart)
        ? { type: "input" }
        : { type: "plain", isInChart: true };
    };
  },

  remoteSourcesIn: (tree) =>
    tree
      .once(installableChartsIn)
      .flatMap((chart) => withSubcharts(chart))
      .flatMap(({ chart }) => chart.dependencies.map(sourceOfChart)),
  skips(path, { revision, config }) {
    const charts = ancestorsOf(path).filter((folder) => hasChart(revision, folder));
    const isRead = (folder: string): boolean =>
      readsFile(revision, folder, path) || HELM.settingsFilesOf(folder, revision, config).includes(path);
    return charts.length > 0 && !charts.some(isRead);
  },

  settingsFilesOf(folder, revision, config) {
    if (!hasChart(revision, folder)) return [];
    const own = [...revision.filesIn(folder)].filter(([path]) => /^(?:ci\/[^/]*-)?values\.ya?ml$/.test(path));
    const valueSets = configurationOf(folder, config)?.valueSets ?? [];
    const configured = valueSets.flatMap(({ files }) => files.map((path) => posix.normalize(path)));
    return [...configured, ...own.map(([, { path }]) => path)];
  },
};

/** Leaves out libraries, subcharts and charts without templates. */
function installableChartsIn({ revision, reads }: Tree): Chart[] {
  const paths = revision.pathsNamed(["Chart.yaml"]).filter(reads);
  const all = paths.flatMap((path) => chartsOf(revision)(posix.dirname(path)) ?? []);
  const isVendored = ({ folder }: Chart): boolean =>
    posix.basename(posix.dirname(folder)) === "charts" && hasChart(revision, posix.join(folder, "../.."));
  const hasTemplates = (chart: Chart): boolean =>
    withSubcharts(chart).some(
      (member) =>
        member.chart.dependencies.length > 0 ||
        [...member.chart.files.keys()].some((path) => /^(?:templates|charts)\//.test(path)),
    );
  return all.filter(
    (chart) => !isVendored(chart) && textAt(chart.metadata.value, "type") !== "library" && hasTemplates(chart),
  );
}

/**
 * A chart with `ci/` values or an entry in the configuration is checked on its own too, even if a deployer installs it.
 */
export function isPublished({ folder, files }: Chart, config: Config): boolean {
  return [...files.keys()].some((path) => path.startsWith("ci/")) || configurationOf(folder, config) !== undefined;
}
