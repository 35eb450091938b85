// The search stage: has each chart rendered with values that reach its other lines, and keeps a unit for each fault
// that this shows, with the fewest values that show it.
import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { groupBy, lazy } from "../collections.js";
import type { BothRevisions, SelectedJobs } from "../deployers/render-jobs.js";
import { LIMITS } from "../limits.js";
import type { RenderJob, RenderResult } from "../render/job.js";
import type { RunContext } from "../run/context.js";
import { type PairedObjects, pairObjects } from "../scope/affected-objects.js";
import type { BaseVersions } from "../scope/base-versions.js";
import type { NotChecked } from "../units/not-checked.js";
import type { Unit } from "../units/unit.js";
import { count } from "../words.js";
import { problemsOfChange, problemsOfObject } from "./check.js";
import { droppedDataIn } from "./dropped-data.js";
import { duplicatesIn } from "./duplicates.js";
import { areDocumented } from "./faults-in-values.js";
import { type Judge, SmallestTrials } from "./smallest-trials.js";
import { type Fault, keyOfFault } from "./trial-faults.js";

const MIN_RENDERS = 4;

interface Searched {
  readonly units: readonly BothRevisions<Unit>[];
  readonly notChecked: readonly NotChecked[];
}

export async function withSearchedValues(
  jobs: BothRevisions<SelectedJobs>,
  rendered: BothRevisions<RenderResult>,
  run: RunContext,
): Promise<BothRevisions<RenderResult>> {
  const objects = lazy(() => pairObjects(rendered, run));
  const judge: Judge = (unit, baseVersionOf, base) => [
    ...faultsIn(unit, baseVersionOf, objects(), run),
    ...droppedDataIn(unit, base, run.rules).map((problem) => ({ ...problem, isOfChange: true })),
  ];
  const atBase = ({ id }: Unit): Unit | undefined => rendered.base?.units.find((unit) => unit.id === id);

  const charts = jobs.head.jobs.filter(({ search }) => search);
  const dependents = charts.filter((job) => job.unchangedAt?.());
  const changed = charts.filter((job) => !dependents.includes(job));
  const renders = Math.min(LIMITS.trials, Math.max(MIN_RENDERS, Math.floor(LIMITS.trialsOfRun / charts.length)));

  async function searchIn(job: RenderJob): Promise<Searched | undefined> {
    const search = await job.search?.(jobs.base?.all.tree, renders);
    if (!search) return undefined;
    const written = await job.render();
    const known = lazy(() => written.units.flatMap((unit) => judge(unit, objects().baseVersionOf, atBase(unit))));
    const smallest = new SmallestTrials(search, judge, run.sandbox.options.signal);
    const kept = await smallest.find(known);
    const units = [...groupBy(kept, ({ trial }) => trial)].map(async ([trial, group]) => {
      const faults = new Set(group.map(({ fault }) => keyOfFault(fault)));
      const isDocumented = areDocumented(trial.settings);
      const base = await trial.baseUnit({ faults, isDocumented });
      // Only the base's render can tell that the change introduces a fault.
      return { head: trial.unit({ faults, isDocumented: isDocumented && base !== undefined }), base };
    });
    return { units: await Promise.all(units), notChecked: [...search.notChecked, ...pastLimit(smallest.undecided)] };
  }

  // A search holds all of its renders in memory until it ends.
  const searchAll = async (some: readonly RenderJob[]): Promise<Searched[]> =>
    (await pLimit(availableParallelism() + 1).map(some, searchIn)).flatMap((result) => result ?? []);
  const results = await searchAll(changed);
  // A chart that does not use the changed lines has no search, and leaves its turn to the next.
  const most = results.length + LIMITS.searchedDependents;
  while (dependents.length > 0 && results.length < most)
    results.push(...(await searchAll(dependents.splice(0, most - results.length))));
  const found = results.flatMap(({ units }) => units);
  const { head, base } = rendered;
  return {
    head: {
      ...head,
      units: [...head.units, ...found.map((units) => units.head)],
      notChecked: [...head.notChecked, ...results.flatMap(({ notChecked }) => notChecked), ...notSearched(dependents)],
    },
    base: base && { ...base, units: [...base.units, ...found.flatMap((units) => units.base ?? [])] },
  };
}

function notSearched(dependents: readonly RenderJob[]): NotChecked[] {
  const origin = dependents[0]?.unchangedAt?.();
  const reason = `many charts depend on the changed files, and no further values were searched for ${count(dependents.length, "chart")}, starting with this one`;
  const remedy = "They were checked with the values that are written down. To search one, pass its folder as a path.";
  return origin ? [{ type: "unresolved", origin, reason, remedy }] : [];
}

function pastLimit(fault: Fault | undefined): NotChecked[] {
  const reason = `the chart shows more faults with searched values than ${LIMITS.shrinkTrials} renders can examine, or than there was time for`;
  const remedy =
    "Correct the faults that are reported, or give the values that you deploy in a `ci/*-values.yaml` file.";
  return fault ? [{ type: "unresolved", origin: fault.origin(), reason, remedy }] : [];
}

function faultsIn(
  unit: Unit,
  baseVersionOf: BaseVersions,
  { claimsOn, definitionOf, definitionCopiesOf }: PairedObjects,
  { rules, sandbox: { clusterVersion } }: RunContext,
): Fault[] {
  const context = {
    rules,
    claimsOn,
    definitionOf,
    definitionCopiesOf,
    clusterVersion,
    duplicatesOf: duplicatesIn([unit]),
  };
  return unit.objectsInScope().flatMap((manifest) => {
    const before = baseVersionOf(manifest);
    const ofChange = before ? problemsOfChange(manifest, before, context) : [];
    return [
      ...problemsOfObject(manifest, context).map((problem) => ({ ...problem, isOfChange: false })),
      ...ofChange.map((problem) => ({ ...problem, isOfChange: true })),
    ];
  });
}
