// Runs clean-ups when this process ends early: on a fatal signal, on process.exit() or on an uncaught exception.
import { setImmediate as nextTurn } from "node:timers/promises";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const;

const cleanUps = new Set<() => void>();

/**
 * Registers a clean-up, which must be synchronous, and returns a function that cancels it. Signals are handled only
 * while a clean-up is registered, because a handler stops Ctrl-C from interrupting synchronous work.
 */
export function onExit(cleanUp: () => void): () => Promise<void> {
  if (cleanUps.size === 0) listen("on");
  cleanUps.add(cleanUp);
  return async () => {
    // A signal that arrived during synchronous work can take two turns of the event loop to be delivered. If the
    // handler were removed before then, the signal would be lost and the run would continue.
    await nextTurn();
    await nextTurn();
    cleanUps.delete(cleanUp);
    if (cleanUps.size === 0) listen("off");
  };
}

function listen(method: "on" | "off"): void {
  process[method]("exit", runCleanUps);
  for (const signal of SIGNALS) process[method](signal, cleanUpAndReraise);
}

function runCleanUps(): void {
  for (const cleanUp of cleanUps) cleanUp();
  cleanUps.clear();
}

/** Raises the signal again after cleaning up, so that the shell sees why the process ended. */
function cleanUpAndReraise(signal: NodeJS.Signals): void {
  runCleanUps();
  listen("off");
  process.kill(process.pid, signal);
}
