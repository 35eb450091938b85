// Which file each built object comes from. Kustomize can note that, but then also rewrites a growing log on every object
// after every patch, which doubles the time of an average build. Where the names tell, it is not asked.
import { join } from "node:path";
import { groupBy } from "../../collections.js";
import type { Document } from "../../manifest/document.js";
import { parseValue } from "../../manifest/parse.js";
import {
  childrenOf,
  listAt,
  type Mapping,
  mappingAt,
  textAt,
  type Value,
  valueAt,
  without,
} from "../../manifest/value.js";
import { itemsOf } from "../declaration.js";
import { candidatesIn } from "../files.js";
import { type Graph, KUSTOMIZATION_NAMES, type Layer, pathFrom } from "./graph.js";
import { referencesIn } from "./references.js";
import type { Staged, Staging } from "./staging.js";
import { contentsOf } from "./writers.js";

/** Gives an object's place in the copy. */
export type Origins = (body: Mapping) => string | undefined;

interface Source {
  readonly kind: string;
  readonly name: string;
  readonly place: string;
  readonly isHashed?: boolean;
}

const HASH_SUFFIX = /-[a-z\d]{10}$/;
const GENERATORS = { configMapGenerator: "ConfigMap", secretGenerator: "Secret" };

/** Nothing if two files give objects one name, or if a chart, a plugin or a remote base adds any. */
export function originsByName(staged: ReadonlyMap<Layer, Staged>, staging: Staging): Origins | undefined {
  if ([...staged.values()].some(({ substitutes }) => substitutes.size > 0)) return undefined;
  const layers = [...staged.keys()];
  if (layers.some(replacesAnObject)) return undefined;
  const first = layers.flatMap((layer) => [...writtenIn(layer, staging), ...generatedBy(layer, staging)]);
  const renamed = layers.flatMap((layer) => renamedBy(layer, first, staging.graph));
  const sources = groupBy([...first, ...renamed], keyOf);
  if (![...sources.values()].every(onlyPlaceOf)) return undefined;
  const affixes = (key: string): string[] => [
    ...new Set(layers.flatMap(({ declaration }) => textAt(declaration.value, key) || [])),
  ];
  const [prefixes, suffixes] = [affixes("namePrefix"), affixes("nameSuffix")];
  return (body) => {
    const { kind, name } = identityOf(body);
    const sourcesOf = (name: string, isHashed: boolean): Source[] =>
      [...withoutAffixes(name, prefixes, suffixes)].flatMap(
        (each) => sources.get(keyOf({ kind, name: each, isHashed })) ?? [],
      );
    return onlyPlaceOf([
      ...sourcesOf(name, false),
      ...(HASH_SUFFIX.test(name) ? sourcesOf(name.replace(HASH_SUFFIX, ""), true) : []),
    ]);
  };
}

/** Each name that it may have had on its way up. */
function withoutAffixes(name: string, prefixes: readonly string[], suffixes: readonly string[]): Set<string> {
  const names = new Set([name]);
  for (const each of names) {
    for (const prefix of prefixes) if (each.startsWith(prefix)) names.add(each.slice(prefix.length));
    for (const suffix of suffixes) if (each.endsWith(suffix)) names.add(each.slice(0, -suffix.length));
  }
  return names;
}

function keyOf({ kind, name, isHashed = false }: Omit<Source, "place">): string {
  return `${kind} ${name} ${String(isHashed)}`;
}

function onlyPlaceOf(sources: readonly Source[]): string | undefined {
  const place = sources[0]?.place;
  return sources.every((source) => source.place === place) ? place : undefined;
}

export function explainsAll(origins: Origins, documents: readonly Document[]): boolean {
  return documents.every((document) => document.objects().every(({ body }) => origins(body) !== undefined));
}

const ANNOTATIONS = ["metadata", "annotations"];
const NOTE = [...ANNOTATIONS, "config.kubernetes.io/origin"];

/** An object as it is deployed, and the path that Kustomize noted on it. */
export function withoutNote(noted: Mapping): { body: Mapping; path: string | undefined } {
  const isAlone = childrenOf(valueAt(noted, ANNOTATIONS)).length === 1 && valueAt(noted, NOTE) !== undefined;
  const note = parseValue(textAt(noted, ...NOTE) ?? "");
  return {
    body: mappingAt(without(noted, isAlone ? ANNOTATIONS : NOTE)),
    path: textAt(note, "path") ?? textAt(note, "configuredIn"),
  };
}

function identityOf(body: Value | undefined): Omit<Source, "place"> {
  return { kind: textAt(body, "kind") ?? "", name: textAt(body, "metadata", "name") ?? "" };
}

function writtenIn({ folder, declaration }: Layer, staging: Staging): Source[] {
  return referencesIn(declaration.value).flatMap(({ role, target }) => {
    const path = pathFrom(folder, target);
    const file = role === "resource" ? staging.graph.revision.files.get(path) : undefined;
    const objects = (file ? candidatesIn(file) : []).flatMap((document) => document.objects());
    const place = staging.placeOf(path);
    return objects.map(({ body }) => ({ ...identityOf(body), place }));
  });
}

function replacesAnObject({ declaration }: Layer): boolean {
  return Object.keys(GENERATORS).some((key) =>
    listAt(declaration.value, key).some((generator) => textAt(generator, "behavior") === "replace"),
  );
}

/** A generator that merges leaves the object its first origin. */
function generatedBy({ folder, declaration }: Layer, staging: Staging): Source[] {
  const place = join(staging.placeOf(folder), KUSTOMIZATION_NAMES[0] ?? "");
  const isUnhashed = (owner: Value, key: string): boolean => valueAt(owner, [key, "disableNameSuffixHash"]) === true;
  return Object.entries(GENERATORS).flatMap(([key, kind]) =>
    listAt(declaration.value, key)
      .filter((generator) => textAt(generator, "behavior") !== "merge")
      .map((generator) => ({
        kind,
        name: textAt(generator, "name") ?? "",
        place,
        isHashed: !isUnhashed(generator, "options") && !isUnhashed(declaration.value, "generatorOptions"),
      })),
  );
}

/** The sources once more, under the names that `namespace` and JSON patches give them. */
function renamedBy(layer: Layer, sources: readonly Source[], graph: Graph): Source[] {
  return renamesIn(layer, graph).flatMap(({ target, name }) =>
    sources
      .filter(
        (source) =>
          (textAt(target, "kind") ?? source.kind) === source.kind &&
          (textAt(target, "name") ?? source.name) === source.name,
      )
      .map((source) => ({ ...source, name })),
  );
}

function renamesIn(layer: Layer, graph: Graph): { target: Value | undefined; name: string }[] {
  const entries = ["patches", "patchesJson6902"].flatMap((key) => itemsOf(layer.declaration, key));
  const patched = entries.flatMap((entry) => {
    const target = valueAt(entry.value, ["target"]);
    const operations = target ? contentsOf(entry, layer, graph).flatMap(({ value }) => listAt(value)) : [];
    return operations
      .filter((operation) => textAt(operation, "path") === "/metadata/name")
      .map((operation) => ({ target, name: textAt(operation, "value") ?? "" }));
  });
  const namespace = textAt(layer.declaration.value, "namespace");
  return namespace ? [...patched, { target: { kind: "Namespace" }, name: namespace }] : patched;
}
