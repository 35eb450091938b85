// Runs clean-ups when this process ends early: on a fatal signal, on process.exit() or on an uncaught exception.
import { setImmediate as nextTurn } from "node:timers/promises";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const;

const cleanUps = new Set<() => void>();

/**
 * The clean-up must be synchronous, because an exiting process cannot wait. Returns a function that cancels it.
 * Signals are handled only while a clean-up is registered: a handler keeps Ctrl-C from ending synchronous work.
 */
export function onExit(cleanUp: () => void): () => Promise<void> {
  if (cleanUps.size === 0) listen("on");
  cleanUps.add(cleanUp);
  return async () => {
    // A signal that came during synchronous work is delivered when the event loop next polls, which can take two
    // turns. Without a handler it would then be lost, and the run would go on.
    await nextTurn();
    await nextTurn();
    cleanUps.delete(cleanUp);
    if (cleanUps.size === 0) listen("off");
  };
}

function listen(method: "on" | "off"): void {
  process[method]("exit", runCleanUps);
  for (const signal of SIGNALS) process[method](signal, dieOf);
}

function runCleanUps(): void {
  for (const cleanUp of cleanUps) cleanUp();
  cleanUps.clear();
}

/** The signal is raised again, so that a shell sees why the process ended. */
function dieOf(signal: NodeJS.Signals): void {
  runCleanUps();
  listen("off");
  process.kill(process.pid, signal);
}
