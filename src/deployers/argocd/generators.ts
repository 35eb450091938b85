// An ApplicationSet's generators, as far as they can be known offline.
import { posix } from "node:path";
import { Minimatch } from "minimatch";
import { tracedValueIn } from "../../manifest/traced-value.js";
import { childrenOf, listAt, mappingAt, textAt, type Value, valueAt } from "../../manifest/value.js";
import { SourceFile } from "../../source/file.js";
import type { RepositoryIndex } from "../repository-index.js";
import { greedyGlob } from "./globs.js";
import { fill, flatten, normalize, type Parameters, UNKNOWN } from "./parameters.js";

export const MAX_APPLICATIONS = 5000;

/**
 * Returns the parameters of each Application. A generator that asks a cluster or a service cannot be run, so it gives
 * one Application, of whose parameters only `values` are known.
 */
export function generate(generator: Value, repository: RepositoryIndex, outer: Parameters = {}): Parameters[] {
  const [type, settings = null] = childrenOf(generator).find(([key]) => key !== "selector") ?? [];
  const [first = null, ...others] = listAt(settings, "generators");
  const sets = ((): Parameters[] => {
    if (type === "list") return fromList(settings, outer);
    if (type === "git" && repository.isThisRepository(textAt(settings, "repoURL")))
      return fromGit(fill(settings, outer), repository);
    if (type === "matrix") return multiply(generate(first, repository, outer), others[0] ?? null, repository, outer);
    if (type !== "merge") return [{}];
    const keys = listAt(settings, "mergeKeys").flatMap((key) => textAt(key) ?? []);
    return others.reduce<Parameters[]>(
      (base, other) => merge(base, generate(other, repository, outer), keys).slice(0, MAX_APPLICATIONS),
      generate(first, repository, outer),
    );
  })();
  return sets
    .slice(0, MAX_APPLICATIONS)
    .map((own) => ({ ...flatten(fill(mappingAt(settings, "values"), { ...outer, ...own }), "values."), ...own }))
    .filter((parameters) => mayBeSelected(parameters, mappingAt(generator, "selector")));
}

function mayBeSelected(parameters: Parameters, selector: Value): boolean {
  const labels = childrenOf(valueAt(selector, ["matchLabels"])).map(([key, value]) => ({ key, values: [value] }));
  return [...labels, ...listAt(selector, "matchExpressions")].every((term) => {
    const [value, operator = "In"] = [parameters[textAt(term, "key") ?? ""], textAt(term, "operator")];
    if (value === undefined || operator === "Exists") return true;
    return operator !== "DoesNotExist" && listAt(term, "values").includes(value) === (operator === "In");
  });
}

function fromList(settings: Value, outer: Parameters): Parameters[] {
  const text = textAt(fill(textAt(settings, "elementsYaml") ?? "[]", outer)) ?? "";
  const computed = tracedValueIn(SourceFile.fromText("", text)).value;
  const elements = [...listAt(settings, "elements"), ...(Array.isArray(computed) ? computed : [{}])];
  return elements.map((element) => flatten(Object.keys(outer).length > 0 ? fill(element, outer) : element));
}

/** Combines the two generators of a matrix. The second may use the first one's parameters. */
function multiply(
  firsts: readonly Parameters[],
  second: Value,
  repository: RepositoryIndex,
  outer: Parameters,
): Parameters[] {
  const product: Parameters[] = [];
  for (const first of firsts) {
    if (product.length >= MAX_APPLICATIONS) break;
    product.push(...generate(second, repository, { ...outer, ...first }).map((inner) => ({ ...inner, ...first })));
  }
  return product;
}

/** If a merge key is unknown, as a cluster's name is, this returns the base both with and without each override. */
function merge(base: readonly Parameters[], overrides: readonly Parameters[], keys: readonly string[]): Parameters[] {
  return base.flatMap((parameters) => {
    const matched = overrides.filter((override) =>
      keys.every((key) => (parameters[key] ?? override[key]) === (override[key] ?? parameters[key])),
    );
    const isCertain = matched.some((override) =>
      keys.every((key) => parameters[key] !== undefined && override[key] !== undefined),
    );
    return [...(isCertain ? [] : [parameters]), ...matched.map((override) => ({ ...parameters, ...override }))];
  });
}

function matching(settings: Value, key: "directories" | "files", paths: () => Iterable<string>): string[] {
  const rules = listAt(settings, key).map((entry) => {
    const pattern = posix.normalize(textAt(entry, "path") ?? "").replace(UNKNOWN, "*");
    const [glob, isGreedyMatch] = [new Minimatch(pattern), greedyGlob(pattern)];
    return {
      isExclusion: valueAt(entry, ["exclude"]) === true,
      matches: (path: string) => glob.match(path) || (key === "files" && isGreedyMatch(path)),
    };
  });
  return [...(rules.length > 0 ? paths() : [])].filter((path) => {
    const matched = rules.filter(({ matches }) => matches(path));
    return matched.length > 0 && !matched.some(({ isExclusion }) => isExclusion);
  });
}

/** The files from which a generator, or one within it, may read parameters. */
export function parameterFilesOf(generator: Value, repository: RepositoryIndex): string[] {
  return childrenOf(generator).flatMap(([type, settings]) =>
    type === "git" && repository.isThisRepository(textAt(settings, "repoURL"))
      ? matching(fill(settings, {}), "files", () => repository.tree.revision.files.keys())
      : listAt(settings, "generators").flatMap((inner) => parameterFilesOf(inner, repository)),
  );
}

function fromGit(settings: Value, repository: RepositoryIndex): Parameters[] {
  const prefix = textAt(settings, "pathParamPrefix")?.concat(".") ?? "";
  const pathParameters = (folder: string, filename = ""): Parameters => {
    const [basename, segments] = [posix.basename(folder), folder.split("/")];
    const normalized = { basenameNormalized: normalize(basename), filenameNormalized: normalize(filename) };
    return {
      ...flatten({ path: folder, basename, filename, segments, ...normalized }, `${prefix}path.`),
      ...flatten(segments, `${prefix}path.`),
      [`${prefix}path`]: folder,
    };
  };
  const { revision } = repository.tree;
  const { files } = revision;
  return [
    ...matching(settings, "directories", () => revision.folders()).map((folder) => pathParameters(folder)),
    ...matching(settings, "files", () => files.keys()).flatMap((path) => {
      const file = files.get(path);
      return [file ? tracedValueIn(file).value : null]
        .flat()
        .map((content) => ({ ...flatten(content), ...pathParameters(posix.dirname(path), posix.basename(path)) }));
    }),
  ];
}
