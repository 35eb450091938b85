// No clean-up code runs after SIGKILL or after Node runs out of memory, so another process has to clean up.
import { spawn } from "node:child_process";

/** Called before a run's temporary folder is created. It may return a function to call once the folder is removed. */
export type CrashGuard = (folder: string) => (() => void) | undefined;

let guard: CrashGuard | undefined;

/** Each entry point sets its guard once. The command uses a watchdog, and the Action uses its post step. */
export function setCrashGuard(chosen: CrashGuard): void {
  guard = chosen;
}

export function guardFolder(folder: string): (() => void) | undefined {
  return guard?.(folder);
}

/** Starts a shell that runs `post.js` when its standard input closes, which happens when this process dies. */
export function watchdog(postScript: string): CrashGuard {
  return (folder) => {
    const shell = spawn("/bin/sh", ["-c", 'read -r _; exec "$0" "$1"', process.execPath, postScript], {
      cwd: "/",
      // NODE_OPTIONS is dropped because it may be what made Node crash.
      env: { ...process.env, NODE_OPTIONS: undefined, STATE_folders: JSON.stringify([folder]) },
      stdio: ["pipe", "ignore", "ignore"],
      detached: true,
    });
    // If there is no shell, as on Windows, the run continues without a watchdog.
    shell.on("error", () => undefined).unref();
    return () => void shell.kill("SIGKILL");
  };
}
