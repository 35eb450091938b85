// Finds, for each fault that a search shows, the fewest values that show it, and whether it is the chart's own.
import { memoizeWeakly } from "../collections.js";
import { LIMITS } from "../limits.js";
import type { Origin } from "../manifest/origin.js";
import { valueAt } from "../manifest/value.js";
import type { Search, Trial, ValueSetting } from "../render/trial.js";
import { hasUsedTime } from "../run/deadline.js";
import { type BaseVersions, baseVersionsIn } from "../scope/base-versions.js";
import type { Manifest, Unit } from "../units/unit.js";
import { areDocumented, dependsOnContent, isInSuppliedMap, isInValues, isPlainlyInValues } from "./faults-in-values.js";
import { shrink } from "./shrink.js";
import { type Fault, isSameFault } from "./trial-faults.js";

export type Judge = (unit: Unit, baseVersionOf: BaseVersions, base?: Unit) => Fault[];

export interface ShownFault {
  readonly trial: Trial;
  readonly fault: Fault;
}

/** The first trials have the changed lines and nearly all of the switches. */
const MAX_WITH_ONLY_SWITCHES = 3;

export class SmallestTrials {
  /** The first fault that the limit of renders left unexamined. */
  undecided: Fault | undefined;
  private readonly smallest = new Set<Trial>();
  private readonly retried = new Set<Trial>();
  private failures = 0;

  constructor(
    private readonly search: Search,
    private readonly judge: Judge,
    private readonly signal: AbortSignal | undefined,
  ) {}

  /** `known` gives the faults that the chart has without any searched values. */
  async find(known: () => readonly Fault[]): Promise<ShownFault[]> {
    const kept: ShownFault[] = [];
    const seen: Fault[] = [];
    const candidates = (await Promise.all((await this.trialsToJudge()).map((trial) => this.faultsIn(trial)))).flat();
    // The renders are limited, so the faults that the change introduces go first.
    for (const { trial, fault } of candidates.sort((a, b) => Number(a.isOld) - Number(b.isOld))) {
      if ([...known(), ...seen].some((other) => isSameFault(fault, other))) continue;
      const shown = await this.smallestFor(fault, trial);
      seen.push(fault, shown?.fault ?? fault);
      if (shown && (await this.isChartsOwn(shown))) kept.push(shown);
      else if (this.isAtLimit) this.undecided ??= fault;
    }
    return kept;
  }

  private async faultsIn(trial: Trial): Promise<(ShownFault & { isOld: boolean })[]> {
    const ofChange = this.search.compared.has(trial) ? await this.faultsOfChange(trial) : [];
    const faults = [...this.faultsOfObjects(trial), ...ofChange].filter(
      (fault) => !isPlainlyInValues(fault, trial.settings),
    );
    const base = faults.length > 0 ? await trial.baseUnit() : undefined;
    const old = base ? this.judge(base, () => undefined) : [];
    return faults.map((fault) => ({ trial, fault, isOld: old.some((other) => isSameFault(fault, other)) }));
  }

  private get isAtLimit(): boolean {
    return this.retried.size + this.failures >= LIMITS.shrinkTrials || hasUsedTime(this.signal, 3 / 4);
  }

  /** A made-up value that the server would refuse can hide the chart's own faults, so switches are also tried alone. */
  private async trialsToJudge(): Promise<Trial[]> {
    const { trials } = this.search;
    const spoiled = trials.filter((trial) =>
      this.faultsOfObjects(trial).some((fault) => isPlainlyInValues(fault, trial.settings)),
    );
    const withOnlySwitches = spoiled
      .slice(0, MAX_WITH_ONLY_SWITCHES)
      .map(({ settings }) => this.retry(settings.filter(({ source }) => source === "switch")));
    return [...(await Promise.all(withOnlySwitches)).flatMap((trial) => trial ?? []), ...trials];
  }

  private readonly unitOf = memoizeWeakly((trial: Trial) => trial.unit());

  private readonly faultsOfObjects = memoizeWeakly((trial: Trial) => this.judge(this.unitOf(trial), () => undefined));

  private readonly faultsOfChange = memoizeWeakly(async (trial: Trial) => {
    const [head, base] = [this.unitOf(trial), await trial.baseUnit()];
    return base ? this.judge(head, baseVersionsIn([base], [head]), base).filter(({ isOfChange }) => isOfChange) : [];
  });

  private async retry(settings: readonly ValueSetting[]): Promise<Trial | undefined> {
    if (settings.length === 0 || this.isAtLimit) return undefined;
    const trial = await this.search.retry(settings);
    if (trial) this.retried.add(trial);
    else this.failures++;
    return trial;
  }

  private async shownBy(trial: Trial | undefined, wanted: Fault): Promise<ShownFault | undefined> {
    if (!trial) return undefined;
    const faults = wanted.isOfChange ? await this.faultsOfChange(trial) : this.faultsOfObjects(trial);
    const fault = faults.find((each) => isSameFault(wanted, each) && !isPlainlyInValues(each, trial.settings));
    return fault && { trial, fault };
  }

  /** Undefined past the limit of renders, because a fault that needs all of a large trial cannot be told from noise. */
  private async smallestFor(wanted: Fault, whole: Trial): Promise<ShownFault | undefined> {
    const shownWith = async (settings: readonly ValueSetting[]): Promise<ShownFault | undefined> =>
      this.shownBy(await this.retry(settings), wanted);
    // One switch often shows several faults, and most faults need only what their own lines or template read.
    let start: ShownFault | undefined;
    for (const earlier of this.smallest) start ??= await this.shownBy(earlier, wanted);
    const origins = (): Origin[] => [wanted, ...(wanted.related ?? [])].map(({ origin }) => origin());
    start ??= await shownWith(this.search.readAt(origins(), whole.settings));
    const own = this.search.readBy(wanted.manifest?.file ?? "", whole.settings);
    for (const part of [own.filter(({ source }) => source === "switch"), own]) start ??= await shownWith(part);
    // The algorithm prefers the earlier items.
    const ranked = (start?.trial ?? whole).settings.toSorted(
      (a, b) => Number(areDocumented([b])) - Number(areDocumented([a])),
    );
    const shown = await shownWith(await shrink(ranked, async (part) => (await shownWith(part)) !== undefined));
    if (shown) this.smallest.add(shown.trial);
    return shown;
  }

  private async isChartsOwn(shown: ShownFault): Promise<boolean> {
    if (isInValues(shown.fault, shown.trial)) return false;
    return dependsOnContent(shown.fault) ? this.outlastsFilling(shown) : !(await this.optsIntoConflict(shown));
  }

  /** Whoever turns a feature on is expected to fill in its empty values, such as the hosts of an Ingress. */
  private async outlastsFilling({ fault, trial }: ShownFault): Promise<boolean> {
    const filled = this.search.withBlanksFilled(trial.settings, fault.manifest?.file ?? "", fault.origin());
    const again = await this.retry(filled);
    const valueOf = ({ manifest, path = [] }: Fault): unknown => {
      const value = valueAt(manifest?.body, path);
      return typeof value === "object" && value !== null ? typeof value : value;
    };
    return (again ? this.faultsOfObjects(again) : []).some(
      (other) => isSameFault(fault, other) && valueOf(other) === valueOf(fault) && !isInSuppliedMap(other, filled),
    );
  }

  /** Whether a value that only adds the field is combined with one that brings the controller. The chart offers either. */
  private async optsIntoConflict({ fault, trial: { settings } }: ShownFault): Promise<boolean> {
    const { manifest, path = [], related, outcome, isOfChange } = fault;
    if (!manifest || isOfChange || !related || outcome === "rejected" || settings.length < 2) return false;
    const lacksField = (other: Manifest): boolean => valueAt(other.body, path) === undefined;
    for (const setting of settings) {
      const trial = await this.retry(settings.filter((other) => other !== setting));
      const unit = trial && this.unitOf(trial);
      const hasAsMany = unit?.objectsInScope().length === manifest.unit.objectsInScope().length;
      if (hasAsMany && unit.named(manifest.kind, manifest.name).some(lacksField)) return true;
    }
    return false;
  }
}
