// A parameter that cannot be known is a wildcard: it takes each value under which a path exists.
import { memoize } from "../../collections.js";
import { listAt, textAt, type Value, valueAt } from "../../manifest/value.js";
import { graphOf } from "../../render/kustomize/graph.js";
import { isComponent } from "../../render/kustomize/job.js";
import { folderOf } from "../../source/folders.js";
import type { Revision } from "../../source/revision.js";
import type { RepositoryIndex } from "../repository-index.js";
import { MOST_APPLICATIONS } from "./generators.js";
import { valueFilePath } from "./helm-source.js";
import { mapText, UNKNOWN } from "./parameters.js";

/** Each more makes a match of a long path dearer by that path's length. */
const MOST_WILDCARDS = { inOneFolder: 4, acrossFolders: 2 };

type Binding = ReadonlyMap<string, string>;

/** The Application as it may turn out. A path that nothing matches stays as it is. */
export function withWildcardsBound(application: Value, repository: RepositoryIndex): Value[] {
  const sources = [valueAt(application, ["spec", "source"]), ...listAt(application, "spec", "sources")];
  const choices = [
    ...sources.map((source) => () => folderBindings(source, repository)),
    ...sources.map((source) => () => valueFileBindings(source, repository)),
  ];
  for (const choose of choices) {
    const bindings = choose();
    if (bindings.length === 0) continue;
    const variants: Value[] = [];
    for (const binding of bindings) {
      const bound = mapText(application, (text) => text.replace(UNKNOWN, (name) => binding.get(name) ?? name));
      if (variants.length < MOST_APPLICATIONS) variants.push(...withWildcardsBound(bound, repository));
    }
    return variants;
  }
  return [application];
}

function folderBindings(source: Value | undefined, repository: RepositoryIndex): Binding[] {
  if (!repository.isThisRepository(textAt(source, "repoURL"))) return [];
  const path = textAt(source, "path") ?? ".";
  return path.match(UNKNOWN) ? repository.tree.revision.once(folderBinder)(folderOf(path)) : [];
}

function folderBinder(revision: Revision): (pattern: string) => Binding[] {
  return memoize((pattern: string) => {
    const matches = matchesOf(pattern, revision.folders());
    const graph = graphOf(revision);
    const kustomizations = [...matches.keys()].flatMap((folder) => graph.kustomizationAt(folder) ?? []);
    // A base often lies beside its overlays, and is not what is meant.
    const parts = [
      ...kustomizations.filter(isComponent),
      ...kustomizations.flatMap((kustomization) => graph.closureOf(kustomization).slice(1)),
    ];
    for (const { folder } of parts) matches.delete(folder);
    return [...matches.values()];
  });
}

function valueFileBindings(source: Value | undefined, repository: RepositoryIndex): Binding[] {
  const folder = textAt(source, "chart") ? undefined : folderOf(textAt(source, "path") ?? ".");
  for (const written of listAt(source, "helm", "valueFiles")) {
    const matches = matchesOf(
      valueFilePath(textAt(written) ?? "", folder) ?? "",
      repository.tree.revision.files.keys(),
    );
    if (matches.size > 0) return [...matches.values()];
  }
  return [];
}

/** A wildcard spans folders only where nothing matches otherwise. A pattern of wildcards alone says nothing. */
function matchesOf(pattern: string, candidates: Iterable<string>): Map<string, Binding> {
  const names = pattern.match(UNKNOWN) ?? [];
  const literals = pattern.split(UNKNOWN);
  if (names.length === 0 || literals.join("").replaceAll("/", "") === "") return new Map();
  const paths = [...candidates].filter((path) => path.startsWith(literals[0] ?? "") && !path.match(UNKNOWN));
  const matching = (wildcard: string, most: number): Map<string, Binding> => {
    const expression = new RegExp(`^${literals.map((text) => text.replace(/\W/g, "\\$&")).join(wildcard)}$`);
    return new Map(
      (names.length > most ? [] : paths).flatMap((path): [string, Binding][] => {
        const values = expression.exec(path)?.slice(1) ?? [];
        const binding = new Map(names.map((name, index) => [name, values[index] ?? ""]));
        const isConsistent = names.every((name, index) => binding.get(name) === values[index]);
        return isConsistent ? [[path, binding]] : [];
      }),
    );
  };
  const narrow = matching("([^/]+)", MOST_WILDCARDS.inOneFolder);
  return narrow.size > 0 ? narrow : matching("(.+)", MOST_WILDCARDS.acrossFolders);
}
