// Limits the memory of a child process on Linux. Its size is polled, which stops it close to the limit. Polling pauses
// while this process is busy, so the kernel enforces a somewhat higher cap too. That cap alone would not do, because the
// kernel lets one allocation of any size through if a Go program has reserved the addresses first.
import { readFileSync } from "node:fs";

const IS_LINUX = process.platform === "linux";
/** The kernel also counts memory that the program has asked for and not touched. */
const CAP_FACTOR = 1.25;

/** The command that starts the program under the kernel's cap. A lower cap that the user has set stays. */
export function withMemoryCap(
  binary: string,
  args: readonly string[],
  maxMemory: number | undefined,
): [binary: string, args: readonly string[]] {
  if (maxMemory === undefined || !IS_LINUX) return [binary, args];
  const kibibytes = Math.round((maxMemory * CAP_FACTOR) / 1024);
  return ["/bin/sh", ["-c", `ulimit -c 0; ulimit -d ${kibibytes} 2>/dev/null; exec "$0" "$@"`, binary, ...args]];
}

export function exceedsMemory(pid: number | undefined, maxMemory = Infinity): boolean {
  try {
    const resident = /^VmRSS:\s*(\d+) kB/m.exec(readFileSync(`/proc/${pid ?? 0}/status`, "utf8"))?.[1];
    return Number(resident) * 1024 > maxMemory;
  } catch {
    // The process has ended, or the system has no /proc.
    return false;
  }
}

/** Recognizes how a Go program dies at the cap. */
export function ranOutOfMemory(stderr: string): boolean {
  return /^fatal error: (?:runtime: )?(?:out of|cannot allocate) memory/m.test(stderr);
}
