// From a built field back to whatever set it last.
import { memoizeWeakly } from "../../collections.js";
import { fieldAt } from "../../kubernetes/field-path.js";
import { Shape } from "../../kubernetes/schema.js";
import type { Origin } from "../../manifest/origin.js";
import type { Declaration } from "../../manifest/traced-value.js";
import { isSameValue, type Mapping, type Path, textAt, valueAt } from "../../manifest/value.js";
import { type Writer, writerIn, writersIn } from "./field-setters.js";
import { type Graph, type Layer, pathFrom } from "./graph.js";
import { referencesIn } from "./references.js";

/** Where a built object entered the build. */
export interface Entry {
  /** The object as first written, or else the line that brought it in. */
  readonly source: Declaration;
  readonly isWritten: boolean;
  /** Whether a layer lists it itself. */
  readonly isListedBy: (layer: Layer) => boolean;
}

const MOST_WAYS = 50;

function listedUnder(key: RegExp): (layer: Layer) => string[] {
  return memoizeWeakly(({ folder, declaration }: Layer) =>
    referencesIn(declaration.value).flatMap(({ at, target }) =>
      key.test(String(at[0])) ? pathFrom(folder, target) : [],
    ),
  );
}

const [basesOf, componentsOf] = [listedUnder(/^(?:resources|bases)$/), listedUnder(/^components$/)];

/** The layers that the object may have passed through, each way in the order in which they act on it. */
function waysUp(root: Layer, entry: Entry, graph: Graph): Layer[][] {
  const open = new Set<Layer>();
  const layersAt = (folders: readonly string[]): Layer[] =>
    folders.map(graph.layerAt).filter((layer) => layer !== undefined);
  function climb(layer: Layer, isPresent: boolean): Layer[][] {
    if (open.has(layer)) return [];
    open.add(layer);
    const below = isPresent ? [] : layersAt(basesOf(layer)).flatMap((child) => climb(child, false));
    let ways = isPresent || entry.isListedBy(layer) ? [[], ...below] : below;
    // A component acts on all that has been gathered before it, and may add objects of its own.
    for (const component of layersAt(componentsOf(layer))) {
      const through = climb(component, ways.length > 0);
      ways = ways.length > 0 ? ways.map((way) => [...way, ...(through[0] ?? [])]) : through;
    }
    open.delete(layer);
    return ways.slice(0, MOST_WAYS).map((way) => [...way, layer]);
  }
  return climb(root, false);
}

/** The first name, and the name after each layer. */
function namesAlong(way: readonly Layer[], { value }: Declaration): string[] {
  const names = [textAt(value, "metadata", "name") ?? textAt(value, "name") ?? ""];
  for (const { declaration } of way) {
    const [prefix = "", suffix = ""] = ["namePrefix", "nameSuffix"].map((key) => textAt(declaration.value, key));
    names.push(`${prefix}${names.at(-1) ?? ""}${suffix}`);
  }
  return names;
}

/** A root may hold one base several times, under different names or in different namespaces. */
function likeliestWay(ways: readonly Layer[][], body: Mapping, source: Declaration): Layer[] {
  const [name, namespace] = ["name", "namespace"].map((key) => textAt(body, "metadata", key));
  const namespaceOf = (way: readonly Layer[]): string | undefined =>
    way.map(({ declaration }) => textAt(declaration.value, "namespace")).findLast(Boolean) ??
    textAt(source.value, "metadata", "namespace");
  const named = ways.filter((way) => namesAlong(way, source).at(-1) === name);
  return named.find((way) => namespaceOf(way) === namespace) ?? named[0] ?? ways[0] ?? [];
}

export function traceBuilt(body: Mapping, wanted: Path, entry: Entry, root: Layer, graph: Graph): Origin {
  const { source, isWritten } = entry;
  const layers = likeliestWay(waysUp(root, entry, graph), body, source);
  const history = namesAlong(layers, source);
  const names = new Set([...history, textAt(body, "metadata", "name") ?? ""]);
  const nameInBuild = isWritten ? history.at(-2) : undefined;
  const shape = Shape.ofBuiltIn(textAt(body, "apiVersion") ?? "", textAt(body, "kind") ?? "");

  const written = [textAt(source.value, "metadata", "namespace") ?? "default", textAt(body, "metadata", "namespace")];
  const given = layers.map(({ declaration }) => textAt(declaration.value, "namespace"));
  const namespaces = new Set([...written, ...given].filter((namespace) => namespace !== undefined));
  const patchersOf = (path: Path): Writer[] =>
    layers.flatMap((layer) =>
      writersIn(layer, graph, { body, names, namespaces, path, field: fieldAt(body, path, shape) }),
    );

  const remover = valueAt(body, wanted) === undefined ? patchersOf(wanted).at(-1) : undefined;
  if (remover && remover.value == null) return { ...remover.origin(), field: undefined, nameInBuild };

  for (let depth = wanted.length; depth > 0; depth--) {
    const path = wanted.slice(0, depth);
    const value = valueAt(body, path);
    if (value === undefined) continue;
    const field = fieldAt(body, path, shape);
    // Of two items with one key, only the position tells which is meant.
    const isUnmoved = isWritten && isSameValue(valueAt(source.value, path), value);
    const own = isWritten ? writerIn(source, isUnmoved ? path : field) : [];
    // Every patch repeats the kind and the name, and sets neither.
    const isIdentity = /^(?:kind|apiVersion|metadata(?:\/name)?)$/.test(path.join("/"));
    const writers: Writer[] = [...own, ...(isIdentity ? [] : patchersOf(path))];
    const last =
      depth < wanted.length
        ? writers[0]
        : (writers.findLast((writer) => isSameValue(writer.value, value)) ?? writers.at(-1));
    if (!last && isWritten) continue;
    if (!last) break;
    const origin = { ...last.origin(), nameInBuild };
    if (depth < wanted.length) return { ...origin, field: undefined, end: origin.keyEnd };
    return writers.length > 1 ? { ...origin, field: undefined, coversAnother: true } : origin;
  }
  return { ...source.trace(isWritten ? ["kind"] : []), field: undefined, isForeign: !isWritten, isGuess: isWritten };
}
