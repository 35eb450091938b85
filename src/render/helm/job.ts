// The render job for a chart without a deployer's values. It renders the chart as its users might install it: with each
// set of values that is written down, and then with values that reach the rest of its templates.
import { posix } from "node:path";
import { lazy } from "../../collections.js";
import type { Tree } from "../../run/context.js";
import { isWithin } from "../../source/folders.js";
import { combine, type RenderJob } from "../job.js";
import type { Chart } from "./chart.js";
import { chartCoverageOf, renderersIn } from "./coverage.js";
import { isReachedBy } from "./dependency-sources.js";
import { configurationOf, ReleaseRenderer, type ValueSet } from "./release-renderer.js";
import { searchValues } from "./search/search.js";
import { renderVariants } from "./variants.js";

export function chartJob(chart: Chart, tree: Tree): RenderJob {
  const configured = configurationOf(chart.folder, tree.config)?.valueSets ?? [];
  const renderer = new ReleaseRenderer(chart, tree);
  tree.once(renderersIn).add(renderer);
  const variants = lazy(() => renderVariants(renderer));
  const workingSets = async (): Promise<ValueSet[]> =>
    (await variants()).filter(({ units }) => units.length > 0).map(({ set }) => set);
  return {
    id: `${chart.folder}:`,
    dependsOn: (pathSet) =>
      isReachedBy(chart, pathSet) ||
      configured.some(({ files }) => files.some((path) => pathSet.hasFile(posix.normalize(path)))),
    render: lazy(async () => combine(await variants())),
    async search(base, renders) {
      const [start] = await workingSets();
      return start && searchValues(renderer, start, base, renders);
    },
    unchangedAt() {
      const paths = [...(tree.workspace.change?.paths ?? [])];
      const isOwn = (path: string): boolean =>
        isWithin(path, chart.folder) ||
        configured.some(({ files }) => files.some((file) => posix.normalize(file) === path));
      return tree.hasBase && !tree.baseSettings && !paths.some(isOwn) ? chart.metadata.trace(["name"]) : undefined;
    },
    coverageOf: async (paths) => chartCoverageOf(chart, tree, await workingSets(), paths),
  };
}
