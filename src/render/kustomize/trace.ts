// Traces a field of a built object back to the manifest, patch or kustomization entry that set it last.
import { memoizeWeakly } from "../../collections.js";
import { fieldAt } from "../../kubernetes/field-path.js";
import { Schema } from "../../kubernetes/schema.js";
import type { Origin } from "../../manifest/origin.js";
import type { TracedValue } from "../../manifest/traced-value.js";
import { isSameValue, type Mapping, type Path, textAt, valueAt } from "../../manifest/value.js";
import { type FieldSetter, setterIn, settersIn } from "./field-setters.js";
import { type Kustomization, type KustomizationGraph, pathFrom } from "./graph.js";
import { referencesIn } from "./references.js";

/** Where a built object entered the build. */
export interface Entry {
  /** The object's original manifest, or else the entry that generated or downloaded it. */
  readonly source: TracedValue;
  readonly isWritten: boolean;
  /** Whether a kustomization lists the object directly, and not through a base. */
  readonly isListedBy: (kustomization: Kustomization) => boolean;
}

const MAX_CHAINS = 50;

function listedUnder(key: RegExp): (kustomization: Kustomization) => string[] {
  return memoizeWeakly(({ folder, declaration }: Kustomization) =>
    referencesIn(declaration.value).flatMap(({ at, target }) =>
      key.test(String(at[0])) ? pathFrom(folder, target) : [],
    ),
  );
}

const [basesOf, componentsOf] = [listedUnder(/^(?:resources|bases)$/), listedUnder(/^components$/)];

/** The possible chains of kustomizations from the object to the root, each in the order in which they apply. */
function chainsToRoot(root: Kustomization, entry: Entry, graph: KustomizationGraph): Kustomization[][] {
  const open = new Set<Kustomization>();
  const kustomizationsAt = (folders: readonly string[]): Kustomization[] =>
    folders.map(graph.kustomizationAt).filter((kustomization) => kustomization !== undefined);
  function climb(kustomization: Kustomization, isPresent: boolean): Kustomization[][] {
    if (open.has(kustomization)) return [];
    open.add(kustomization);
    const below = isPresent ? [] : kustomizationsAt(basesOf(kustomization)).flatMap((child) => climb(child, false));
    let chains = isPresent || entry.isListedBy(kustomization) ? [[], ...below] : below;
    // A component applies to all the objects collected before it, and may add objects of its own.
    for (const component of kustomizationsAt(componentsOf(kustomization))) {
      const through = climb(component, chains.length > 0);
      chains = chains.length > 0 ? chains.map((chain) => [...chain, ...(through[0] ?? [])]) : through;
    }
    open.delete(kustomization);
    return chains.slice(0, MAX_CHAINS).map((chain) => [...chain, kustomization]);
  }
  return climb(root, false);
}

/** The object's original name, followed by its name after each kustomization in the chain. */
function namesAlong(chain: readonly Kustomization[], { value }: TracedValue): string[] {
  const names = [textAt(value, "metadata", "name") ?? textAt(value, "name") ?? ""];
  for (const { declaration } of chain) {
    const [prefix = "", suffix = ""] = ["namePrefix", "nameSuffix"].map((key) => textAt(declaration.value, key));
    names.push(`${prefix}${names.at(-1) ?? ""}${suffix}`);
  }
  return names;
}

/** A root may include one base several times. This picks the chain that gives the object's name and namespace. */
function likeliestChain(chains: readonly Kustomization[][], body: Mapping, source: TracedValue): Kustomization[] {
  const [name, namespace] = ["name", "namespace"].map((key) => textAt(body, "metadata", key));
  const namespaceOf = (chain: readonly Kustomization[]): string | undefined =>
    chain.map(({ declaration }) => textAt(declaration.value, "namespace")).findLast(Boolean) ??
    textAt(source.value, "metadata", "namespace");
  const named = chains.filter((chain) => namesAlong(chain, source).at(-1) === name);
  return named.find((chain) => namespaceOf(chain) === namespace) ?? named[0] ?? chains[0] ?? [];
}

export function traceBuilt(
  body: Mapping,
  wanted: Path,
  entry: Entry,
  root: Kustomization,
  graph: KustomizationGraph,
): Origin {
  const { source, isWritten } = entry;
  const kustomizations = likeliestChain(chainsToRoot(root, entry, graph), body, source);
  const history = namesAlong(kustomizations, source);
  const names = new Set([...history, textAt(body, "metadata", "name") ?? ""]);
  const nameInBuild = isWritten ? history.at(-2) : undefined;
  const schema = Schema.ofBuiltIn(textAt(body, "apiVersion") ?? "", textAt(body, "kind") ?? "");

  const written = [textAt(source.value, "metadata", "namespace") ?? "default", textAt(body, "metadata", "namespace")];
  const given = kustomizations.map(({ declaration }) => textAt(declaration.value, "namespace"));
  const namespaces = new Set([...written, ...given].filter((namespace) => namespace !== undefined));
  const patchersOf = (path: Path): FieldSetter[] =>
    kustomizations.flatMap((kustomization) =>
      settersIn(kustomization, graph, { body, names, namespaces, path, field: fieldAt(body, path, schema) }),
    );

  const remover = valueAt(body, wanted) === undefined ? patchersOf(wanted).at(-1) : undefined;
  if (remover && remover.value == null) return { ...remover.origin(), field: undefined, nameInBuild };

  for (let depth = wanted.length; depth > 0; depth--) {
    const path = wanted.slice(0, depth);
    const value = valueAt(body, path);
    if (value === undefined) continue;
    const field = fieldAt(body, path, schema);
    // If the value is still at its original index, use that index. Two list items with the same key differ only in it.
    const isUnmoved = isWritten && isSameValue(valueAt(source.value, path), value);
    const own = isWritten ? setterIn(source, isUnmoved ? path : field) : [];
    // Every patch repeats the kind and the name to select its object, and sets neither.
    const isIdentity = /^(?:kind|apiVersion|metadata(?:\/name)?)$/.test(path.join("/"));
    const setters: FieldSetter[] = [...own, ...(isIdentity ? [] : patchersOf(path))];
    const last =
      depth < wanted.length
        ? setters[0]
        : (setters.findLast((setter) => isSameValue(setter.value, value)) ?? setters.at(-1));
    if (!last && isWritten) continue;
    if (!last) break;
    const origin = { ...last.origin(), nameInBuild };
    if (depth < wanted.length) return { ...origin, field: undefined, end: origin.keyEnd };
    return setters.length > 1 ? { ...origin, field: undefined, overridesAnother: true } : origin;
  }
  return { ...source.trace(isWritten ? ["kind"] : []), field: undefined, isThirdParty: !isWritten, isGuess: isWritten };
}
