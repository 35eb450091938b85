// Decides which goals go into which render, and learns from the renders that fail.
import { groupBy } from "../../../collections.js";
import type { ValueSetting } from "../../trial.js";
import type { Branch } from "../branches.js";
import type { Batcher } from "./batch.js";
import type { Diagnosis } from "./diagnosis.js";
import { overlap, pathsIn } from "./expression.js";
import type { Goal } from "./goals.js";
import { type Attempt, keyOfSetting, type Solver } from "./solver.js";

/** A goal that is not met yet. It is batched only with others of its `group`. */
interface Pending {
  readonly goal: Goal;
  ways: Goal["ways"];
  group: number;
}

export interface Batch extends Attempt {
  /** Each goal, with the settings that it added. */
  readonly members: ReadonlyMap<Pending, readonly ValueSetting[]>;
}

export class Schedule {
  private pending: Pending[];
  private groups = 0;
  private readonly filled = new Set<string>();

  constructor(
    goals: readonly Goal[],
    private readonly solver: Solver,
    private readonly batcher: Batcher,
  ) {
    this.pending = goals.map((goal) => ({ goal, ways: goal.ways, group: 0 }));
  }

  /** One batch for each group. The goals that do not fit in wait for the next round. */
  nextRound(reached: ReadonlySet<Branch>): Batch[] {
    this.pending = this.pending.filter(({ goal, ways }) => ways.length > 0 && !(goal.branch && reached.has(goal.branch)));
    const groups = [...groupBy(this.pending, ({ group }) => group).values()];
    return groups.map((group) => this.batchOf(group)).filter(({ members }) => members.size > 0);
  }

  private batchOf(group: readonly Pending[]): Batch {
    const add = this.batcher.open();
    const members = new Map<Pending, readonly ValueSetting[]>();
    let attempt = this.batcher.start;
    for (const each of group)
      while (each.ways[0] && !members.has(each)) {
        const next = add(each.ways[0]);
        const { length } = attempt.settings;
        if (next && next.settings.length > 0) members.set(each, next.settings.slice(length));
        else if (next || length === 0 || !this.batcher.open()(each.ways[0])) each.ways = each.ways.slice(1);
        else break;
        attempt = next ?? attempt;
      }
    return { ...attempt, members };
  }

  /** A goal whose branch did not run after all goes on to its next way. */
  succeeded({ members }: Batch): void {
    for (const each of members.keys()) each.ways = each.ways.slice(1);
  }

  /** Returns true if the failure is down to one goal, which needs all of the batch's settings. */
  failed({ members, settings }: Batch, { culprits, blanks, suspects }: Diagnosis): boolean {
    const unfilled = blanks.filter(({ path }) => !this.filled.has(path.join("\n")));
    for (const { path, conditions } of unfilled) {
      this.filled.add(path.join("\n"));
      this.batcher.avoid(conditions);
    }
    const refused = culprits.length === 0 && unfilled.length === 0 && suspects.length === 1 ? suspects.filter(({ source }) => source !== "switch") : culprits;
    for (const setting of refused) this.solver.refused.add(keyOfSetting(setting));
    if (refused.length > 0 || unfilled.length > 0) return false;

    const blamed = suspects.length > 0 ? suspects : settings;
    const blamedOf = (each: Pending): ValueSetting[] => members.get(each)?.filter((setting) => blamed.includes(setting)) ?? [];
    const setters = [...members.keys()].filter((each) => blamedOf(each).length > 0);
    const isAlone = [...members.values()].filter(({ length }) => length > 0).length === 1;
    if (isAlone) {
      for (const setting of setters.flatMap(blamedOf).slice(-1)) this.solver.refused.add(keyOfSetting(setting));
      return true;
    }
    for (const half of [setters.slice(0, setters.length >> 1), setters.slice(setters.length >> 1)]) {
      const paths = half.flatMap(blamedOf).map(({ path }) => path);
      // A goal that needs a suspect setting would set it again, so it moves with the goal that set it first.
      const needs = (each: Pending): boolean =>
        setters.length > 1 &&
        !setters.includes(each) &&
        (each.ways[0] ?? []).some((condition) => pathsIn(condition).some((read) => paths.some((path) => overlap(read, path))));
      this.groups++;
      for (const each of [...half, ...[...members.keys()].filter(needs)]) each.group = this.groups;
    }
    return false;
  }
}
