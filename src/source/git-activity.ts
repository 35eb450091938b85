// Stops a git command whose server has fallen silent. A large fetch may take long, so its time is not limited.
import { statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { TimeoutError } from "../processes/clock.js";
import type { ProcessGroup } from "../processes/process-group.js";
import type { Outcome, SubprocessOptions } from "../processes/subprocess.js";

const POLL_INTERVAL_MS = 200;

/** Git's progress meter is silent for much of a fetch. Its traces grow with whatever it sends or receives. */
export async function runWhileActive(
  group: ProcessGroup,
  args: readonly string[],
  options: SubprocessOptions,
  idleMs: number,
): Promise<Outcome> {
  const trace = join(group.folder, "trace");
  writeFileSync(trace, "");
  const traces = { GIT_TRACE_CURL: trace, GIT_TRACE_PACKET: trace, GIT_TRACE_PACKFILE: trace, GIT_TRACE_REDACT: "1" };
  let [activeAt, poll] = [performance.now(), undefined as NodeJS.Timeout | undefined];
  const silence = new Promise<never>((_, reject) => {
    poll = setInterval(() => {
      if (statSync(trace).size > 0) {
        truncateSync(trace);
        activeAt = performance.now();
      } else if (performance.now() - activeAt > idleMs) {
        const remedy = "Run the job again, or check out with `fetch-depth: 0`.";
        reject(
          new TimeoutError(`git ${args[0] ?? ""} made no progress for ${idleMs / 1000} s, and was stopped. ${remedy}`),
        );
      }
    }, POLL_INTERVAL_MS);
  });
  try {
    return await Promise.race([
      group.runTool("git", "git", args, { ...options, env: { ...options.env, ...traces } }),
      silence,
    ]);
  } finally {
    clearInterval(poll);
  }
}
