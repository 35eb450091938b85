// After SIGKILL, or a crash of Node such as running out of memory, none of our code runs. Another process must clean up.
import { spawn } from "node:child_process";

/** Is told of a run's folder before it is made. It may return a function to call once the folder is removed. */
export type CrashGuard = (folder: string) => (() => void) | undefined;

let guard: CrashGuard | undefined;

/** Each entry point chooses its guard once: the command a watchdog, and the Action its post step. */
export function setCrashGuard(chosen: CrashGuard): void {
  guard = chosen;
}

export function guardFolder(folder: string): (() => void) | undefined {
  return guard?.(folder);
}

/** A shell that waits for its standard input to close, which happens when this process dies, and then runs `post.js`. */
export function watchdog(postScript: string): CrashGuard {
  return (folder) => {
    const shell = spawn("/bin/sh", ["-c", 'read -r _; exec "$0" "$1"', process.execPath, postScript], {
      cwd: "/",
      // NODE_OPTIONS may be what made Node crash.
      env: { ...process.env, NODE_OPTIONS: undefined, STATE_folders: JSON.stringify([folder]) },
      stdio: ["pipe", "ignore", "ignore"],
      detached: true,
    });
    // Where there is no shell, as on Windows, the run goes without a watchdog.
    shell.on("error", () => undefined).unref();
    return () => void shell.kill("SIGKILL");
  };
}
