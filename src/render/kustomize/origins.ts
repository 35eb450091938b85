// Finds the file that each built object comes from. Kustomize can add origin annotations, but they double the time of
// an average build. So objects are matched by kind and name where that is unambiguous.
import { groupBy, memoize } from "../../collections.js";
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
import { candidatesIn } from "../files.js";
import type { KindTest } from "../job.js";
import { type Kustomization, KUSTOMIZATION_NAMES, type KustomizationGraph, pathFrom } from "./graph.js";
import { referencesIn } from "./references.js";
import { type Rename, renamesIn } from "./renames.js";

/** Gives the path of the file that an object comes from. */
export type Origins = (body: Mapping) => string | undefined;

interface Source {
  readonly kind: string;
  readonly name: string;
  readonly place: string;
  readonly isHashed?: boolean;
}

interface Generator extends Omit<Source, "place"> {
  readonly folder: string;
  readonly behavior: string | undefined;
}

const HASH_SUFFIX = /-[a-z\d]{10}$/;
const LITERAL = /^[\w.:-]+$/;
/** How one of Kustomize's `vars` begins. */
const VARIABLE = "$(";
const GENERATORS = { configMapGenerator: "ConfigMap", secretGenerator: "Secret" };

/**
 * Returns undefined if names are not enough: if two files have objects with the same name, or if a name cannot be
 * predicted. With `kinds`, only the objects of those kinds are looked at.
 */
export function originsByName(
  kustomizations: readonly Kustomization[],
  graph: KustomizationGraph,
  kinds?: KindTest,
): Origins | undefined {
  const generators = kustomizations.flatMap(generatorsIn);
  const renames = kustomizations.flatMap((kustomization) => renamesIn(kustomization, graph));
  if (generators.some(({ behavior }) => behavior === "replace")) return undefined;
  if (renames.some(({ name }) => name === undefined)) return undefined;
  const first = [
    ...kustomizations.flatMap((kustomization) => writtenIn(kustomization, graph, kinds)),
    ...generatedBy(generators),
  ];
  if (first.some(({ name }) => name.includes(VARIABLE))) return undefined;
  const affixes = (key: string): string[] => [
    ...new Set(kustomizations.flatMap(({ declaration }) => textAt(declaration.value, key) || [])),
  ];
  const [prefixes, suffixes] = [affixes("namePrefix"), affixes("nameSuffix")];
  const earlierNames = memoize((name: string) => withoutAffixes(name, prefixes, suffixes));
  const sources = groupBy(withRenamed(first, renames, earlierNames), keyOf);
  if (![...sources.values()].every(onlyPlaceOf)) return undefined;
  return (body) => {
    const { kind, name } = identityOf(body);
    const sourcesOf = (name: string, isHashed: boolean): Source[] =>
      [...earlierNames(name)].flatMap((each) => sources.get(keyOf({ kind, name: each, isHashed })) ?? []);
    return onlyPlaceOf([
      ...sourcesOf(name, false),
      ...(HASH_SUFFIX.test(name) ? sourcesOf(name.replace(HASH_SUFFIX, ""), true) : []),
    ]);
  };
}

/** Every name that an object may have had before `namePrefix` and `nameSuffix` were applied. */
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
const ORIGIN_ANNOTATION = [...ANNOTATIONS, "config.kubernetes.io/origin"];

/** Removes Kustomize's origin annotation from an object, and returns the path that it held. */
export function withoutOriginAnnotation(annotated: Mapping): { body: Mapping; path: string | undefined } {
  const isAlone =
    childrenOf(valueAt(annotated, ANNOTATIONS)).length === 1 && valueAt(annotated, ORIGIN_ANNOTATION) !== undefined;
  const origin = parseValue(textAt(annotated, ...ORIGIN_ANNOTATION) ?? "");
  return {
    body: mappingAt(without(annotated, isAlone ? ANNOTATIONS : ORIGIN_ANNOTATION)),
    path: textAt(origin, "path") ?? textAt(origin, "configuredIn"),
  };
}

function identityOf(body: Value | undefined): Omit<Source, "place"> {
  return { kind: textAt(body, "kind") ?? "", name: textAt(body, "metadata", "name") ?? "" };
}

function writtenIn({ folder, declaration }: Kustomization, graph: KustomizationGraph, kinds?: KindTest): Source[] {
  return referencesIn(declaration.value).flatMap(({ role, target }) => {
    const path = pathFrom(folder, target);
    const file = role === "resource" ? graph.revision.files.get(path) : undefined;
    const documents = (file ? candidatesIn(file) : []).filter(({ kind }) => !kind || !kinds || kinds(kind));
    return documents
      .flatMap((document) => document.objects())
      .map(({ body }) => ({ ...identityOf(body), place: path }));
  });
}

function generatorsIn({ folder, declaration }: Kustomization): Generator[] {
  const isUnhashed = (owner: Value, key: string): boolean => valueAt(owner, [key, "disableNameSuffixHash"]) === true;
  return Object.entries(GENERATORS).flatMap(([key, kind]) =>
    listAt(declaration.value, key).map((generator) => ({
      kind,
      name: textAt(generator, "name") ?? "",
      folder,
      behavior: textAt(generator, "behavior"),
      isHashed: !isUnhashed(generator, "options") && !isUnhashed(declaration.value, "generatorOptions"),
    })),
  );
}

/** A generator with `behavior: merge` does not change the object's origin, but it can turn off the hash suffix. */
function generatedBy(generators: readonly Generator[]): Source[] {
  const mayLoseHash = generators.some(({ behavior, isHashed }) => behavior === "merge" && !isHashed);
  return generators
    .filter(({ behavior }) => behavior !== "merge")
    .flatMap(({ kind, name, folder, isHashed }) => {
      const unhashed = { kind, name, place: pathFrom(folder, KUSTOMIZATION_NAMES[0] ?? "") };
      return [{ ...unhashed, isHashed }, ...(mayLoseHash ? [unhashed] : [])];
    });
}

/** Lists each source again under every name that one or more renames may give it. */
function withRenamed(
  first: readonly Source[],
  renames: readonly Rename[],
  earlierNames: (name: string) => ReadonlySet<string>,
): Iterable<Source> {
  const idOf = (source: Source): string => `${keyOf(source)} ${source.place}`;
  const sources = new Map(first.map((source) => [idOf(source), source]));
  const targets = renames.map(({ target, name = "" }) => {
    // A regular expression is assumed to match anything.
    const [kind, targetName] = ["kind", "name"].map((key) => LITERAL.exec(textAt(target, key) ?? "")?.[0]);
    return { kind, sought: targetName, name };
  });
  for (const source of sources.values()) {
    for (const { kind = source.kind, sought, name } of targets) {
      if (kind !== source.kind || (sought !== undefined && !earlierNames(sought).has(source.name))) continue;
      sources.set(idOf({ ...source, name }), { ...source, name });
    }
  }
  return sources.values();
}
