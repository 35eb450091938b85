// The manifests in a chart that are no templates. They are read as plain files, but are not deployed as such.
import { flatMap } from "../collections.js";
import type { DeployJob } from "../deployers/deploy-job.js";
import type { DeclaredInventory } from "../deployers/deployer.js";
import { textOf } from "../render/files.js";
import { chartsOf } from "../render/helm/chart.js";
import { templatesOf } from "../render/helm/templates.js";
import type { RenderResult } from "../render/job.js";
import { roleOf } from "../render/renderers.js";
import type { Tree } from "../run/context.js";
import { ancestorsOf } from "../source/folders.js";
import type { LazyDocument } from "../units/unit.js";

/** The documents in `crds/` that belong to each job, where its deployer keeps track of them as of any other object. */
export function trackedChartCrds(
  declared: readonly DeclaredInventory[],
  jobs: ReadonlyMap<string, DeployJob>,
  plain: RenderResult,
): Map<string, LazyDocument[]> {
  const units = new Map(plain.units.map((unit) => [unit.id, unit]));
  const crdsOf = ({ sources }: DeployJob): LazyDocument[] =>
    sources
      .flatMap((source) => (source.type === "helm" ? source.covers() : []))
      .flatMap((chart) => units.get(`${chart}/crds`)?.documents() ?? []);
  return new Map(
    flatMap(declared, ({ jobId = "", tracksChartCrds }) => {
      const job = tracksChartCrds ? jobs.get(jobId) : undefined;
      return job ? [[jobId, crdsOf(job)] as const] : [];
    }),
  );
}

/** Such a file's objects are planned with the chart's output, if a template prints them. */
export function mayBeReadByTemplate(path: string, tree: Tree): boolean {
  const role = roleOf(path, tree);
  if (role.type !== "plain" || !role.isInChart) return false;
  const [chart] = ancestorsOf(path).flatMap((folder) => chartsOf(tree.revision)(folder) ?? []);
  return chart !== undefined && templatesOf(chart).some(({ file }) => textOf(file).includes(".Files"));
}
