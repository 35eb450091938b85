// Starts other programs. Each gets its own process group, so that its children can be killed with it.
import { type ChildProcess, spawn, spawnSync, type SpawnSyncReturns } from "node:child_process";
import { SetupError } from "../errors.js";
import { clockOf, LONGEST_DELAY_MS } from "./clock.js";
import { exceedsMemory, ranOutOfMemory, withMemoryCap } from "./memory-limit.js";

const KEPT_BYTES = 16_384;
const SHOWN_LOG_LINES = 15;
const MEMORY_POLL_MS = 50;
/** Windows has no process groups, and would open a console for a detached process. */
const HAS_GROUPS = process.platform !== "win32";

export type Environment = Readonly<Record<string, string | undefined>>;

export interface SubprocessOptions {
  readonly cwd: string;
  readonly env: Environment;
  /** The process is killed after this long. */
  readonly timeoutMs?: number;
  /**
   * The process is killed once it prints more bytes than this. Without a limit, only the end of its output is kept.
   */
  readonly maxOutput?: number;
  /** On Linux, the process is killed once it holds more bytes than this. */
  readonly maxMemory?: number;
}

export interface Outcome {
  ok: boolean;
  /** It is not decoded yet, because it may be too large for the heap. */
  stdout: Buffer;
  stderr: string;
  /** The last lines of its output or, if it printed nothing, how it ended. */
  log: string;
  /** How it ended, such as "exited with status 1". */
  ending: string;
  /** The limit that caused it to be killed. */
  exceeded?: "timeoutMs" | "maxOutput" | "maxMemory";
}

/** Keeps a stream's bytes outside the heap. */
class Output {
  size = 0;
  readonly #chunks: Buffer[] = [];

  /** Drops old chunks as long as `kept` bytes remain. */
  add(chunk: Buffer, kept: number): void {
    this.#chunks.push(chunk);
    this.size += chunk.length;
    while (this.size - (this.#chunks[0]?.length ?? 0) >= kept) this.size -= this.#chunks.shift()?.length ?? 0;
  }

  bytes(): Buffer {
    return Buffer.concat(this.#chunks);
  }
}

/** A child process and its output. Start one through a ProcessGroup, which makes sure that it ends. */
export class Subprocess {
  readonly name: string;
  readonly outcome: Promise<Outcome>;
  readonly #child: ChildProcess;
  readonly #output = { stdout: new Output(), stderr: new Output() };
  readonly #log = new Output();
  #ending: string | undefined;
  #exceeded: Outcome["exceeded"];

  constructor(name: string, binary: string, args: readonly string[], options: SubprocessOptions) {
    const { cwd, env, timeoutMs, maxOutput, maxMemory } = options;
    this.name = name;
    const child = spawn(...withMemoryCap(binary, args, maxMemory), {
      cwd,
      env,
      detached: HAS_GROUPS,
      stdio: ["ignore", "pipe", "pipe"],
    });
    this.#child = child;
    const timer = timeoutMs === undefined ? undefined : setTimeout(() => this.#stopAt("timeoutMs"), timeoutMs);
    const checkMemory = (): void => {
      if (exceedsMemory(child.pid, maxMemory)) this.#stopAt("maxMemory");
    };
    const poll = maxMemory === undefined ? undefined : setInterval(checkMemory, MEMORY_POLL_MS);
    child.on("error", (error) => {
      this.#ending ??= `could not be run (${error.message})`;
    });
    // A child that the program leaves behind would keep running and hold the output pipes open.
    child.on("exit", () => killGroup(child.pid));
    for (const stream of ["stdout", "stderr"] as const) {
      child[stream].on("data", (chunk: Buffer) => {
        this.#log.add(chunk, KEPT_BYTES);
        this.#output[stream].add(chunk, maxOutput === undefined ? KEPT_BYTES : Infinity);
        if (this.#output[stream].size > (maxOutput ?? Infinity)) this.#stopAt("maxOutput");
      });
    }
    this.outcome = new Promise((resolve) => {
      child.on("close", (code, signal) => {
        clearTimeout(timer);
        clearInterval(poll);
        const ending = (this.#ending ??= code === null ? `was ended by ${signal}` : `exited with status ${code}`);
        const stderr = this.#output.stderr.bytes().toString();
        const hitCap = maxMemory !== undefined && code !== 0 && ranOutOfMemory(stderr);
        const exceeded = this.#exceeded ?? (hitCap ? "maxMemory" : undefined);
        resolve({
          ok: code === 0 && !exceeded,
          stdout: this.#output.stdout.bytes(),
          stderr,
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
    return this.#log.bytes().subarray(-KEPT_BYTES).toString().trimEnd().split("\n").slice(-SHOWN_LOG_LINES).join("\n");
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
 * children are ended when it ends. With the `signal` of a run, it throws at that run's timeout.
 */
export function runSync(
  binary: string,
  args: readonly string[],
  options: SubprocessOptions & { readonly input?: string; readonly detached?: boolean; readonly signal?: AbortSignal },
): SpawnSyncReturns<Buffer> {
  const { cwd, env, timeoutMs = LONGEST_DELAY_MS, maxOutput, maxMemory, input } = options;
  const clock = clockOf(options.signal);
  // Once the time is up, commands still run for the report on what was checked.
  const timeout = Math.ceil(Math.min(timeoutMs, clock ? clock.leftMs || clock.graceMs / 2 : Infinity));
  const detached = options.detached === true && HAS_GROUPS;
  // Node's types omit `detached` for spawnSync, which does take it.
  const spawnOptions = { cwd, env, input, timeout, maxBuffer: maxOutput, detached };
  const result = spawnSync(...withMemoryCap(binary, args, maxMemory), { ...spawnOptions, killSignal: "SIGKILL" });
  if (detached) killGroup(result.pid);
  const isLate = result.error !== undefined && "code" in result.error && result.error.code === "ETIMEDOUT";
  if (clock && isLate && timeout < timeoutMs) throw clock.error;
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
