import { setTimeout as delay } from "node:timers/promises";

/** Resolves to whether the condition came true in time. A cancelled client ends the wait by rejecting. */
export async function until(condition: () => Promise<boolean>, timeoutMs: number): Promise<boolean> {
  const deadline = Date.now() + timeoutMs;
  for (let pause = 10; !(await condition()); pause = Math.min(pause * 1.5, 200)) {
    if (Date.now() > deadline) return false;
    await delay(pause);
  }
  return true;
}
