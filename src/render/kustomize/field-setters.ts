// Finds the entries of one kustomization that can set a given field: patches, labels, replicas, images and
// replacements.
import { type FieldPath, pathOf } from "../../kubernetes/field-path.js";
import type { Origin } from "../../manifest/origin.js";
import { embeddedIn, itemsOf, partOf, type TracedValue, tracedValuesIn } from "../../manifest/traced-value.js";
import { isSameValue, listAt, type Path, textAt, type Value, valueAt } from "../../manifest/value.js";
import { type Kustomization, type KustomizationGraph, pathFrom } from "./graph.js";
import { isInline } from "./references.js";
import { type Candidate, patchSelects, selects } from "./selectors.js";

/** A field of a built object. */
export interface TracedField extends Candidate {
  readonly path: Path;
  readonly field: FieldPath;
}

export interface FieldSetter {
  readonly origin: () => Origin;
  /** The value that it sets. Absent if that cannot be known without running Kustomize. */
  readonly value?: Value;
}

/** In the order in which Kustomize applies them. */
export function settersIn(kustomization: Kustomization, graph: KustomizationGraph, traced: TracedField): FieldSetter[] {
  const { declaration } = kustomization;
  const plugins = graph.linksOf(kustomization).plugins;
  const patchesOf = (entries: readonly TracedValue[]): FieldSetter[] =>
    entries.flatMap((entry) =>
      contentsOf(entry, kustomization, graph).flatMap((patch) =>
        patchSelects(entry.value, patch.value, traced) ? settersInPatch(patch, traced) : [],
      ),
    );
  const replacements = [declaration, ...plugins]
    .flatMap((owner) => itemsOf(owner, "replacements"))
    .flatMap((entry) => {
      const contents = textAt(entry.value, "path") ? contentsOf(entry, kustomization, graph) : [entry];
      return contents.flatMap((content) => (Array.isArray(content.value) ? itemsOf(content) : content));
    });
  const counts = [...itemsOf(declaration, "replicas"), ...plugins.map((plugin) => partOf(plugin, "replica"))];
  return [
    ...patchesOf([...itemsOf(declaration, "patchesStrategicMerge"), ...itemsOf(declaration, "patches")]),
    ...metadataSetters(declaration, traced),
    ...patchesOf(itemsOf(declaration, "patchesJson6902")),
    ...(traced.path.join("/") === "spec/replicas"
      ? counts
          .filter(({ value }) => traced.names.has(textAt(value, "name") ?? ""))
          .map((entry) => entrySetter(entry, "count"))
      : []),
    ...(traced.path.at(-1) === "image"
      ? itemsOf(declaration, "images").flatMap((entry) => imageSetter(entry, traced))
      : []),
    ...replacements.flatMap((replacement) => replacementSetters(replacement, traced)),
    ...patchesOf(
      plugins
        .filter(({ value }) => textAt(value, "kind")?.startsWith("Patch"))
        .flatMap((plugin) => [plugin, ...itemsOf(plugin, "paths")]),
    ),
  ];
}

/** A setter that is an entry of the kustomization. The entry is not the field itself, so no fix offers to delete it. */
function entrySetter(entry: TracedValue, ...path: Path): FieldSetter {
  return { origin: () => ({ ...entry.trace(path), field: undefined }), value: valueAt(entry.value, path) };
}

export function contentsOf(entry: TracedValue, { folder }: Kustomization, graph: KustomizationGraph): TracedValue[] {
  const written = textAt(entry.value) ?? textAt(entry.value, "path");
  if (written === undefined) return embeddedIn(partOf(entry, textAt(entry.value, "jsonOp") ? "jsonOp" : "patch"));
  const file = graph.revision.files.get(pathFrom(folder, written));
  return isInline(written) ? embeddedIn(entry) : file ? tracedValuesIn(file) : [];
}

export function setterIn(declaration: TracedValue, field: FieldPath): FieldSetter[] {
  const path = pathOf(declaration.value, field);
  const value = valueAt(declaration.value, path);
  return value === undefined ? [] : [{ origin: () => declaration.trace(path), value }];
}

function settersInPatch(patch: TracedValue, { body, path, field }: TracedField): FieldSetter[] {
  // A patch's `metadata.namespace` selects the object to patch, and does not set the namespace.
  if (!Array.isArray(patch.value)) return path.join("/") === "metadata/namespace" ? [] : setterIn(patch, field);
  return itemsOf(patch).flatMap((operation): FieldSetter[] => {
    const steps = (textAt(operation.value, "path") ?? "")
      .split("/")
      .slice(1)
      .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
    const written = valueAt(operation.value, ["value"]);
    // Later patches may have moved list items, so an item that the operation writes whole is matched by its content.
    const isThere = (step: string, depth: number): boolean =>
      typeof path[depth] === "number" && depth === steps.length - 1
        ? isPartOf(written, valueAt(body, path.slice(0, depth + 1)))
        : step === String(path[depth]);
    const op = textAt(operation.value, "op");
    const isRelevant = op === "remove" ? valueAt(body, path) === undefined : op !== "test";
    if (!isRelevant || steps.length > path.length || !steps.every(isThere)) return [];
    if (steps.length === path.length) return [{ ...entrySetter(operation, "path"), value: written }];
    // No fix is offered inside an operation's `value`, because deleting its only key would break the operation.
    return setterIn(partOf(operation, "value"), field.slice(steps.length)).map(({ origin, value }) => ({
      origin: () => ({ ...origin(), field: undefined }),
      value,
    }));
  });
}

function isPartOf(part: Value | undefined, whole: Value | undefined): boolean {
  const name = valueAt(part, ["name"]);
  return name === undefined ? isSameValue(part, whole) : isSameValue(name, valueAt(whole, ["name"]));
}

function metadataSetters(declaration: TracedValue, { path }: TracedField): FieldSetter[] {
  const [map, key = ""] = path.slice(-2);
  // An entry of `labels` applies only to the object's own metadata, unless it has `includeSelectors` or
  // `includeTemplates`.
  const reaches = ({ value }: TracedValue): boolean =>
    (path.length === 3 && path[0] === "metadata") ||
    valueAt(value, ["includeSelectors"]) === true ||
    (map === "labels" && valueAt(value, ["includeTemplates"]) === true);
  const sources =
    map === "annotations"
      ? [partOf(declaration, "commonAnnotations")]
      : ["labels", "matchLabels", "selector"].includes(String(map))
        ? [
            ...itemsOf(declaration, "labels")
              .filter(reaches)
              .map((entry) => partOf(entry, "pairs")),
            partOf(declaration, "commonLabels"),
          ]
        : path.join("/") === "metadata/namespace"
          ? [declaration]
          : [];
  return sources.filter(({ value }) => valueAt(value, [key]) !== undefined).map((source) => entrySetter(source, key));
}

function imageSetter(entry: TracedValue, { body, path }: TracedField): FieldSetter[] {
  const image = textAt(body, ...path) ?? "";
  const [name, newName, tag, digest] = ["name", "newName", "newTag", "digest"].map((key) => textAt(entry.value, key));
  const isResult =
    image.replace(/(?::[\w.-]+)?(?:@.*)?$/, "") === (newName ?? name) && image.endsWith(digest ?? tag ?? "");
  return isResult ? [{ ...entrySetter(entry, digest ? "digest" : tag ? "newTag" : "newName"), value: image }] : [];
}

function replacementSetters(replacement: TracedValue, traced: TracedField): FieldSetter[] {
  const namesField = (written: string): boolean => {
    const steps = written.match(/\[[^\]]*\]|[^.[\]]+/g) ?? [];
    const fits = (step: string, depth: number): boolean => {
      const [, key, value] = /^\[([^=]+)=(.*)\]$/.exec(step) ?? [];
      if (key !== undefined) return textAt(traced.body, ...traced.path.slice(0, depth + 1), key) === value;
      return step === "*" || step.replace(/^\[|\]$/g, "") === String(traced.path[depth]);
    };
    return steps.length === traced.path.length && steps.every(fits);
  };
  return itemsOf(replacement, "targets")
    .filter(({ value }) => selects(valueAt(value, ["select"]), traced))
    .filter(({ value }) => !listAt(value, "reject").some((selector) => selects(selector, traced)))
    .flatMap((target) => itemsOf(target, "fieldPaths").filter(({ value }) => namesField(textAt(value) ?? "")))
    .map((entry) => ({ ...entrySetter(entry), value: valueAt(traced.body, traced.path) }));
}
