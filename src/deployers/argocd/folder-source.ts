// An Application's source that is a folder of this repository.
import { posix } from "node:path";
import { itemsOf, partOf, type TracedValue, tracedValueIn } from "../../manifest/traced-value.js";
import { mappingAt, textAt, type Value, valueAt } from "../../manifest/value.js";
import { mentions } from "../../render/files.js";
import { chartsOf } from "../../render/helm/chart.js";
import { mergeValues } from "../../render/helm/values.js";
import { editedKustomization, presentComponents } from "../../render/kustomize/edits.js";
import { graphOf } from "../../render/kustomize/graph.js";
import { kustomizeSource } from "../../render/kustomize/job.js";
import { filesSource, type ManifestSource, unrenderableSource } from "../../render/manifest-source.js";
import type { Tree } from "../../run/context.js";
import { code } from "../../words.js";
import { greedyGlob } from "./globs.js";
import { type Application, localChartSource } from "./helm-source.js";

const COPIED_OPTIONS = ["namespace", "namePrefix", "nameSuffix", "commonAnnotations", "patches"];

export function folderSource(
  folder: string,
  written: TracedValue,
  application: Application,
  tree: Tree,
): ManifestSource {
  // These files override the Application. Argo CD Image Updater writes them.
  const overrides = [".argocd-source.yaml", `.argocd-source-${application.name}.yaml`].map((name) =>
    posix.join(folder, name),
  );
  const options = overrides
    .flatMap((path) => tree.revision.files.get(path) ?? [])
    .map(tracedValueIn)
    .reduce(overridden, written);
  const source = sourceOf(folder, options, application, tree);
  return { ...source, dependsOn: (pathSet) => overrides.some(pathSet.hasFile) || source.dependsOn(pathSet) };
}

function overridden(base: TracedValue, override: TracedValue): TracedValue {
  return {
    value: mergeValues(base.value, mappingAt(override.value)),
    trace: (path) => (valueAt(override.value, path) === undefined ? base : override).trace(path),
  };
}

/** The source's options decide which tool renders the folder. Without any, a kustomization wins over a chart. */
function sourceOf(folder: string, source: TracedValue, application: Application, tree: Tree): ManifestSource {
  const has = (key: string): boolean => valueAt(source.value, [key]) != null;
  const [chart, kustomization] = [chartsOf(tree.revision)(folder), graphOf(tree.revision).kustomizationAt(folder)];
  if (has("plugin")) {
    const reason = `an Argo CD plugin renders ${code(folder)}, and plugins are never run`;
    return {
      ...unrenderableSource(folder, reason, partOf(source, "plugin")),
      dependsOn: ({ hasFileIn }) => hasFileIn(folder),
    };
  }
  if (chart && (!kustomization || has("helm"))) return localChartSource(chart, source, application, tree);
  if (!kustomization) return directorySource(folder, partOf(source, "directory"), tree);
  return kustomizeSource(
    editedKustomization(kustomization, kustomizeEdits(partOf(source, "kustomize"), folder, tree)),
    tree,
  );
}

function directorySource(folder: string, options: TracedValue, tree: Tree): ManifestSource {
  const [include = "*", exclude = ""] = ["include", "exclude"].map((key) => textAt(options.value, key) || undefined);
  const [isIncluded, isExcluded] = [greedyGlob(include), greedyGlob(exclude)];
  const recurses = valueAt(options.value, ["recurse"]) === true;
  const paths = [...tree.revision.filesIn(folder)].flatMap(([name, file]) => {
    const path = posix.join(folder, name);
    const isListed = (recurses || !name.includes("/")) && isIncluded(name) && !isExcluded(name) && tree.reads(path);
    return isListed && /\.(?:ya?ml|json)$/.test(name) && !mentions(file, /\+argocd:skip-file-rendering/) ? path : [];
  });
  return filesSource(folder, paths, tree);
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
