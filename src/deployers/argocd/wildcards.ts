// If only the cluster knows a parameter, as in `apps/{{cluster}}`, every folder or values file that fits is checked.
import { memoize } from "../../collections.js";
import { listAt, mapText, textAt, type Value, valueAt } from "../../manifest/value.js";
import { graphOf, isComponent } from "../../render/kustomize/graph.js";
import { folderOf } from "../../source/folders.js";
import type { Revision } from "../../source/revision.js";
import type { RepositoryIndex } from "../repository-index.js";
import { MAX_APPLICATIONS } from "./generators.js";
import { UNKNOWN } from "./parameters.js";
import { valueFilePath } from "./value-files.js";

/** Each further wildcard multiplies the time of a match by the length of the path. */
const MAX_WILDCARDS = { inOneFolder: 4, acrossFolders: 2 };

/** The value of each unknown parameter in one matching path. */
type Binding = ReadonlyMap<string, string>;

/** Returns one Application for each path that matches. If none does, the placeholders stay in the Application. */
export function expandWildcards(application: Value, repository: RepositoryIndex): Value[] {
  const spec = valueAt(application, ["spec"]);
  const drySource = valueAt(spec, ["sourceHydrator", "drySource"]);
  const sources = drySource ? [drySource] : [valueAt(spec, ["source"]), ...listAt(spec, "sources")];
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
      if (variants.length < MAX_APPLICATIONS) variants.push(...expandWildcards(bound, repository));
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
    // A base or a component often lies beside the overlays and matches too, but it is not deployed by itself.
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

/**
 * A wildcard matches a slash only if no path matches otherwise. A pattern that has only wildcards would fit any path,
 * so it matches none.
 */
function matchesOf(pattern: string, candidates: Iterable<string>): Map<string, Binding> {
  const names = pattern.match(UNKNOWN) ?? [];
  const literals = pattern.split(UNKNOWN);
  if (names.length === 0 || literals.join("").replaceAll("/", "") === "") return new Map();
  const paths = [...candidates].filter((path) => path.startsWith(literals[0] ?? "") && !path.match(UNKNOWN));
  const matching = (wildcard: string, limit: number): Map<string, Binding> => {
    const expression = new RegExp(`^${literals.map((text) => text.replace(/\W/g, "\\$&")).join(wildcard)}$`);
    return new Map(
      (names.length > limit ? [] : paths).flatMap((path): [string, Binding][] => {
        const values = expression.exec(path)?.slice(1) ?? [];
        const binding = new Map(names.map((name, index) => [name, values[index] ?? ""]));
        const isConsistent = names.every((name, index) => binding.get(name) === values[index]);
        return isConsistent ? [[path, binding]] : [];
      }),
    );
  };
  const narrow = matching("([^/]+)", MAX_WILDCARDS.inOneFolder);
  return narrow.size > 0 ? narrow : matching("(.+)", MAX_WILDCARDS.acrossFolders);
}
