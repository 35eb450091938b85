// At its first strategic merge patch, Kustomize loads the schema of all of Kubernetes, which takes longer than most
// builds. It only reads the merge keys of lists in built-in kinds from it, so many builds come out the same without it.
import { flatMap, groupBy, memoizeWeakly } from "../../collections.js";
import type { Document } from "../../manifest/document.js";
import { isMapping, listAt, textAt, type Value, valueAt } from "../../manifest/value.js";
import type { KindTest } from "../job.js";
import type { Kustomization, KustomizationGraph } from "./graph.js";
import { type Patch, PATCH_LISTS, patchesIn } from "./patches.js";
import { copiesValues, writtenDocumentsOf } from "./some-kinds.js";

/** Whether the build would load the schema, and yet merges no list that the schema describes. */
export function loadsSchemaInVain(
  members: readonly Kustomization[],
  graph: KustomizationGraph,
  kinds: KindTest = () => true,
): boolean {
  const patches = flatMap(members, ({ folder, declaration }) =>
    flatMap(PATCH_LISTS, (key) => flatMap(listAt(declaration.value, key), (entry) => patchesIn(entry, folder, graph))),
  ).filter(({ kind }) => !kind || kinds(kind));
  const merged = new Set(patches.filter(({ document }) => !Array.isArray(document.value)).map(({ kind }) => kind));
  if (merged.size === 0 || copiesValues(members)) return false;
  const written = writtenDocumentsOf(members, graph)
    .filter(({ kind }) => !kind || kinds(kind))
    .map((document): Patch => ({ document, kind: document.kind }));
  const byKind = groupBy([...written, ...patches], ({ kind }) => kind);
  const needsMergeKeys = (kind: string | undefined): boolean => {
    const traits = [...(byKind.get(kind) ?? []), ...(byKind.get(undefined) ?? [])].map(({ document }) =>
      traitsOf(document),
    );
    // A generator makes these two without any document.
    const isBuiltIn = kind === "ConfigMap" || kind === "Secret" || traits.some(({ hasBuiltIn }) => hasBuiltIn);
    return isBuiltIn && traits.some(({ hasList }) => hasList);
  };
  return !(merged.has(undefined) ? [...byKind.keys(), "ConfigMap"] : [...merged]).some(needsMergeKeys);
}

/** What a document may bring into an object. */
interface Traits {
  /** Kustomize also uses the schema for a built-in object that lies within a custom resource. */
  readonly hasBuiltIn: boolean;
  readonly hasList: boolean;
}

/** A comment can name the schema of the field beside it. */
const SCHEMA_COMMENT = /#.*"\$ref"/;

const traitsOf = memoizeWeakly(({ value, error, text }: Document): Traits => {
  if (error || SCHEMA_COMMENT.test(text)) return { hasBuiltIn: true, hasList: true };
  if (!Array.isArray(value)) return { hasBuiltIn: hasBuiltIn(value), hasList: hasList(value) };
  const added = value.map((operation) => valueAt(operation, ["value"]));
  const mayAddType = (operation: Value): boolean =>
    textAt(operation, "from") !== undefined || /\/apiVersion$/.test(textAt(operation, "path") ?? "");
  return { hasBuiltIn: added.some(hasBuiltIn) || value.some(mayAddType), hasList: added.some(hasList) };
});

const CUSTOM_API = /^[^/]+\.[^/]+(?<!\.k8s\.io)\//;

/** Kustomize replaces a list that has no merge key, and so never looks at its items. */
function hasBuiltIn(value: Value | undefined): boolean {
  if (!isMapping(value)) return false;
  const apiVersion = textAt(value, "apiVersion");
  const isList = textAt(value, "kind")?.endsWith("List") === true;
  return isList || (apiVersion !== undefined && !CUSTOM_API.test(apiVersion)) || Object.values(value).some(hasBuiltIn);
}

function hasList(value: Value | undefined): boolean {
  return Array.isArray(value) || (isMapping(value) && Object.values(value).some(hasList));
}
