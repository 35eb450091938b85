import { SetupError } from "../errors.js";
import { printable } from "../words.js";

export const DEFAULT_TIMEOUT_SECONDS = 600;
/** `setTimeout` fires immediately if it is given a longer delay. */
const LONGEST_DELAY_MS = 2 ** 31 - 1;

export class TimeoutError extends SetupError {}

const timesOfRuns = new WeakMap<AbortSignal, { start: number; limit: number }>();

/** Whether the run with this signal has used that share of its time, so that work which can be left out should stop. */
export function hasUsedTime(signal: AbortSignal | undefined, share: number): boolean {
  const times = signal && timesOfRuns.get(signal);
  return times !== undefined && performance.now() - times.start > times.limit * share;
}

/**
 * Runs the job with a signal that aborts at the timeout. After a timeout it always throws, so no partial result is
 * used.
 */
export async function withDeadline<T>(
  timeout: string | undefined,
  job: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const seconds = timeout === undefined ? DEFAULT_TIMEOUT_SECONDS : Number(timeout);
  if (!(seconds > 0)) {
    throw new SetupError(`the timeout must be a number of seconds above 0, not "${printable(timeout ?? "")}".`);
  }
  const controller = new AbortController();
  timesOfRuns.set(controller.signal, { start: performance.now(), limit: seconds * 1000 });
  const expire = (): void =>
    controller.abort(
      new TimeoutError(`the run did not finish in ${seconds} s. Raise the timeout, or check fewer paths.`),
    );
  const timer = setTimeout(expire, Math.min(seconds * 1000, LONGEST_DELAY_MS));
  return job(controller.signal).finally(() => {
    clearTimeout(timer);
    controller.signal.throwIfAborted();
  });
}
