// The time and the memory that the report on a stopped run may still use.
import { RunStopped } from "../errors.js";
import { withHeapShare } from "../memory.js";
import type { Clock } from "../processes/clock.js";
import { runFor } from "../run/deadline.js";

/** The shares of the time and of the heap that may be used up when each step ends. Later steps always have some left. */
const STEPS = {
  parse: { time: 0.2, heap: 0.63 },
  check: { time: 0.55, heap: 0.7 },
  trace: { time: 0.7, heap: 0.73 },
  collect: { time: 0.85, heap: 0.78 },
  report: { time: 1, heap: 0.83 },
};

export class Allowance {
  private readonly start = performance.now();
  private readonly totalMs: number;
  private readonly parseMs: number;

  constructor(clock: Clock | undefined) {
    this.totalMs = clock ? clock.leftMs + clock.graceMs : Infinity;
    // Parsing more files is new work, of which a short timeout should see little.
    this.parseMs = clock ? clock.leftMs + clock.limitMs / 4 : Infinity;
  }

  /** Returns `undefined` if the work, which must be synchronous, had to be cut off. */
  attempt<Result>(step: keyof typeof STEPS, work: () => Result): Result | undefined {
    const { time, heap } = STEPS[step];
    const endMs = Math.min(this.totalMs * time, step === "parse" ? this.parseMs : Infinity);
    try {
      return withHeapShare(heap, () => runFor(endMs - (performance.now() - this.start), work));
    } catch (error) {
      if (error instanceof RunStopped) return undefined;
      throw error;
    }
  }

  /** Works on the items in order, and returns those that it got through. */
  attemptEach<Item>(step: keyof typeof STEPS, items: readonly Item[], work: (item: Item) => unknown): Item[] {
    let done = 0;
    this.attempt(step, () => {
      for (const item of items) {
        work(item);
        done++;
      }
    });
    return items.slice(0, done);
  }
}
