// The time that a run has, and the signal that aborts when it is up.
import { Worker } from "node:worker_threads";
import { RunStopped } from "../errors.js";

export class TimeoutError extends RunStopped {}

export function timeoutAfter(limitMs: number): TimeoutError {
  return new TimeoutError(`the run did not finish in ${limitMs / 1000} s. Raise the timeout, or check fewer paths.`);
}

/** `setTimeout` fires immediately if it is given a longer delay. */
export const LONGEST_DELAY_MS = 2 ** 31 - 1;
const POLL_INTERVAL_MS = 10;
const [RUNNING, STOPPED, INTERRUPTING, INTERRUPTED] = [0, 1, 2, 3];

/**
 * No timer fires while the main thread is busy, so a second thread keeps the time too. It has V8 drop the main thread's
 * stack, without running any `catch` or `finally`, and the event loop then goes on. The session opens no port.
 */
const WATCHER = `
  const { state, endsAt } = require("node:worker_threads").workerData;
  Atomics.wait(state, 0, ${RUNNING}, endsAt - Date.now());
  const session = new (require("node:inspector").Session)();
  if (Atomics.compareExchange(state, 0, ${RUNNING}, ${INTERRUPTING}) === ${RUNNING}) {
    const staysAlive = setInterval(() => {}, 1000);
    session.connectToMainThread();
    session.post("Runtime.terminateExecution", () => {
      session.disconnect();
      clearInterval(staysAlive);
      Atomics.store(state, 0, ${INTERRUPTED});
    });
  }
`;

const clocks = new WeakMap<AbortSignal, Clock>();

export function clockOf(signal: AbortSignal | undefined): Clock | undefined {
  return signal && clocks.get(signal);
}

export class Clock {
  readonly error: TimeoutError;
  readonly #start = performance.now();
  readonly #controller = new AbortController();
  readonly #state = new Int32Array(new SharedArrayBuffer(4));
  readonly #timer: NodeJS.Timeout;
  #isWatched = false;

  constructor(readonly limitMs: number) {
    this.error = timeoutAfter(limitMs);
    const expire = (): void => void this.stopWatching().then(() => this.#controller.abort(this.error));
    this.#timer = setTimeout(expire, Math.min(limitMs, LONGEST_DELAY_MS));
    clocks.set(this.signal, this);
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  get usedMs(): number {
    return performance.now() - this.#start;
  }

  get leftMs(): number {
    return Math.max(0, this.limitMs - this.usedMs);
  }

  /** How long the report on what was checked may take once the time is up. */
  get graceMs(): number {
    return Math.min(Math.max(this.limitMs / 4, 3000), 30_000);
  }

  /** From now on, the timeout also interrupts synchronous work. */
  watch(): void {
    if (this.#isWatched) return;
    this.#isWatched = true;
    // A thread that is only slow must be left alone, because an interruption could hit one of Node's own callbacks.
    const patienceMs = Math.min(Math.max(this.limitMs / 4, 100), 2000);
    const workerData = { state: this.#state, endsAt: Date.now() + this.leftMs + patienceMs };
    // The thread must not run what NODE_OPTIONS preloads. If it cannot run at all, the timer still ends any waiting.
    new Worker(WATCHER, { eval: true, workerData, execArgv: [], env: {} })
      .on("error", () => Atomics.store(this.#state, 0, STOPPED))
      .unref();
  }

  /** Resolves once no interruption can come any more. */
  stopWatching(): Promise<void> {
    this.#isWatched = true;
    const isOver = (): boolean => Atomics.compareExchange(this.#state, 0, RUNNING, STOPPED) !== INTERRUPTING;
    const wasOver = isOver();
    Atomics.notify(this.#state, 0);
    return new Promise((resolve) => {
      if (wasOver) resolve();
      else {
        // The interruption may hit one turn of this timer, and the next turn still comes.
        const poll = setInterval(() => {
          if (!isOver()) return;
          clearInterval(poll);
          resolve();
        }, POLL_INTERVAL_MS);
      }
    });
  }

  stop(): Promise<void> {
    clearTimeout(this.#timer);
    return this.stopWatching();
  }
}
