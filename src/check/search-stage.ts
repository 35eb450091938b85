// The search stage: has each chart rendered with values that reach its other lines, and keeps a unit for each fault
// that this shows, with the fewest values that show it.
import { groupBy, lazy, memoizeWeakly } from "../collections.js";
import type { BothRevisions, SelectedJobs } from "../deployers/render-jobs.js";
import { LIMITS } from "../limits.js";
import { valueAt } from "../manifest/value.js";
import type { RenderJob, RenderResult } from "../render/job.js";
import type { Search, Trial, ValueSetting } from "../render/trial.js";
import type { RunContext } from "../run/context.js";
import { type PairedObjects, pairObjects } from "../scope/affected-objects.js";
import { baseVersionsIn, type BaseVersions } from "../scope/base-versions.js";
import type { NotChecked } from "../units/not-checked.js";
import type { Manifest, Unit } from "../units/unit.js";
import { problemsOfChange, problemsOfObject } from "./check.js";
import { duplicatesIn } from "./duplicates.js";
import { shrink } from "./shrink.js";
import { areDocumented, type Fault, isInValues, isPlainlyInValues, isSameFault, keyOfFault } from "./trial-faults.js";

type Judge = (unit: Unit, baseVersionOf: BaseVersions) => Fault[];

export async function withSearchedValues(
  jobs: BothRevisions<SelectedJobs>,
  rendered: BothRevisions<RenderResult>,
  run: RunContext,
): Promise<BothRevisions<RenderResult>> {
  const objects = lazy(() => pairObjects(rendered, run));
  const judge: Judge = (unit, baseVersionOf) => faultsIn(unit, baseVersionOf, objects(), run);

  const failures = new Map<RenderJob, readonly NotChecked[]>();

  async function unitsOf(job: RenderJob): Promise<BothRevisions<Unit>[]> {
    const search = await job.search?.(jobs.base?.all.tree);
    if (!search) return [];
    failures.set(job, search.notChecked);
    const { units } = await job.render();
    const known = lazy(() => units.flatMap((unit) => judge(unit, objects().baseVersionOf)));
    const kept = await smallestTrialsOf(search, judge, known);
    return [...groupBy(kept, ({ trial }) => trial)].map(([trial, group]) =>
      trial.units({
        faults: new Set(group.map(({ fault }) => keyOfFault(fault))),
        // Only the base's render can tell that the change introduces a fault.
        isDocumented: areDocumented(trial.settings) && trial.units().base !== undefined,
      }),
    );
  }

  const found = (await Promise.all(jobs.head.jobs.map(unitsOf))).flat();
  const { head, base } = rendered;
  return {
    head: {
      ...head,
      units: [...head.units, ...found.map((units) => units.head)],
      notChecked: [...head.notChecked, ...jobs.head.jobs.flatMap((job) => failures.get(job) ?? [])],
    },
    base: base && { ...base, units: [...base.units, ...found.flatMap((units) => units.base ?? [])] },
  };
}

function faultsIn(
  unit: Unit,
  baseVersionOf: BaseVersions,
  { claimsOn, definitionOf }: PairedObjects,
  { rules, sandbox: { clusterVersion } }: RunContext,
): Fault[] {
  const context = { rules, claimsOn, definitionOf, clusterVersion, duplicatesOf: duplicatesIn([unit]) };
  return unit.objectsInScope().flatMap((manifest) => {
    const before = baseVersionOf(manifest);
    return [
      ...problemsOfObject(manifest, context).map((problem) => ({ ...problem, isOfChange: false })),
      ...(before ? problemsOfChange(manifest, before, context) : []).map((problem) => ({
        ...problem,
        isOfChange: true,
      })),
    ];
  });
}

/** `known` gives the faults that the chart has without any searched values. */
async function smallestTrialsOf(
  search: Search,
  judge: Judge,
  known: () => readonly Fault[],
): Promise<{ trial: Trial; fault: Fault }[]> {
  const outcomeOf = memoizeWeakly((trial: Trial) => {
    const { head, base } = trial.units();
    return { head, faults: judge(head, baseVersionsIn(base ? [base] : [], [head])) };
  });
  const shownBy = (trial: Trial | undefined, wanted: Fault): Fault | undefined =>
    trial && outcomeOf(trial).faults.find((fault) => isSameFault(wanted, fault));
  const smallest = new Set<Trial>();
  let renders = 0;
  const retry = async (settings: readonly ValueSetting[]): Promise<Trial | undefined> =>
    settings.length > 0 && ++renders <= LIMITS.shrinkTrials ? search.retry(settings) : undefined;

  async function smallestFor(wanted: Fault, whole: Trial): Promise<Trial> {
    const shows = async (settings: readonly ValueSetting[]): Promise<boolean> =>
      shownBy(await retry(settings), wanted) !== undefined;
    // One switch often shows several faults, and most faults need only values that their own template reads.
    const earlier = [...smallest].find((trial) => shownBy(trial, wanted));
    const own = whole.settings.filter((setting) => search.isReadBy(wanted.manifest?.file ?? "", setting));
    const start =
      earlier?.settings ?? (own.length < whole.settings.length && (await shows(own)) ? own : whole.settings);
    // The algorithm prefers the earlier items.
    const ranked = start.toSorted((a, b) => Number(areDocumented([b])) - Number(areDocumented([a])));
    const trial = await retry(await shrink(ranked, shows));
    return trial && shownBy(trial, wanted) ? trial : whole;
  }

  /** Whether a value that only adds the field is combined with one that brings the controller. The chart offers either. */
  async function optsIntoConflict(
    { manifest, path = [], related, outcome, isOfChange }: Fault,
    { settings }: Trial,
  ): Promise<boolean> {
    if (!manifest || isOfChange || !related || outcome === "rejected" || settings.length < 2) return false;
    const lacksField = (other: Manifest): boolean => valueAt(other.body, path) === undefined;
    for (const setting of settings) {
      const trial = await retry(settings.filter((other) => other !== setting));
      const unit = trial && outcomeOf(trial).head;
      const hasAsMany = unit?.objectsInScope().length === manifest.unit.objectsInScope().length;
      if (hasAsMany && unit.named(manifest.kind, manifest.name).some(lacksField)) return true;
    }
    return false;
  }

  const kept: { trial: Trial; fault: Fault }[] = [];
  const dropped: Fault[] = [];
  for (const whole of search.trials)
    for (const wanted of outcomeOf(whole).faults) {
      if (isPlainlyInValues(wanted, whole.settings)) continue;
      if ([...known(), ...dropped, ...kept.map(({ fault }) => fault)].some((fault) => isSameFault(wanted, fault)))
        continue;
      const trial = await smallestFor(wanted, whole);
      const fault = shownBy(trial, wanted) ?? wanted;
      smallest.add(trial);
      const isOwn = !isInValues(fault, trial) && !(await optsIntoConflict(fault, trial));
      if (isOwn) kept.push({ trial, fault });
      else dropped.push(fault);
    }
  return kept;
}
