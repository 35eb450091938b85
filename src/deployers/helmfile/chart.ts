// What a release's `chart` names: a chart here or in a repository, a kustomization, or a folder of manifests.
import { posix } from "node:path";
import type { TracedValue } from "../../manifest/traced-value.js";
import { textAt, valueAt } from "../../manifest/value.js";
import { type Chart, chartsOf } from "../../render/helm/chart.js";
import { effectiveValues, traceValue } from "../../render/helm/values.js";
import { editedKustomization } from "../../render/kustomize/edits.js";
import { graphOf } from "../../render/kustomize/graph.js";
import { kustomizeSource } from "../../render/kustomize/job.js";
import { filesSource, type ManifestSource } from "../../render/manifest-source.js";
import type { Tree } from "../../run/context.js";
import type { ChartAddress } from "../../run/remote-source.js";
import { RenderError } from "../../units/not-checked.js";
import { code } from "../../words.js";
import { pathFrom } from "./inputs.js";
import { listIn, settingIn, textIn } from "./layers.js";
import type { Release } from "./releases.js";
import type { State } from "./state.js";
import { causeIn, unresolvedAt } from "./unknown.js";
import { switchIn } from "./yaml.js";

export type Target = { readonly chart: Chart | ChartAddress } | { readonly folder: string };

export function addressOf(target: Target): ChartAddress | undefined {
  return "chart" in target && "repository" in target.chart ? target.chart : undefined;
}

export function targetOf({ chart, version, layers, origin, scope }: Release, state: State): Target {
  const { revision } = scope.inputs.tree;
  const at = (key: string): ReturnType<typeof origin> => settingIn(layers, key)?.trace([]) ?? origin();
  const cause = causeIn(chart);
  if (cause) throw unresolvedAt(at("chart"), `the chart ${cause}`);

  const [prefix, ...rest] = chart.split("/");
  const repository = listIn(state.layers, "repositories").findLast(({ value }) => textAt(value, "name") === prefix);
  const folder = chart ? pathFrom(scope.folder, chart) : undefined;
  if (folder !== undefined && (folder === "." || revision.hasFolder(folder))) {
    const local = chartsOf(revision)(folder);
    if (local) return { chart: local };
    if (!repository) return { folder };
  }
  if (folder !== undefined && revision.files.has(folder))
    throw unresolvedAt(at("chart"), "a packaged chart is not rendered");
  if (!repository && !chart.startsWith("oci://")) {
    const reason = `the chart ${code(chart)} is neither in this repository nor in one of the helmfile's \`repositories\``;
    throw new RenderError(reason, "elsewhere", at("chart"));
  }
  const url = repository ? `${urlOf(repository)}/${rest.join("/")}` : chart;
  const unknown = causeIn(`${url} ${version}`);
  if (unknown) throw unresolvedAt(at(causeIn(url) ? "chart" : "version"), `the chart's address or version ${unknown}`);
  const [, name = "", tag] = /^([^:@]*)(?::([^@]+))?/.exec(posix.basename(url)) ?? [];
  return {
    chart: { repository: url.slice(0, url.lastIndexOf("/")), name, version: version.replace(/@.*/s, "") || tag },
  };
}

function urlOf(repository: TracedValue): string {
  const url = textIn([repository], "url").replace(/\/+$/, "");
  return switchIn(valueAt(repository.value, ["oci"])) ? `oci://${url.replace(/^oci:\/\//, "")}` : url;
}

/** helmfile has https://github.com/helmfile/chartify make a chart of the folder. A kustomization takes a few values. */
export function folderSource(
  folder: string,
  release: Release,
  values: readonly TracedValue[],
  tree: Tree,
): ManifestSource {
  const kustomization = graphOf(tree.revision).kustomizationAt(folder);
  if (!kustomization) {
    const paths = [...tree.revision.filesIn(folder).keys()].map((name) => posix.join(folder, name));
    if (paths.some((path) => path.endsWith(".gotmpl")))
      throw unresolvedAt(release.origin(), `the templates in ${code(folder)} are not rendered`);
    return filesSource(
      folder,
      paths.filter((path) => /\.ya?ml$/.test(path)),
      tree,
    );
  }
  const merged = effectiveValues(values);
  const given = (key: string, value = valueAt(merged, [key]) ?? null): TracedValue => ({
    value,
    trace: (path) => traceValue(values, [key, ...path]) ?? release.origin(),
  });
  const [own, added] = [kustomization.declaration.value, merged].map((settings) =>
    ["namePrefix", "nameSuffix"].map((key) => textAt(settings, key) ?? ""),
  );
  const edits = {
    images: given("images"),
    namespace: given("namespace", release.namespace || (textAt(merged, "namespace") ?? "")),
    namePrefix: given("namePrefix", added?.[0] ? added[0] + (own?.[0] ?? "") : ""),
    nameSuffix: given("nameSuffix", added?.[1] ? (own?.[1] ?? "") + added[1] : ""),
  };
  return kustomizeSource(editedKustomization(kustomization, edits), tree);
}
