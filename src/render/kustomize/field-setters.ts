// What, in one kustomization, can set a field of an object.
import { type FieldPath, pathOf } from "../../kubernetes/field-path.js";
import type { Origin } from "../../manifest/origin.js";
import { type Declaration, declarationsIn, embeddedIn, itemsOf, partOf } from "../../manifest/traced-value.js";
import { isSameValue, listAt, type Path, textAt, type Value, valueAt } from "../../manifest/value.js";
import { type Graph, type Layer, pathFrom } from "./graph.js";
import { isInline } from "./references.js";
import { aimsAt, type Candidate, selects } from "./selectors.js";

/** A field of a built object. */
export interface Sought extends Candidate {
  readonly path: Path;
  readonly field: FieldPath;
}

export interface Writer {
  readonly origin: () => Origin;
  /** Absent where only Kustomize could tell. */
  readonly value?: Value;
}

/** In the order in which Kustomize applies them. */
export function writersIn(layer: Layer, graph: Graph, sought: Sought): Writer[] {
  const { declaration } = layer;
  const plugins = graph.linksOf(layer).plugins;
  const patchesOf = (entries: readonly Declaration[]): Writer[] =>
    entries.flatMap((entry) =>
      contentsOf(entry, layer, graph).flatMap((patch) =>
        aimsAt(entry.value, patch.value, sought) ? writersInPatch(patch, sought) : [],
      ),
    );
  const replacements = [declaration, ...plugins]
    .flatMap((owner) => itemsOf(owner, "replacements"))
    .flatMap((entry) => {
      const contents = textAt(entry.value, "path") ? contentsOf(entry, layer, graph) : [entry];
      return contents.flatMap((content) => (Array.isArray(content.value) ? itemsOf(content) : content));
    });
  const counts = [...itemsOf(declaration, "replicas"), ...plugins.map((plugin) => partOf(plugin, "replica"))];
  return [
    ...patchesOf([...itemsOf(declaration, "patchesStrategicMerge"), ...itemsOf(declaration, "patches")]),
    ...metadataWriters(declaration, sought),
    ...patchesOf(itemsOf(declaration, "patchesJson6902")),
    ...(sought.path.join("/") === "spec/replicas"
      ? counts
          .filter(({ value }) => sought.names.has(textAt(value, "name") ?? ""))
          .map((entry) => entryWriter(entry, "count"))
      : []),
    ...(sought.path.at(-1) === "image"
      ? itemsOf(declaration, "images").flatMap((entry) => imageWriter(entry, sought))
      : []),
    ...replacements.flatMap((replacement) => replacementWriters(replacement, sought)),
    ...patchesOf(
      plugins
        .filter(({ value }) => textAt(value, "kind")?.startsWith("Patch"))
        .flatMap((plugin) => [plugin, ...itemsOf(plugin, "paths")]),
    ),
  ];
}

/** An entry of the kustomization is not the field, so deleting its line is never offered. */
function entryWriter(entry: Declaration, ...path: Path): Writer {
  return { origin: () => ({ ...entry.trace(path), field: undefined }), value: valueAt(entry.value, path) };
}

export function contentsOf(entry: Declaration, { folder }: Layer, graph: Graph): Declaration[] {
  const written = textAt(entry.value) ?? textAt(entry.value, "path");
  if (written === undefined) return embeddedIn(partOf(entry, textAt(entry.value, "jsonOp") ? "jsonOp" : "patch"));
  const file = graph.revision.files.get(pathFrom(folder, written));
  return isInline(written) ? embeddedIn(entry) : file ? declarationsIn(file) : [];
}

export function writerIn(declaration: Declaration, field: FieldPath): Writer[] {
  const path = pathOf(declaration.value, field);
  const value = valueAt(declaration.value, path);
  return value === undefined ? [] : [{ origin: () => declaration.trace(path), value }];
}

function writersInPatch(patch: Declaration, { body, path, field }: Sought): Writer[] {
  // A patch gives a namespace only to say which object it means.
  if (!Array.isArray(patch.value)) return path.join("/") === "metadata/namespace" ? [] : writerIn(patch, field);
  return itemsOf(patch).flatMap((operation): Writer[] => {
    const steps = (textAt(operation.value, "path") ?? "")
      .split("/")
      .slice(1)
      .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
    const written = valueAt(operation.value, ["value"]);
    // Later patches may have moved list items, so an item that is written whole is known by its content.
    const isThere = (step: string, depth: number): boolean =>
      typeof path[depth] === "number" && depth === steps.length - 1
        ? isPartOf(written, valueAt(body, path.slice(0, depth + 1)))
        : step === String(path[depth]);
    const op = textAt(operation.value, "op");
    const isRelevant = op === "remove" ? valueAt(body, path) === undefined : op !== "test";
    if (!isRelevant || steps.length > path.length || !steps.every(isThere)) return [];
    if (steps.length === path.length) return [{ ...entryWriter(operation, "path"), value: written }];
    // A `value` must not lose its only key, so no edit is offered inside one.
    return writerIn(partOf(operation, "value"), field.slice(steps.length)).map(({ origin, value }) => ({
      origin: () => ({ ...origin(), field: undefined }),
      value,
    }));
  });
}

function isPartOf(part: Value | undefined, whole: Value | undefined): boolean {
  const name = valueAt(part, ["name"]);
  return name === undefined ? isSameValue(part, whole) : isSameValue(name, valueAt(whole, ["name"]));
}

function metadataWriters(declaration: Declaration, { path }: Sought): Writer[] {
  const [map, key = ""] = path.slice(-2);
  // Unless it says otherwise, an entry of `labels` is for the object's own metadata alone.
  const reaches = ({ value }: Declaration): boolean =>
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
  return sources.filter(({ value }) => valueAt(value, [key]) !== undefined).map((source) => entryWriter(source, key));
}

function imageWriter(entry: Declaration, { body, path }: Sought): Writer[] {
  const image = textAt(body, ...path) ?? "";
  const [name, newName, tag, digest] = ["name", "newName", "newTag", "digest"].map((key) => textAt(entry.value, key));
  const isResult =
    image.replace(/(?::[\w.-]+)?(?:@.*)?$/, "") === (newName ?? name) && image.endsWith(digest ?? tag ?? "");
  return isResult ? [{ ...entryWriter(entry, digest ? "digest" : tag ? "newTag" : "newName"), value: image }] : [];
}

function replacementWriters(replacement: Declaration, sought: Sought): Writer[] {
  const namesField = (written: string): boolean => {
    const steps = written.match(/\[[^\]]*\]|[^.[\]]+/g) ?? [];
    const fits = (step: string, depth: number): boolean => {
      const [, key, value] = /^\[([^=]+)=(.*)\]$/.exec(step) ?? [];
      if (key !== undefined) return textAt(sought.body, ...sought.path.slice(0, depth + 1), key) === value;
      return step === "*" || step.replace(/^\[|\]$/g, "") === String(sought.path[depth]);
    };
    return steps.length === sought.path.length && steps.every(fits);
  };
  return itemsOf(replacement, "targets")
    .filter(({ value }) => selects(valueAt(value, ["select"]), sought))
    .filter(({ value }) => !listAt(value, "reject").some((selector) => selects(selector, sought)))
    .flatMap((target) => itemsOf(target, "fieldPaths").filter(({ value }) => namesField(textAt(value) ?? "")))
    .map((entry) => ({ ...entryWriter(entry), value: valueAt(sought.body, sought.path) }));
}
