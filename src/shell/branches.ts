// The branches of an `if` or a `case` can leave different values in a variable. A script is then read several times,
// and each reading goes on from another of those branches.

const MAX_READINGS = 12;

export interface Branch<State> {
  readonly start: State;
  /** Gives the state at the branch's end, or nothing if the script exits in it. */
  readonly read: (start: State) => State | undefined;
}

interface Choice {
  readonly node: object;
  readonly count: number;
  /** A choice inside the chosen branch has turns left, so the next reading must take the same branch. */
  readonly waits: boolean;
}

export class Readings {
  /** For each branching node, how many readings have gone on from it. */
  private readonly turns = new Map<object, number>();
  private choices: Choice[] = [];

  /** Calls `read` until each branch has had its turn. */
  repeat(read: () => void): void {
    for (let reading = 0; reading < MAX_READINGS; reading++) {
      this.choices = [];
      read();
      if (!this.choices.some((choice) => this.hasTurnsLeft(choice))) return;
      for (const node of new Set(this.choices.flatMap((choice) => (choice.waits ? [] : choice.node))))
        this.turns.set(node, this.turnOf(node) + 1);
    }
  }

  /** Reads every branch, and returns the state that this reading goes on from. Nothing if the script exits in each. */
  choose<State>(node: object, start: State, branches: readonly Branch<State>[]): State | undefined {
    const before = this.choices;
    const outcomes = branches.map((branch) => {
      this.choices = [];
      const end = branch.read(branch.start);
      return { end, isUnchanged: end === branch.start, choices: this.choices };
    });
    const live = outcomes.filter(({ end }) => end !== undefined);
    // Most branches change no variable, and then it does not matter which one ran.
    const matters = live.some(({ isUnchanged }) => !isUnchanged);
    const chosen = live[this.turnOf(node) % live.length];
    // A choice inside a branch that was not chosen has not had its turn.
    for (const outcome of outcomes)
      if (outcome === chosen || !matters || outcome.end === undefined) before.push(...outcome.choices);
    const waits = chosen?.choices.some((choice) => this.hasTurnsLeft(choice)) ?? false;
    if (matters) before.push({ node, count: live.length, waits });
    this.choices = before;
    return matters || live.length < 2 ? chosen?.end : start;
  }

  private hasTurnsLeft({ node, count, waits }: Choice): boolean {
    return waits || this.turnOf(node) + 1 < count;
  }

  private turnOf(node: object): number {
    return this.turns.get(node) ?? 0;
  }
}
