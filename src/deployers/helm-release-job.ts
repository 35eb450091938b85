// The job for a Helm release that a file declares, such as a command, a helmfile or a Terraform resource.
import { textOf } from "../render/files.js";
import { isArgoApps } from "../render/helm/argocd-apps.js";
import { type Chart, chartDependsOn, looksPublished, withSubcharts } from "../render/helm/chart.js";
import { releaseNameOf, type ValuesLayer } from "../render/helm/release.js";
import { renderRemoteChart } from "../render/helm/remote.js";
import { type Release, renderChart } from "../render/helm/render-chart.js";
import type { ManifestSource } from "../render/manifest-source.js";
import { type RenderOutput, withDoubt } from "../render/rendered-document.js";
import type { Tree } from "../run/context.js";
import type { ChartAddress } from "../run/remote-source.js";
import type { Revision } from "../source/revision.js";
import type { DeclaredBy, DetectedSettings } from "../units/apply-settings.js";
import { RenderError } from "../units/not-checked.js";
import { type DeployJob, deployJobOf } from "./deploy-job.js";

export interface ReleaseSpec {
  readonly declaredBy: DeclaredBy;
  readonly detected: DetectedSettings;
  readonly name: string;
  readonly namespace: string;
  /** Tells apart the releases of one name and namespace that a file declares, as a helmfile does for each environment. */
  readonly environment?: string;
  readonly chart: Chart | ChartAddress;
  /** Later layers override earlier ones. */
  readonly values: readonly ValuesLayer[];
  /** The files that the declaration and its values were read from. */
  readonly inputs: readonly string[];
  /** Present if values are missing that may change what the chart prints. It lowers errors to warnings. */
  readonly doubt?: string;
  /** Some values are placeholders, so a chart that refuses them is not at fault. */
  readonly hasPlaceholders?: boolean;
  /** The values without the placeholders, for a chart that refuses those. */
  readonly fallbackValues?: readonly ValuesLayer[];
  /** Something that is not seen here installs the chart too. */
  readonly hasOtherUses?: boolean;
  readonly options?: Partial<Release>;
}

export function releaseJobOf(spec: ReleaseSpec, tree: Tree): DeployJob {
  const { declaredBy, detected, name, namespace, environment, chart, values, inputs, doubt, options } = spec;
  const settings = [
    isLocal(chart) ? chart.folder : chart,
    values.map(({ value }) => value),
    options,
    doubt !== undefined,
  ];
  const fullName = [environment, namespace, name].filter(Boolean).join("/");
  const sources = [chartSourceOf(spec, tree)];
  return deployJobOf({ declaredBy, name: fullName, detected, namespace, sources, settings, inputs, doubt }, tree);
}

function isFailure(error: unknown): boolean {
  return error instanceof RenderError && error.type === "failed";
}

function isLocal(chart: Chart | ChartAddress): chart is Chart {
  return "folder" in chart;
}

const WITHOUT_VALUES = "The chart was rendered without the values that are known only when it is deployed.";

const PIPELINE = /^(?:\.github\/workflows\/[^/]+|\.gitlab-ci\.yml|Makefile)$/;
const PUBLISHES = /chart-releaser|helm-gh-pages|\bhelm\W{1,2}(?:(?:cm-)?push|repo index)\b/i;

function publishesCharts({ files }: Revision): boolean {
  return [...files].some(([path, file]) => PIPELINE.test(path) && PUBLISHES.test(textOf(file)));
}

export function chartSourceOf(spec: ReleaseSpec, { sandbox, revision }: Tree): ManifestSource {
  const { declaredBy, namespace, chart, values, inputs, doubt, hasPlaceholders, options } = spec;
  const name = releaseNameOf(spec.name);
  const release: Release = { name, namespace, values, isUpgrade: true, upgrades: "in-cluster", ...options };
  // Other people install a published chart with other values, so it is also checked on its own. So is a chart whose
  // values are not all known.
  const isOnlyUse =
    isLocal(chart) && !doubt && !spec.hasOtherUses && !looksPublished(chart) && !revision.once(publishesCharts);
  const charts = isOnlyUse ? withSubcharts(chart) : [];
  const renderWith = (layers: readonly ValuesLayer[]): Promise<RenderOutput> =>
    isLocal(chart)
      ? renderChart(chart, { ...release, values: layers }, sandbox)
      : renderRemoteChart(chart, declaredBy.origin, { includesCrds: true, ...release, values: layers }, sandbox);
  return {
    type: "helm",
    folder: isLocal(chart) ? chart.folder : declaredBy.file,
    release: name,
    makesDeployers: !isLocal(chart) && isArgoApps(chart),
    covers: () => [...charts.map((member) => member.chart.folder), ...inputs],
    dependsOn: (paths) => inputs.some(paths.hasFile) || (isLocal(chart) && chartDependsOn(chart, paths)),
    async render() {
      try {
        return await renderWith(values).catch(async (error: unknown) => {
          if (!spec.fallbackValues || !isFailure(error)) throw error;
          const output = await renderWith(spec.fallbackValues);
          return { ...output, outputs: withDoubt(output.outputs, WITHOUT_VALUES) };
        });
      } catch (error) {
        if (!(isFailure(error) && (doubt ?? hasPlaceholders))) throw error;
        const reason = "the chart does not render without the values that are known only when it is deployed";
        throw new RenderError(reason, "elsewhere", declaredBy.origin());
      }
    },
  };
}
