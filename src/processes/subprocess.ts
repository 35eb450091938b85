// Starts other programs. Each gets its own process group, so that its children can be killed with it.
import { type ChildProcess, spawn, spawnSync, type SpawnSyncReturns } from "node:child_process";
import { SetupError } from "../errors.js";

const KEPT_CHARACTERS = 16_384;
const SHOWN_LOG_LINES = 15;
/** Windows has no process groups, and would open a console for a detached process. */
const HAS_GROUPS = process.platform !== "win32";

export type Environment = Readonly<Record<string, string | undefined>>;

export interface SubprocessOptions {
  readonly cwd: string;
  readonly env: Environment;
  /** The process is killed after this long. */
  readonly timeoutMs?: number;
  /**
   * The process is killed once it prints more characters than this. Without a limit, only the end of its output is
   * kept.
   */
  readonly maxOutput?: number;
}

export interface Outcome {
  ok: boolean;
  stdout: string;
  stderr: string;
  /** The last lines of its output or, if it printed nothing, how it ended. */
  log: string;
  /** How it ended, such as "exited with status 1". */
  ending: string;
  /** The limit that caused it to be killed. */
  exceeded?: "timeoutMs" | "maxOutput";
}

/** A child process and its output. Start one through a ProcessGroup, which makes sure that it ends. */
export class Subprocess {
  readonly name: string;
  readonly outcome: Promise<Outcome>;
  readonly #child: ChildProcess;
  readonly #output = { stdout: "", stderr: "" };
  #log = "";
  #ending: string | undefined;
  #exceeded: Outcome["exceeded"];

  constructor(name: string, binary: string, args: readonly string[], options: SubprocessOptions) {
    const { cwd, env, timeoutMs, maxOutput } = options;
    this.name = name;
    const child = spawn(binary, args, { cwd, env, detached: HAS_GROUPS, stdio: ["ignore", "pipe", "pipe"] });
    this.#child = child;
    const timer = timeoutMs === undefined ? undefined : setTimeout(() => this.#stopAt("timeoutMs"), timeoutMs);
    child.on("error", (error) => {
      this.#ending ??= `could not be run (${error.message})`;
    });
    // A child that the program leaves behind would keep running and hold the output pipes open.
    child.on("exit", () => killGroup(child.pid));
    for (const stream of ["stdout", "stderr"] as const) {
      this.#child[stream]?.setEncoding("utf8").on("data", (chunk: string) => {
        this.#log = (this.#log + chunk).slice(-KEPT_CHARACTERS);
        this.#output[stream] += chunk;
        if (maxOutput === undefined) this.#output[stream] = this.#output[stream].slice(-KEPT_CHARACTERS);
        else if (this.#output[stream].length > maxOutput) this.#stopAt("maxOutput");
      });
    }
    this.outcome = new Promise((resolve) => {
      child.on("close", (code, signal) => {
        clearTimeout(timer);
        const ending = (this.#ending ??= code === null ? `was ended by ${signal}` : `exited with status ${code}`);
        const exceeded = this.#exceeded;
        resolve({
          ok: code === 0 && !exceeded,
          ...this.#output,
          log: this.tail || `${name} ${ending}`,
          ending,
          exceeded,
        });
      });
    });
  }

  get pid(): number | undefined {
    return this.#child.pid;
  }

  get tail(): string {
    return this.#log.trimEnd().split("\n").slice(-SHOWN_LOG_LINES).join("\n");
  }

  throwIfEnded(): void {
    if (this.#ending !== undefined) throw this.failure(this.#ending);
  }

  failure(whatHappened: string): SetupError {
    return new SetupError(`${this.name} ${whatHappened}.${this.tail && ` The end of its log:\n${this.tail}`}`);
  }

  /**
   * Kills without a graceful shutdown, which would take seconds to save data that is discarded. Resolves once the
   * process is gone.
   */
  async kill(): Promise<void> {
    const { pid, exitCode, signalCode, stdout, stderr } = this.#child;
    // After the process has ended, its id may belong to another process.
    if (pid !== undefined && exitCode === null && signalCode === null) killWithChildren(pid);
    // A daemon that the process started may hold these pipes open.
    stdout?.destroy();
    stderr?.destroy();
    await this.outcome;
  }

  #stopAt(limit: Outcome["exceeded"]): void {
    this.#exceeded ??= limit;
    void this.kill();
  }
}

/**
 * Runs a short local command for a caller that cannot wait. Nothing can kill it while this process is blocked, so by
 * default it stays in our own process group, where Ctrl-C reaches it. With `detached`, Ctrl-C does not, and its
 * children are ended when it ends.
 */
export function runSync(
  binary: string,
  args: readonly string[],
  options: SubprocessOptions & { readonly input?: string; readonly detached?: boolean },
): SpawnSyncReturns<Buffer> {
  const { cwd, env, timeoutMs, maxOutput, input } = options;
  const detached = options.detached === true && HAS_GROUPS;
  // Node's types omit `detached` for spawnSync, which does take it.
  const spawnOptions = { cwd, env, input, timeout: timeoutMs, maxBuffer: maxOutput, detached };
  const result = spawnSync(binary, args, { ...spawnOptions, killSignal: "SIGKILL" });
  if (detached) killGroup(result.pid);
  return result;
}

export function killWithChildren(pid: number): void {
  killGroup(pid);
  kill(pid);
}

/** A program that failed to start has no id or the id 0, and killing group 0 would kill this process. */
function killGroup(leader: number | undefined): void {
  if (leader && HAS_GROUPS) kill(-leader);
}

function kill(target: number): void {
  try {
    process.kill(target, "SIGKILL");
  } catch {
    // The process has already ended.
  }
}
