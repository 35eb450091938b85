// Which files are deployed as they stand, and which belong to a chart or a kustomization.
import { posix } from "node:path";
import { lazy, memoize } from "../collections.js";
import { textAt } from "../manifest/value.js";
import type { Tree } from "../run/context.js";
import { ancestorsOf } from "../source/folders.js";
import { type Chart, chartsOf, hasChart, withSubcharts } from "./helm/chart.js";
import { graphOf } from "./kustomize/graph.js";

export type FileRole =
  | { readonly type: "plain"; readonly isInChart: boolean }
  | { readonly type: "chart-crd"; readonly chart: string }
  /** A renderer reads it. */
  | { readonly type: "input" }
  /** It lies with a kustomization that does not list it. */
  | { readonly type: "unlisted" };

export class Layout {
  constructor(private readonly tree: Tree) {}

  /** The charts that are installed in their own right. */
  charts(): Chart[] {
    const { revision, reads } = this.tree;
    const graph = graphOf(revision);
    const paths = revision.pathsNamed(["Chart.yaml"]).filter(reads);
    const all = paths.flatMap((path) => chartsOf(revision)(posix.dirname(path)) ?? []);
    const inflated = new Set(
      graph.kustomizations().flatMap((layer) => graph.linksOf(layer).charts.map(({ folder }) => folder)),
    );
    const isVendored = ({ folder }: Chart): boolean =>
      posix.basename(posix.dirname(folder)) === "charts" && hasChart(revision, posix.join(folder, "../.."));
    const hasTemplates = (chart: Chart): boolean =>
      withSubcharts(chart).some(
        (member) =>
          member.chart.dependencies.length > 0 ||
          [...member.chart.files.keys()].some((path) => /^(?:templates|charts)\//.test(path)),
      );
    return all.filter(
      (chart) =>
        !isVendored(chart) &&
        !inflated.has(chart.folder) &&
        textAt(chart.metadata.value, "type") !== "library" &&
        hasTemplates(chart),
    );
  }

  roleOf(path: string): FileRole {
    if (this.kustomized().listed.has(path)) return { type: "input" };
    const ancestors = ancestorsOf(path);
    const { chart, owner } = this.surroundingsOf(ancestors);
    const inChart = chart === undefined ? "" : posix.relative(chart, path);
    if (chart !== undefined && inChart.startsWith("crds/")) return { type: "chart-crd", chart };
    if (/^(?:templates\/|ci\/|values[^/]*$)/.test(inChart)) return { type: "input" };
    // A kustomization at the root would otherwise hide every other manifest in the repository.
    const isOwned = owner !== undefined && (owner !== "." || ancestors[0] === "." || /patch/i.test(path));
    return isOwned ? { type: "unlisted" } : { type: "plain", isInChart: chart !== undefined };
  }

  /** The files of one folder share their list of ancestors. */
  private readonly surroundingsOf = memoize((ancestors: readonly string[]) => ({
    chart: ancestors.find((folder) => hasChart(this.tree.revision, folder)),
    owner: ancestors.find((folder) => this.kustomized().folders.has(folder)),
  }));

  private readonly kustomized = lazy(() => {
    const graph = graphOf(this.tree.revision);
    const layers = graph.kustomizations().filter(({ folder }) => this.tree.reads(graph.fileOf(folder)?.path ?? folder));
    return {
      listed: new Set(layers.flatMap((layer) => graph.pathsOf(layer))),
      folders: new Set(layers.map(({ folder }) => folder)),
    };
  });
}
