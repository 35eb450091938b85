// An Application's source that is a folder of this repository.
import { posix } from "node:path";
import { type Declaration, declarationIn, itemsOf, partOf } from "../../manifest/traced-value.js";
import { mappingAt, textAt, type Value, valueAt } from "../../manifest/value.js";
import { mentions } from "../../render/files.js";
import { chartsOf } from "../../render/helm/chart.js";
import { mergeValues } from "../../render/helm/values.js";
import { editedLayer, presentComponents } from "../../render/kustomize/edits.js";
import { graphOf } from "../../render/kustomize/graph.js";
import { kustomizeSource } from "../../render/kustomize/job.js";
import { filesSource, type Source, unseenSource } from "../../render/manifest-source.js";
import type { RenderContext } from "../../run/context.js";
import { code } from "../../words.js";
import { greedyGlob } from "./globs.js";
import { type Application, localChartSource } from "./helm-source.js";

const COPIED_OPTIONS = ["namespace", "namePrefix", "nameSuffix", "commonAnnotations", "patches"];

export function folderSource(
  folder: string,
  written: Declaration,
  application: Application,
  context: RenderContext,
): Source {
  // These files override the Application. Argo CD Image Updater writes them.
  const overrides = [".argocd-source.yaml", `.argocd-source-${application.name}.yaml`].map((name) =>
    posix.join(folder, name),
  );
  const options = overrides
    .flatMap((path) => context.revision.files.get(path) ?? [])
    .map(declarationIn)
    .reduce(overridden, written);
  const source = sourceOf(folder, options, application, context);
  return { ...source, dependsOn: (interest) => overrides.some(interest.hasFile) || source.dependsOn(interest) };
}

function overridden(base: Declaration, override: Declaration): Declaration {
  return {
    value: mergeValues(base.value, mappingAt(override.value)),
    trace: (path) => (valueAt(override.value, path) === undefined ? base : override).trace(path),
  };
}

/** The options that are given decide the tool. Without any, a kustomization wins over a chart. */
function sourceOf(folder: string, source: Declaration, application: Application, context: RenderContext): Source {
  const has = (key: string): boolean => valueAt(source.value, [key]) != null;
  const [chart, layer] = [chartsOf(context.revision)(folder), graphOf(context.revision).layerAt(folder)];
  if (has("plugin")) {
    const reason = `an Argo CD plugin renders ${code(folder)}, and plugins are never run`;
    return {
      ...unseenSource(folder, reason, partOf(source, "plugin")),
      dependsOn: ({ hasFileIn }) => hasFileIn(folder),
    };
  }
  if (chart && (!layer || has("helm"))) return localChartSource(chart, source, application, context);
  if (!layer) return directorySource(folder, partOf(source, "directory"), context);
  return kustomizeSource(editedLayer(layer, kustomizeEdits(partOf(source, "kustomize"), folder, context)), context);
}

function directorySource(folder: string, options: Declaration, context: RenderContext): Source {
  const [include = "*", exclude = ""] = ["include", "exclude"].map((key) => textAt(options.value, key) || undefined);
  const [isIncluded, isExcluded] = [greedyGlob(include), greedyGlob(exclude)];
  const isDeep = valueAt(options.value, ["recurse"]) === true;
  const paths = [...context.revision.filesIn(folder)].flatMap(([name, file]) => {
    const path = posix.join(folder, name);
    const isListed = (isDeep || !name.includes("/")) && isIncluded(name) && !isExcluded(name) && context.reads(path);
    return isListed && /\.(?:ya?ml|json)$/.test(name) && !mentions(file, /\+argocd:skip-file-rendering/) ? path : [];
  });
  return filesSource(folder, paths, context);
}

function kustomizeEdits(options: Declaration, folder: string, context: RenderContext): Record<string, Declaration> {
  const converted = (key: string, convert: (item: Value) => Value): Declaration => ({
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
    components: presentComponents(options, folder, context.revision),
    images: converted("images", imageOf),
    replicas: converted("replicas", (item) => ({ ...mappingAt(item), count: Number(valueAt(item, ["count"])) })),
  };
}

/** `[name=]image[:tag][@digest]` */
function imageOf(written: Value): Value {
  const [, name, newName = "", newTag, digest] =
    /^(?:([^=]+)=)?(.*?)(?::([\w.-]+))?(?:@(.*))?$/.exec(textAt(written) ?? "") ?? [];
  return { name: name ?? newName, newName, ...(newTag && { newTag }), ...(digest && { digest }) };
}
