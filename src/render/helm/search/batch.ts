// Puts the values for as many goals as possible into one render.
import { groupBy, memoizeWeakly } from "../../../collections.js";
import type { ValueSetting } from "../../trial.js";
import { call, type Expression, not, overlap, pathsIn } from "./expression.js";
import type { Outline } from "./outline.js";
import type { Attempt, Solver } from "./solver.js";

/** One value can bring several `required` ones with it. */
const MAX_REPAIRS = 12;

/** Conditions, found by the values that they read. */
class ConditionIndex {
  private readonly byKey = new Map<unknown, Set<Expression>>();

  add(condition: Expression): void {
    for (const key of topKeysOf(condition)) this.byKey.set(key, (this.byKey.get(key) ?? new Set()).add(condition));
  }

  reading(settings: readonly ValueSetting[]): Expression[] {
    return settings.flatMap(({ path }) =>
      [...(this.byKey.get(path[0]) ?? [])].filter((condition) =>
        pathsIn(condition).some((read) => overlap(path, read)),
      ),
    );
  }
}

const topKeysOf = memoizeWeakly((condition: Expression) => [...groupBy(pathsIn(condition), ([key]) => key).keys()]);

/** Makes batches for one chart and the values that it renders with. */
export class Batcher {
  private readonly refusals = new ConditionIndex();

  constructor(
    private readonly solver: Solver,
    readonly start: Attempt,
    readonly outline: Outline,
  ) {
    for (const conditions of outline.refusals) this.avoid(conditions);
  }

  /**
   * Keeps later batches from making all of these conditions true, because the chart does not render then. Returns false
   * if they seem to be true with no settings. The chart renders so, and the prediction must be wrong.
   */
  avoid(conditions: readonly Expression[]): boolean {
    const refusal = call("and", ...conditions.toReversed());
    if (this.start.prediction.truthOf(refusal) === true) return false;
    this.refusals.add(refusal);
    return true;
  }

  /** Returns a function that adds a goal's conditions to a new batch. It gives undefined if they do not fit in. */
  open(start = this.start): (conditions: readonly Expression[]) => Attempt | undefined {
    const kept = new ConditionIndex();
    let batch = start;
    return (conditions) => {
      const { length } = batch.settings;
      const fits = ({ settings, prediction }: Attempt): boolean =>
        [...conditions, ...kept.reading(settings.slice(length))].every((each) => prediction.truthOf(each) !== false);
      const next = this.solver.first(conditions, batch, (attempt) => this.repaired(attempt, length, fits));
      if (!next) return undefined;
      for (const condition of conditions) kept.add(condition);
      return (batch = next);
    };
  }

  /** Adds values until no `fail` or `required` is predicted to stop the render. The first `length` settings stop none. */
  repaired(attempt: Attempt, length: number, fits: (attempt: Attempt) => boolean): Attempt | undefined {
    let current = fits(attempt) ? attempt : undefined;
    for (let round = 0; current && round < MAX_REPAIRS; round++) {
      const { settings, prediction } = current;
      const refusal = this.refusals.reading(settings.slice(length)).find((each) => prediction.truthOf(each) === true);
      if (!refusal) return current;
      current = this.solver.first([not(refusal)], current, (next) => (fits(next) ? next : undefined));
    }
    return undefined;
  }
}
