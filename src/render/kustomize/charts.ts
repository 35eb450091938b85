// Renders an entry of `helmCharts`. Kustomize gets the output as a resource, so it never runs Helm or pulls a chart.
import { partOf } from "../../manifest/traced-value.js";
import { textAt, valueAt } from "../../manifest/value.js";
import { withoutCredentials } from "../../run/remote/permission.js";
import type { Sandbox } from "../../run/sandbox.js";
import type { Revision } from "../../source/revision.js";
import { RenderError } from "../../units/not-checked.js";
import { chartsOf } from "../helm/chart.js";
import { platformApisOf } from "../helm/command.js";
import { renderRemoteChart } from "../helm/remote.js";
import { renderChart } from "../helm/render-chart.js";
import { valuesIn } from "../helm/values.js";
import type { RenderOutput } from "../rendered-document.js";
import type { HelmChartsEntry } from "./graph.js";

export async function renderHelmChartsEntry(
  { declaration, folder, valuesFiles }: HelmChartsEntry,
  revision: Revision,
  sandbox: Sandbox,
): Promise<RenderOutput> {
  const [name = "", repository, version, releaseName, namespace] = [
    "name",
    "repo",
    "version",
    "releaseName",
    "namespace",
  ].map((key) => textAt(declaration.value, key));
  const files = valuesFiles.map((path) => {
    const file = revision.files.get(path);
    if (!file) throw new RenderError(`the values file ${withoutCredentials(path)} is not in the repository`);
    return valuesIn(file);
  });
  const mainFiles = files.splice(0, Number(textAt(declaration.value, "valuesFile") !== undefined));
  const inline = [partOf(declaration, "valuesInline")];
  const merging = textAt(declaration.value, "valuesMerge");
  const main = merging === "replace" ? [inline] : merging === "merge" ? [inline, ...mainFiles] : [...mainFiles, inline];
  const release = {
    name: releaseName ?? "release-name",
    namespace: namespace ?? "default",
    values: [...main, ...files].flat(),
    apiVersions: platformApisOf(revision),
    isUpgrade: false,
    includesCrds: valueAt(declaration.value, ["includeCRDs"]) === true,
  };
  const chart = chartsOf(revision)(folder);
  if (chart) return renderChart(chart, release, sandbox);
  if (!repository) throw new RenderError(`there is no chart in ${folder}`);
  return renderRemoteChart(
    { repository, name, version },
    () => declaration.trace([version ? "version" : "name"]),
    release,
    sandbox,
  );
}
