// The input sets of a ResourceSet: `Combine` in flux-operator's internal/inputs, and `getInputs` in its controller.
import { compareText } from "../../../collections.js";
import { missesLabels } from "../../../kubernetes/selectors.js";
import { itemsOf, type TracedValue } from "../../../manifest/traced-value.js";
import { listAt, type Mapping, mappingAt, textAt, valueAt } from "../../../manifest/value.js";
import { unknownValue, withUnknownKeys } from "../../../render/go-template/unknown.js";
import { FolderIndex } from "../../../source/folders.js";
import { hasKnownNamespace } from "../../../units/destination.js";
import { type Manifest, titleOf } from "../../../units/unit.js";
import { code } from "../../../words.js";
import { objectsOf, type RepositoryIndex } from "../../repository-index.js";
import { specOf } from "../release-chart.js";

const INPUT_PROVIDER = "ResourceSetInputProvider.fluxcd.controlplane.io";

/** The operator refuses more permutations than this. */
const MAX_PERMUTATIONS = 10_000;

export interface InputSet {
  readonly values: Mapping;
  /** It stands for any number of inputs that only the cluster has. */
  readonly isStandIn: boolean;
}

export interface Inputs {
  readonly sets: readonly InputSet[];
  /** The providers that were read. */
  readonly providers: readonly Manifest[];
  readonly gaps: readonly { readonly reason: string; readonly at: TracedValue }[];
}

interface Provided {
  readonly name: string;
  readonly sets: readonly InputSet[];
}

export function inputsOf(set: Manifest, repository: RepositoryIndex): Inputs {
  const references = itemsOf(specOf(set), "inputsFrom").map((at) => ({ at, found: providersOf(at, set, repository) }));
  const providers = [...new Set(references.flatMap(({ found }) => found))].sort((a, b) => compareText(a.name, b.name));
  const missing = references.filter(({ found }) => found.length === 0).map(({ at }) => textAt(at.value, "name"));
  const inline = listAt(set.body, "spec", "inputs").map((input, index) => ({
    values: { id: unknownValue(`inputs.id${index}`), ...mappingAt(input), provider: referenceTo(set) },
    isStandIn: false,
  }));
  const provided: Provided[] = [
    { name: set.name, sets: inline },
    ...providers.map((provider) => ({ name: provider.name, sets: [inputSetOf(provider)] })),
    ...missing.map((name = "") => ({ name, sets: [{ values: withUnknownKeys({}, "inputs"), isStandIn: true }] })),
  ];
  const gaps = references.flatMap(({ at, found }) => {
    const [name, dynamic] = [textAt(at.value, "name"), found.find((provider) => !isStatic(provider))];
    if (dynamic) return { at, reason: `only the cluster has the inputs of ${titleOf(dynamic)}` };
    if (found.length > 0) return [];
    return { at, reason: `${name ? `the provider ${code(name)}` : "a provider that fits"} is not in this repository` };
  });
  if (textAt(set.body, "spec", "inputStrategy", "name") !== "Permute")
    return { sets: provided.flatMap(({ sets }) => sets), providers, gaps };
  // The set itself counts as a provider, so with this option it needs inputs of its own.
  const keepsEmpty = valueAt(set.body, ["spec", "inputStrategy", "includeEmptyProviders"]) === true;
  const factors = provided.filter(({ sets }) => keepsEmpty || sets.length > 0);
  return { sets: permutationsOf(factors).slice(0, MAX_PERMUTATIONS), providers, gaps };
}

/** A provider must be in the set's own namespace, but an overlay often sets that later. */
function providersOf({ value }: TracedValue, set: Manifest, repository: RepositoryIndex): Manifest[] {
  const [name, selector] = [textAt(value, "name"), valueAt(value, ["selector"])];
  const fits = (provider: Manifest): boolean =>
    (provider.namespace === set.namespace || ![provider, set].every(hasKnownNamespace)) &&
    (name ? provider.name === name : !missesLabels(selector ?? null, mappingAt(provider.body, "metadata", "labels")));
  const own = set.unit.type === "plain" ? [] : objectsOf(set.unit, INPUT_PROVIDER).filter(fits);
  if (own.length > 0) return own;
  // Other clusters have providers too, so only the nearest folder's count.
  const written = repository.written(INPUT_PROVIDER).filter(fits);
  return [...new FolderIndex(written, ({ file }) => file).nearest(set.file)].filter(
    (provider, index, all) => all.findIndex((other) => other.name === provider.name) === index,
  );
}

function isStatic({ body }: Manifest): boolean {
  return textAt(body, "spec", "type") === "Static";
}

function referenceTo({ apiVersion, kind, name, namespace }: Manifest): Mapping {
  return { apiVersion, kind, name, namespace };
}

/** A static provider exports its default values once, with an `id` that comes from its UID. */
function inputSetOf(provider: Manifest): InputSet {
  const defaults = mappingAt(provider.body, "spec", "defaultValues");
  const values = { ...defaults, id: unknownValue(`${provider.name}.id`), provider: referenceTo(provider) };
  return isStatic(provider)
    ? { values, isStandIn: false }
    : { values: withUnknownKeys(values, "inputs"), isStandIn: true };
}

function permutationsOf(factors: readonly Provided[]): InputSet[] {
  const combine = (earlier: readonly InputSet[], { name, sets }: Provided): InputSet[] =>
    earlier.slice(0, Math.ceil(MAX_PERMUTATIONS / sets.length)).flatMap(({ values, isStandIn }) =>
      sets.map((set) => ({
        // The name of a provider that a selector finds only in the cluster is not known either.
        values: name ? { ...values, [keyOf(name)]: set.values } : withUnknownKeys(values, "inputs"),
        isStandIn: isStandIn || set.isStandIn,
      })),
    );
  const all = factors.length > 0 ? factors.reduce(combine, [{ values: {}, isStandIn: false }]) : [];
  return all.map((set, index) => ({ ...set, values: { ...set.values, id: unknownValue(`inputs.id${index}`) } }));
}

function keyOf(name: string): string {
  return (name.toLowerCase().match(/[a-z\d]+/g) ?? []).join("_");
}
