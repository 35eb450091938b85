// An Application's source that is a folder of this repository.
import { posix } from "node:path";
import { originAt } from "../../manifest/origin.js";
import { itemsOf, partOf, type TracedValue } from "../../manifest/traced-value.js";
import { childrenOf, mappingAt, type Path, textAt, type Value, valueAt } from "../../manifest/value.js";
import { mentions, textOf } from "../../render/files.js";
import { chartsOf } from "../../render/helm/chart.js";
import { editedKustomization, presentComponents } from "../../render/kustomize/edits.js";
import { graphOf } from "../../render/kustomize/graph.js";
import { kustomizeSource } from "../../render/kustomize/job.js";
import { filesSource, type ManifestSource, unrenderableSource } from "../../render/manifest-source.js";
import type { Tree } from "../../run/context.js";
import type { SourceFile } from "../../source/file.js";
import type { PathSet } from "../../source/path-set.js";
import type { NotChecked } from "../../units/not-checked.js";
import { code, listOf } from "../../words.js";
import { greedyGlob } from "./globs.js";
import { type Application, localChartSource } from "./helm-source.js";

const COPIED_OPTIONS = ["namespace", "namePrefix", "nameSuffix", "commonAnnotations", "patches"];

/** The options that choose a tool for the source. */
const TOOLS = ["directory", "kustomize", "helm"];

/** The source's options decide which tool renders the folder. Without any, a kustomization wins over a chart. */
export function folderSource(
  folder: string,
  source: TracedValue,
  application: Application,
  tree: Tree,
): ManifestSource {
  if (valueAt(source.value, ["plugin"]) != null) {
    const reason = `an Argo CD plugin renders ${code(folder)}, and plugins are never run`;
    return {
      ...unrenderableSource(folder, reason, partOf(source, "plugin")),
      dependsOn: ({ hasFileIn }) => hasFileIn(folder),
    };
  }
  const graph = graphOf(tree.revision);
  const [chart, kustomization] = [chartsOf(tree.revision)(folder), graph.kustomizationAt(folder)];
  const tools = TOOLS.filter((tool) => hasOptions(valueAt(source.value, [tool])));
  const notices: (() => NotChecked)[] = [];
  const report = (path: Path, reason: string): void => {
    notices.push(() => ({ type: "unresolved", origin: source.trace(path), reason }));
  };
  if (tools.length > 1)
    report(tools.slice(0, 1), `Argo CD refuses a source that has options for ${listOf(tools.map(code))}`);
  else if (tools[0] === "helm" && !chart) report(tools, `the source has Helm options, but ${code(folder)} is no chart`);
  else if (tools[0] === "kustomize" && !kustomization)
    report(tools, `the source has Kustomize options, but ${code(folder)} has no kustomization`);

  const isPlain = tools.length === 1 && tools[0] === "directory";
  if (chart && !isPlain && (!kustomization || tools.includes("helm")))
    return withNotices(localChartSource(chart, source, application, tree), notices);
  if (isPlain || !kustomization) {
    const files = directorySource(folder, partOf(source, "directory"), tree);
    // Covering the folder keeps its kustomization or chart from being rendered as a unit that nothing deploys.
    const covers = (): readonly string[] => [...files.covers(), ...(chart || kustomization ? [folder] : [])];
    return withNotices({ ...files, covers }, notices);
  }
  const options = partOf(source, "kustomize");
  const chartOption = ["kubeVersion", "apiVersions"].find((key) => hasOptions(valueAt(options.value, [key])));
  if (
    chartOption &&
    graph.closureOf(kustomization).some(({ declaration }) => valueAt(declaration.value, ["helmCharts"]))
  )
    report(["kustomize", chartOption], `the kustomization's charts were rendered without ${code(chartOption)}`);
  const edited = editedKustomization(kustomization, kustomizeEdits(options, folder, tree));
  return withNotices(kustomizeSource(edited, tree), notices);
}

/** Argo CD drops options that have only default values, so `directory: {recurse: false}` chooses no tool. */
function hasOptions(options: Value | undefined): boolean {
  return typeof options === "object" && options !== null
    ? childrenOf(options).some(([, option]) => hasOptions(option))
    : Boolean(options);
}

function withNotices(source: ManifestSource, notices: readonly (() => NotChecked)[]): ManifestSource {
  if (notices.length === 0) return source;
  return {
    ...source,
    async render(kinds) {
      const output = await source.render(kinds);
      return { ...output, notChecked: [...output.notChecked, ...notices.map((notice) => notice())] };
    },
  };
}

function directorySource(folder: string, options: TracedValue, tree: Tree): ManifestSource {
  const [include = "*", exclude = ""] = ["include", "exclude"].map((key) => textAt(options.value, key) || undefined);
  const [isIncluded, isExcluded] = [greedyGlob(include), greedyGlob(exclude)];
  const recurses = valueAt(options.value, ["recurse"]) === true;
  const takesAnyExtension = valueAt(options.value, ["disableExtensionFilter"]) === true;
  const [manifests, programs] = [new Map<string, SourceFile>(), new Map<string, SourceFile>()];
  for (const [name, file] of tree.revision.filesIn(folder)) {
    const path = posix.join(folder, name);
    if ((!recurses && name.includes("/")) || !isIncluded(name) || isExcluded(name) || !tree.reads(path)) continue;
    if (name.endsWith(".jsonnet")) programs.set(path, file);
    else if ((takesAnyExtension || /\.(?:ya?ml|json)$/.test(name)) && !mentions(file, /\+argocd:skip-file-rendering/))
      manifests.set(path, file);
  }
  const files = filesSource(folder, [...manifests.keys()], tree);
  const [firstProgram] = programs.values();
  if (!firstProgram) return files;
  const notice = (): NotChecked => ({
    type: "unresolved",
    origin: originAt(firstProgram, 0, true),
    reason: `Argo CD runs the Jsonnet files in ${code(folder)}, and ssa-lint does not`,
    content: JSON.stringify([options.value, ...[...programs.values()].map(textOf)]),
  });
  const dependsOn = (pathSet: PathSet): boolean =>
    files.dependsOn(pathSet) || pathSet.hasMatch((path) => programs.has(path));
  return withNotices({ ...files, dependsOn }, [notice]);
}

function kustomizeEdits(options: TracedValue, folder: string, tree: Tree): Record<string, TracedValue> {
  const converted = (key: string, convert: (item: Value) => Value): TracedValue => ({
    ...partOf(options, key),
    value: itemsOf(options, key).map(({ value }) => convert(value)),
  });
  const isSet = (key: string): boolean => valueAt(options.value, [key]) === true;
  const labels = partOf(options, "commonLabels");
  const label = { pairs: labels.value, includeTemplates: isSet("labelIncludeTemplates") };
  return {
    ...Object.fromEntries(COPIED_OPTIONS.map((key) => [key, partOf(options, key)])),
    ...(labels.value && isSet("labelWithoutSelector")
      ? { labels: { value: [label], trace: (path) => labels.trace(path.slice(2)) } }
      : { commonLabels: labels }),
    components: presentComponents(options, folder, tree.revision),
    images: converted("images", imageOf),
    replicas: converted("replicas", (item) => ({ ...mappingAt(item), count: Number(valueAt(item, ["count"])) })),
  };
}

/** Turns `[name=]image[:tag][@digest]` into an entry of a kustomization's `images`. */
function imageOf(written: Value): Value {
  const [, name, newName = "", newTag, digest] =
    /^(?:([^=]+)=)?(.*?)(?::([\w.-]+))?(?:@(.*))?$/.exec(textAt(written) ?? "") ?? [];
  return { name: name ?? newName, newName, ...(newTag && { newTag }), ...(digest && { digest }) };
}
