// Decides which sets of values a chart is rendered with: its defaults, those of the configuration, those in `ci/` and
// the other values files beside it. If none of the first three renders, the values that it demands are made up.
import { posix } from "node:path";
import { SetupError } from "../../errors.js";
import { LIMITS } from "../../limits.js";
import { tracedValuesIn } from "../../manifest/traced-value.js";
import { isSamePath, isSameValue, isTruthy, valueAt } from "../../manifest/value.js";
import type { Tree } from "../../run/context.js";
import type { SourceFile } from "../../source/file.js";
import { isWithin } from "../../source/folders.js";
import type { NotChecked } from "../../units/not-checked.js";
import { type Chart, chartsOf } from "./chart.js";
import { failureOf, meetDemands, NO_VALUES, withMadeUp } from "./demands/demands.js";
import { failsWithAnyValues, isDeliberate } from "./failure.js";
import { configurationOf, type ReleaseRenderer, type RenderedSet, type ValueSet } from "./release-renderer.js";
import { needsItsParent } from "./subcharts.js";
import { defaultsOf, effectiveValues, type Setting } from "./values.js";
import { holdsValuesFor, placeholdersIn } from "./values-files.js";

const GIVE_VALUES = "Give the chart its values in a `ci/*-values.yaml` file, or under `charts` in `.ssa-lint.yaml`.";
const CI_VALUES = /^ci\/[^/]*-values\.ya?ml$/;

/** What a chart gives with the values as they are written, and what must be made up for its defaults to render. */
interface FirstRenders {
  readonly rendered: readonly RenderedSet[];
  readonly madeUp?: readonly Setting[];
}

/** The base's and the head's version of a chart find each other's renders here. */
function firstRendersIn(): Map<Chart, Promise<FirstRenders>> {
  return new Map();
}

/** Renders each set. The search for further values starts from the first that gives a unit. */
export async function renderVariants(renderer: ReleaseRenderer): Promise<RenderedSet[]> {
  const { chart, tree } = renderer;
  const started = tree.sandbox.once(firstRendersIn);
  const pending = renderAsWritten(renderer);
  started.set(chart, pending);
  const own = await pending;
  const { change, head } = tree.workspace;
  const twin = change && chartsOf(tree.isHead ? change.base : head)(chart.folder);
  const other = twin && (await started.get(twin));

  const [defaults, ...rest] = own.rendered as [RenderedSet, ...RenderedSet[]];
  const shared = twin && other ? sharedSettings(chart, own, twin, other, tree.isHead) : own.madeUp;
  const first = await renderMadeUp(renderer, defaults, [shared, own.madeUp]);
  const working = [first, ...rest].find(({ units }) => units.length > 0)?.set;
  const results = await Promise.all(
    rest.map(async (result) => {
      if (!result.set.isBeside || result.units.length > 0) return result;
      const before = other?.rendered.find(({ set }) => set.name === result.set.name);
      if (tree.isHead && before?.units.length && isBroken(result, defaults)) return result;
      const layered = working && working !== NO_VALUES ? await renderer.render(onTopOf(working, result.set)) : result;
      return layered.units.length > 0 ? layered : { ...result, notChecked: [] };
    }),
  );
  // A release that got by with the defaults can no longer be upgraded, and made-up values are no answer to that.
  const isNewDemand =
    tree.isHead && other?.rendered[0]?.units.length && !own.rendered.some(({ units }) => units.length);
  return [first, ...results].map((result) => ({
    ...result,
    notChecked: result.notChecked.flatMap((entry) =>
      entriesToReport(entry, result.set, isNewDemand ? undefined : working, renderer),
    ),
  }));
}

async function renderAsWritten(renderer: ReleaseRenderer): Promise<FirstRenders> {
  const { chart, tree } = renderer;
  const sets = valueSetsOf(chart, tree);
  const rendered = await Promise.all([...sets, ...setsBeside(chart, tree, sets)].map((set) => renderer.render(set)));
  const failure = rendered[0] && failureOf(rendered[0]);
  if (!failure || rendered.some(({ set, units }) => units.length > 0 && !set.isBeside)) return { rendered };
  if (needsItsParent(chart, failure, tree.revision)) return { rendered };
  return { rendered, madeUp: await meetDemands(renderer, failure) };
}

/**
 * A value that differs between the base and the head would look like a change of the chart. So each path that either
 * side makes up gets the head's value on both.
 */
function sharedSettings(chart: Chart, own: FirstRenders, twin: Chart, other: FirstRenders, isHead: boolean): Setting[] {
  const [atHead = [], atBase = []] = isHead ? [own.madeUp, other.madeUp] : [other.madeUp, own.madeUp];
  if (atHead.length + atBase.length === 0) return [];
  const [ownDefaults, twinDefaults] = [chart, twin].map((each) => effectiveValues(defaultsOf(each)));
  const onlyAtBase = atBase
    .filter(({ path }) => !atHead.some((setting) => isSamePath(setting.path, path)))
    .map(({ path, value }) => {
      const written = valueAt(isHead ? ownDefaults : twinDefaults, path) ?? null;
      return { path, value: isTruthy(written) ? written : value };
    });
  return [...onlyAtBase, ...atHead].filter(({ path, value }) => !isSameValue(valueAt(ownDefaults, path), value));
}

/** Renders with the first of these settings that works. The result keeps the notice of why the defaults fail. */
async function renderMadeUp(
  renderer: ReleaseRenderer,
  defaults: RenderedSet,
  choices: readonly (readonly Setting[] | undefined)[],
): Promise<RenderedSet> {
  const refusal = failureOf(defaults);
  let failed: RenderedSet | undefined;
  for (const settings of choices) {
    if (!settings?.length) continue;
    const result = await renderer.render(withMadeUp(NO_VALUES, settings));
    if (result.units.length > 0) return { ...result, notChecked: result.notChecked.concat(refusal ?? []) };
    failed = result;
  }
  if (!failed || !refusal || !isDeliberate(refusal.reason)) return defaults;
  // The chart renders with these values at the other revision. A remedy keeps a failure that they may cause from
  // being an error.
  if (failsWithAnyValues(failureOf(failed)?.reason ?? "")) return failed;
  return { ...defaults, notChecked: [{ ...refusal, remedy: GIVE_VALUES }] };
}

/** A file that fails may only lack what another layer gives, unless it does not parse or the defaults do without. */
function isBroken(result: RenderedSet, defaults: RenderedSet): boolean {
  const failure = failureOf(result);
  const isInFile = result.set.files.some((file) => file === failure?.origin.file);
  return failure !== undefined && (isInFile || (defaults.units.length > 0 && !isDeliberate(failure.reason)));
}

function onTopOf(lower: ValueSet, upper: ValueSet): ValueSet {
  const written = effectiveValues(upper.files.flatMap(tracedValuesIn));
  const madeUp = (lower.madeUp ?? []).filter(({ path }) => !isTruthy(valueAt(written, path)));
  const set = { ...upper, files: [...lower.files, ...upper.files] };
  return madeUp.length > 0 ? withMadeUp(set, madeUp) : set;
}

function valueSetsOf(chart: Chart, { config, revision, isHead }: Tree): ValueSet[] {
  const find = (path: string): SourceFile | [] => {
    const file = revision.files.get(posix.normalize(path));
    if (!file && isHead)
      throw new SetupError(`the values file "${path}", which the configuration names, does not exist.`);
    return file ?? [];
  };
  const configured = configurationOf(chart.folder, config)?.valueSets ?? [];
  return [
    NO_VALUES,
    ...configured.map(({ name, files, values }, index) => ({
      name: name ?? (files.join(", ") || `value set ${index + 1}`),
      files: files.flatMap(find),
      values,
    })),
    ...[...chart.files].flatMap(([name, file]) =>
      CI_VALUES.test(name) ? { name, files: [file], isFromCi: true } : [],
    ),
  ];
}

/** The values files that no other set has. Past the limit, only those that the change touches are taken. */
function setsBeside(chart: Chart, tree: Tree, others: readonly ValueSet[]): ValueSet[] {
  const taken = new Set(others.flatMap(({ files }) => files));
  return [...chart.files]
    .filter(([name, file]) => !taken.has(file) && tree.reads(file.path) && holdsValuesFor(chart, name, file))
    .toSorted(([a], [b]) => a.split("/").length - b.split("/").length)
    .filter(([, { path }], index) => index < LIMITS.valuesFiles || (tree.hasBase && tree.isTouched(path)))
    .map(([name, file]) => ({ name, files: [file], isBeside: true, placeholders: placeholdersIn(file) }));
}

/** Decides how to report what one set of values left unchecked. `working` is the first set that renders. */
function entriesToReport(
  entry: NotChecked,
  set: ValueSet,
  working: ValueSet | undefined,
  { chart, tree }: ReleaseRenderer,
): NotChecked[] {
  if (entry.type === "failed") {
    if (needsItsParent(chart, entry, tree.revision)) return [];
    return [
      working && set.name === "" && isDeliberate(entry.reason)
        ? { ...entry, type: "defaults" }
        : atStandIn(entry, chart),
    ];
  }
  // Report a missing dependency that only one values file enables only when that file changes.
  const isChanged = tree.hasBase && set.files.some(({ path }) => tree.isInScope(path));
  return working && (set.isFromCi ?? set.isBeside) && set !== working && !isChanged ? [] : [entry];
}

/** A failure inside a chart that only stood in for a remote one is no fault of that chart, so it goes on the dependency. */
function atStandIn(entry: NotChecked, { dependencies }: Chart): NotChecked {
  const { origin, reason } = entry;
  const dependency = dependencies.find(
    ({ localCopy }) => localCopy?.isCertain === false && isWithin(origin.file.path, localCopy.folder),
  );
  if (!dependency) return entry;
  const cause = `the dependency ${dependency.name} is missing, and its local copy fails: ${reason}`;
  return { ...entry, origin: dependency.declaration.trace(["name"]), reason: cause };
}
