// Runs work under the timeout.
import { Script } from "node:vm";
import { SetupError } from "../errors.js";
import { Clock, clockOf, LONGEST_DELAY_MS } from "../processes/clock.js";
import { printable } from "../words.js";

export const DEFAULT_TIMEOUT_SECONDS = 600;
/** Starting the thread that watches the clock takes a tenth of the time of a short run, so only longer ones get it. */
const UNWATCHED_MS = 1000;

export function timeoutMsOf(timeout: string | undefined): number {
  const seconds = timeout === undefined ? DEFAULT_TIMEOUT_SECONDS : Number(timeout);
  if (!(seconds > 0))
    throw new SetupError(`the timeout must be a number of seconds above 0, not "${printable(timeout ?? "")}".`);
  return seconds * 1000;
}

/** Whether the run with this signal has used that share of its time, so that work which can be left out should stop. */
export function hasUsedTime(signal: AbortSignal | undefined, share: number): boolean {
  const clock = clockOf(signal);
  return clock !== undefined && clock.usedMs > clock.limitMs * share;
}

/** Throws if the time is up. Call it now and then from work that keeps timers from firing. */
export function checkClock(signal: AbortSignal | undefined): void {
  signal?.throwIfAborted();
  const clock = clockOf(signal);
  if (clock?.leftMs === 0) throw clock.error;
  if (clock && clock.usedMs > UNWATCHED_MS) clock.watch();
}

/** Runs the job with a signal that aborts at the timeout. The job then has a little longer to return what it has. */
export async function untilDeadline<Result>(
  timeout: string | undefined,
  job: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const clock = new Clock(timeoutMsOf(timeout));
  const timers = [setTimeout(() => clock.watch(), UNWATCHED_MS)];
  if (timeout !== undefined) clock.watch();
  // This is a last resort, for a job that was interrupted just as it began to wind up.
  const overdue = new Promise<never>((_, reject) =>
    clock.signal.addEventListener("abort", () => timers.push(setTimeout(reject, 5 * clock.graceMs, clock.error))),
  );
  try {
    return await Promise.race([job(clock.signal), overdue]);
  } finally {
    timers.forEach(clearTimeout);
    await clock.stop();
  }
}

/** Like `untilDeadline`, but always throws after a timeout, so that no partial result is used. */
export function withDeadline<Result>(
  timeout: string | undefined,
  job: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  return untilDeadline(timeout, (signal) => unlessTimedOut(signal, () => job(signal)));
}

/** Rejects at the timeout without waiting for the work, which never ends if it was interrupted. */
export function unlessTimedOut<Result>(signal: AbortSignal | undefined, work: () => Promise<Result>): Promise<Result> {
  const clock = clockOf(signal);
  return new Promise((resolve, reject) => {
    clock?.signal.addEventListener("abort", () => reject(clock.error));
    if (clock?.signal.aborted) reject(clock.error);
    else work().then(resolve, reject);
  });
}

/** Runs synchronous work, and returns `undefined` if it had to be cut off after this long. */
export function runFor<Result>(milliseconds: number, work: () => Result): Result | undefined {
  if (milliseconds >= LONGEST_DELAY_MS) return work();
  if (milliseconds < 1) return undefined;
  try {
    return new Script("work()").runInNewContext({ work }, { timeout: Math.floor(milliseconds) }) as Result;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return undefined;
    throw error;
  }
}

/** Runs synchronous work, and throws if it reaches the timeout. It needs no thread that watches the clock. */
export function beforeTimeout<Result extends object>(signal: AbortSignal | undefined, work: () => Result): Result {
  const clock = clockOf(signal);
  if (!clock) return work();
  const result = runFor(clock.leftMs, work);
  if (!result) throw clock.error;
  return result;
}
