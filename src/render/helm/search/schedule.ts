// Decides which goals go into which render, and learns from the renders that fail.
import { groupBy } from "../../../collections.js";
import type { ValueSetting } from "../../trial.js";
import type { Branch } from "../branches.js";
import type { Batcher } from "./batch.js";
import type { Diagnosis } from "./diagnosis.js";
import { call, literal, overlap, pathsIn, valueNamed } from "./expression.js";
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

/** More renders at once would mostly repeat a failure that the first one teaches to avoid. */
const BATCHES_PER_ROUND = 2;

export class Schedule {
  private pending: Pending[];
  private groups = 0;
  private readonly filled = new Set<string>();
  private readonly avoided = new Set<Diagnosis["guards"]>();

  constructor(
    goals: readonly Goal[],
    private readonly solver: Solver,
    private readonly batcher: Batcher,
  ) {
    this.pending = goals.map((goal) => ({ goal, ways: goal.ways, group: 0 }));
  }

  /** The groups with urgent goals go first, and then the largest. Goals that do not fit in wait for a later round. */
  nextRound(reached: ReadonlySet<Branch>): Batch[] {
    this.pending = this.pending.filter(
      ({ goal, ways }) => ways.length > 0 && !(goal.branch && reached.has(goal.branch)),
    );
    const urgency = (group: readonly Pending[]): number => Number(group.some(({ goal }) => goal.isUrgent));
    const groups = [...groupBy(this.pending, ({ group }) => group).values()];
    const batches: Batch[] = [];
    for (const group of groups.sort((a, b) => urgency(b) - urgency(a) || b.length - a.length)) {
      const batch = this.batchOf(group);
      if (batch.members.size > 0 && batches.push(batch) === BATCHES_PER_ROUND) break;
    }
    return batches;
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

  /** The fewest settings that get to the line or the value which the error names. Ask before calling `failed`. */
  likelyCauseOf({ members }: Batch, { culprits, guards }: Diagnosis): readonly ValueSetting[] | undefined {
    const [setter] = [...members].find(([, added]) => added.some((setting) => culprits.includes(setting))) ?? [];
    const conditions = setter?.ways[0] ?? guards;
    return conditions && this.batcher.open()(conditions)?.settings;
  }

  /** Returns the batch's settings if one goal alone needs them, so that the failure is down to them. */
  failed(batch: Batch, diagnosis: Diagnosis): readonly ValueSetting[] | undefined {
    const { members, settings } = batch;
    const { suspects, guards } = diagnosis;
    if (this.learnsFrom(diagnosis)) return undefined;
    if (guards && !this.avoided.has(guards) && this.batcher.avoid(guards)) {
      this.avoided.add(guards);
      return undefined;
    }
    if ([...members.values()].filter(({ length }) => length > 0).length > 1) {
      this.split(batch, suspects.length > 0 ? suspects : settings);
      return undefined;
    }
    const last = suspects.at(-1) ?? settings.at(-1);
    if (settings.length > 1 && settings.every(({ value }) => typeof value !== "object")) {
      this.batcher.avoid(settings.map(({ path, value }) => call("eq", valueNamed(path), literal(value))));
      // Each of these settings may be fine without the others.
      if (last?.source === "switch") return settings;
    }
    if (last) this.solver.refused.add(keyOfSetting(last));
    return settings;
  }

  /** Whether the error shows a value to fill in or one to leave out, so that the same goals can be tried again. */
  private learnsFrom({ culprits, blanks, suspects }: Diagnosis): boolean {
    const unfilled = blanks.filter(({ path }) => !this.filled.has(path.join("\n")));
    for (const { path, conditions } of unfilled) {
      this.filled.add(path.join("\n"));
      this.batcher.avoid(conditions);
    }
    const isOnlySuspect = culprits.length === 0 && unfilled.length === 0 && suspects.length === 1;
    const refused = isOnlySuspect ? suspects.filter(({ source }) => source !== "switch") : culprits;
    for (const setting of refused) this.solver.refused.add(keyOfSetting(setting));
    return refused.length > 0 || unfilled.length > 0;
  }

  /** Moves the goals that set a suspect into two new groups. */
  private split({ members }: Batch, suspects: readonly ValueSetting[]): void {
    const suspectsOf = (each: Pending): ValueSetting[] =>
      members.get(each)?.filter((setting) => suspects.includes(setting)) ?? [];
    const setters = [...members.keys()].filter((each) => suspectsOf(each).length > 0);
    for (const half of [setters.slice(0, setters.length >> 1), setters.slice(setters.length >> 1)]) {
      const paths = half.flatMap(suspectsOf).map(({ path }) => path);
      // A goal that needs a suspect setting would set it again, so it moves with the goal that set it first.
      const needs = (each: Pending): boolean =>
        setters.length > 1 &&
        !setters.includes(each) &&
        (each.ways[0] ?? []).some((condition) =>
          pathsIn(condition).some((read) => paths.some((path) => overlap(read, path))),
        );
      this.groups++;
      for (const each of [...half, ...[...members.keys()].filter(needs)]) each.group = this.groups;
    }
  }
}
