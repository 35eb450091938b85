// Expands an ApplicationSet as far as can be known offline. A parameter that cannot be known becomes a wildcard.
import { posix } from "node:path";
import { minimatch } from "minimatch";
import { childrenOf, isMapping, listAt, mappingAt, textAt, type Value, valueAt } from "../../manifest/value.js";
import { type Declaration, declarationIn, partOf } from "../declaration.js";
import { mergeValues } from "../helm/values.js";
import type { Catalog } from "./catalog.js";

/** Flat, with dotted names, which serves both of Argo CD's template languages. */
type Parameters = Readonly<Record<string, string>>;

const MOST_APPLICATIONS = 5000;

/** The `spec` of each Application. */
export function applicationsOf(set: Declaration, catalog: Catalog): Declaration[] {
  const template = partOf(set, "spec", "template", "spec");
  return listAt(set.value, "spec", "generators").flatMap((generator) => {
    const override = childrenOf(generator)
      .map(([, settings]) => valueAt(settings, ["template", "spec"]))
      .find(isMapping);
    const spec = override ? mergeValues(template.value, withoutBlanks(override)) : template.value;
    return generate(generator, catalog).map((parameters) => ({
      value: fill(spec, parameters, "*"),
      trace: template.trace,
    }));
  });
}

/** A generator's template must repeat required fields, and leaves them empty to inherit. */
function withoutBlanks(value: Value): Value {
  return isMapping(value)
    ? Object.fromEntries(
        Object.entries(value).flatMap(([key, child]) =>
          child === "" || child === null ? [] : [[key, withoutBlanks(child)]],
        ),
      )
    : value;
}

function generate(generator: Value, catalog: Catalog): Parameters[] {
  const [type, settings = null] = childrenOf(generator).find(([key]) => key !== "selector") ?? [];
  const [first = null, ...others] = listAt(settings, "generators");
  const sets = ((): Parameters[] => {
    if (type === "list")
      return valueAt(settings, ["elementsYaml"])
        ? [{}]
        : listAt(settings, "elements").map((element) => flatten(element));
    if (type === "git" && catalog.isThisRepository(textAt(settings, "repoURL"))) return fromGit(settings, catalog);
    if (type === "matrix")
      return generate(first, catalog).flatMap((outer) =>
        generate(fill(others[0] ?? null, outer), catalog).map((inner) => ({ ...inner, ...outer })),
      );
    if (type === "merge")
      return others.reduce<Parameters[]>(
        (base, other) => merge(base, generate(other, catalog), listAt(settings, "mergeKeys") as string[]),
        generate(first, catalog),
      );
    return [{}];
  })();
  const wanted = Object.entries(mappingAt(generator, "selector", "matchLabels"));
  return sets
    .slice(0, MOST_APPLICATIONS)
    .map((parameters) => ({
      ...flatten(fill(mappingAt(settings, "values"), parameters, "*"), "values."),
      ...parameters,
    }))
    .filter((parameters) => wanted.every(([key, value]) => (parameters[key] ?? value) === value));
}

/** Where the base's key is unknown, as for clusters, any override may apply, and so may none. */
function merge(base: readonly Parameters[], overrides: readonly Parameters[], keys: readonly string[]): Parameters[] {
  return base.flatMap((parameters) => {
    const fitting = overrides.filter((override) =>
      keys.every((key) => (parameters[key] ?? override[key]) === (override[key] ?? parameters[key])),
    );
    const isCertain = fitting.some((override) =>
      keys.every((key) => parameters[key] !== undefined && override[key] !== undefined),
    );
    return [...(isCertain ? [] : [parameters]), ...fitting.map((override) => ({ ...parameters, ...override }))];
  });
}

function fromGit(settings: Value, catalog: Catalog): Parameters[] {
  const matching = (entries: readonly Value[], paths: Iterable<string>): string[] => {
    const matches = (path: string, isExclusion: boolean): boolean =>
      entries.some(
        (entry) =>
          (valueAt(entry, ["exclude"]) === true) === isExclusion &&
          minimatch(path, posix.normalize(textAt(entry, "path") ?? "").replace(/\{\{.*?\}\}/g, "*")),
      );
    return entries.length > 0 ? [...paths].filter((path) => matches(path, false) && !matches(path, true)) : [];
  };
  const prefix = textAt(settings, "pathParamPrefix")?.concat(".") ?? "";
  const pathParameters = (folder: string, filename = ""): Parameters => {
    const basename = posix.basename(folder);
    const path = {
      path: folder,
      basename,
      basenameNormalized: basename.toLowerCase().replace(/[^a-z\d.-]/g, "-"),
      filename,
      segments: folder.split("/"),
    };
    return {
      ...flatten(path, `${prefix}path.`),
      ...flatten(path.segments, `${prefix}path.`),
      [`${prefix}path`]: folder,
    };
  };
  const { files } = catalog.context.revision;
  return [
    ...matching(listAt(settings, "directories"), catalog.folders()).map((folder) => pathParameters(folder)),
    ...matching(listAt(settings, "files"), files.keys()).flatMap((path) => {
      const file = files.get(path);
      return [file ? declarationIn(file).value : null]
        .flat()
        .map((content) => ({ ...flatten(content), ...pathParameters(posix.dirname(path), posix.basename(path)) }));
    }),
  ];
}

function flatten(value: Value, prefix = ""): Parameters {
  return Object.fromEntries(
    childrenOf(value).flatMap(([key, child]) =>
      typeof child === "object"
        ? Object.entries(flatten(child, `${prefix}${key}.`))
        : [[`${prefix}${key}`, String(child)]],
    ),
  );
}

/** Without `unknown`, what is not known is left for a later generator to fill. */
function fill(value: Value, parameters: Parameters, unknown?: string): Value {
  if (Array.isArray(value)) return value.map((item) => fill(item, parameters, unknown));
  if (isMapping(value))
    return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, fill(child, parameters, unknown)]));
  if (typeof value !== "string") return value;
  return value.replace(/\{\{-?([^{}]*?)-?\}\}/g, (whole: string, expression: string) => {
    const [reference = "", ...filters] = expression.split("|").map((part) => part.trim());
    const name = reference
      .replace(/^index\s+/, "")
      .replace(/["\]]/g, "")
      .replace(/\s+|\[/g, ".")
      .replace(/^\$?\./, "");
    const keepsText = filters.every((filter) => /^(?:default|lower|normalize|trim)\b/.test(filter));
    return (keepsText && Object.hasOwn(parameters, name) ? parameters[name] : undefined) ?? unknown ?? whole;
  });
}
