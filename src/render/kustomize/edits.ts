// Edits a kustomization before it is built, mostly to apply a deployer's settings as Flux and Argo CD do.
import { itemsOf, type TracedValue } from "../../manifest/traced-value.js";
import { childrenOf, listAt, mappingAt, type Path, textAt, type Value, valueAt } from "../../manifest/value.js";
import type { Revision } from "../../source/revision.js";
import { contentsOf } from "./field-setters.js";
import { graphOf, type Kustomization, type KustomizationGraph, pathFrom } from "./graph.js";
import { selectorOf } from "./selectors.js";

/** Appends to lists, merges maps and replaces other values. Without any edit it returns the same object. */
export function editedKustomization(
  kustomization: Kustomization,
  edits: Readonly<Record<string, TracedValue>>,
): Kustomization {
  const { value, trace } = kustomization.declaration;
  const isBlank = (edit: Value): boolean => (typeof edit === "object" ? childrenOf(edit).length === 0 : edit === "");
  const given = new Map(Object.entries(edits).filter(([, edit]) => !isBlank(edit.value)));
  if (given.size === 0) return kustomization;
  const merged = [...given].map(([key, { value: edit }]): [string, Value] => {
    if (Array.isArray(edit)) return [key, joined(key, listAt(value, key), edit)];
    return [key, typeof edit === "object" ? { ...mappingAt(value, key), ...edit } : edit];
  });
  const traceEdited = (path: Path): ReturnType<TracedValue["trace"]> => {
    const [key = "", step, ...rest] = path;
    const edit = given.get(String(key));
    const own = typeof step === "number" ? step - listAt(value, key).length : step;
    const isEdit = edit && (own === undefined || valueAt(edit.value, [own]) !== undefined);
    return isEdit ? edit.trace(own === undefined ? [] : [own, ...rest]) : trace(path);
  };
  return {
    folder: kustomization.folder,
    declaration: { value: { ...mappingAt(value), ...Object.fromEntries(merged) }, trace: traceEdited },
  };
}

/**
 * Appends to a list. An image replaces the entry with the same name, which is emptied and not removed, so that the
 * indexes of the other entries still lead to their lines.
 */
function joined(key: string, own: readonly Value[], added: readonly Value[]): Value[] {
  if (key !== "images") return [...own, ...added];
  const names = new Set(added.map((image) => textAt(image, "name")));
  return [
    ...own.map((image) => (names.has(textAt(image, "name")) ? { name: textAt(image, "name") ?? "" } : image)),
    ...added,
  ];
}

/** The `components` in a deployer's options, without the missing ones if `ignoreMissingComponents` is set. */
export function presentComponents(options: TracedValue, folder: string, revision: Revision): TracedValue {
  const skipsMissing = valueAt(options.value, ["ignoreMissingComponents"]) === true;
  const kept = itemsOf(options, "components").filter(
    ({ value }) => !skipsMissing || graphOf(revision).kustomizationAt(pathFrom(folder, textAt(value) ?? "")),
  );
  return {
    value: kept.map(({ value }) => value),
    trace: ([index]) => kept[Number(index)]?.trace([]) ?? options.trace(["components"]),
  };
}

/**
 * Gives every patch a `target`, for a build in which something such as a remote base was left out. A patch that matches
 * no object is an error in Kustomize, unless it has a `target`.
 */
export function withLenientPatches(content: Value, kustomization: Kustomization, graph: KustomizationGraph): Value {
  const { patches, patchesStrategicMerge, ...rest } = mappingAt(content);
  const entries = [...listAt(patchesStrategicMerge), ...listAt(patches)].flatMap((value): Value[] => {
    if (valueAt(value, ["target"])) return [value];
    const contents = contentsOf({ value, trace: kustomization.declaration.trace }, kustomization, graph);
    return contents
      .filter((patch) => childrenOf(patch.value).length > 0)
      .map((patch) => ({ target: selectorOf(patch.value), patch: JSON.stringify(patch.value) }));
  });
  return { ...rest, patches: entries, resources: listAt(rest, "resources") };
}
