import { mkdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { setTimeout as delay } from "node:timers/promises";
import { messageOf, SetupError } from "../errors.js";
import { guardFolder } from "./crash-guard.js";
import { nameRunFolder, noteProcess, removeLeftovers } from "./leftovers.js";
import { onExit } from "./on-exit.js";
import { type Environment, type Outcome, Subprocess, type SubprocessOptions } from "./subprocess.js";

export interface ProcessGroupOptions {
  /** Where the temporary folder is created. The default is the system's temporary directory. */
  parentFolder?: string;
  /** How long each wait for a server may take. */
  readyTimeoutMs?: number;
  signal?: AbortSignal;
  /** The environment for the user's own tools. Control plane servers inherit none of it. */
  env?: Environment;
  /** Receives a message if the clean-up fails. */
  progress?: (line: string) => void;
}

const DEFAULT_READY_TIMEOUT_MS = 60_000;
const POLL_INTERVAL_MS = 25;

/**
 * Owns child processes and their private temporary folder. Both are removed on `stop()`, on exit and on a fatal signal.
 * If this process is killed, the crash guard removes them.
 */
export class ProcessGroup {
  readonly folder: string;
  readonly #options: ProcessGroupOptions;
  readonly #processes = new Set<Subprocess>();
  readonly #forgetExit: () => Promise<void>;
  readonly #releaseGuard: (() => void) | undefined;
  #isStopped = false;

  constructor(options: ProcessGroupOptions) {
    this.#options = options;
    this.folder = nameRunFolder(options.parentFolder ?? tmpdir());
    this.#releaseGuard = guardFolder(this.folder);
    this.#forgetExit = onExit(() => {
      for (const member of this.#processes) void member.kill();
      this.#removeLeftovers();
    });
    try {
      mkdirSync(this.folder, { mode: 0o700 });
    } catch (error) {
      this.#releaseGuard?.();
      void this.#forgetExit();
      throw new SetupError(`Could not make a temporary folder: ${messageOf(error)}`, { cause: error });
    }
  }

  /** Starts a server of the control plane. */
  start(name: string, binary: string, args: string[]): Subprocess {
    // The server inherits no environment: no token, no proxy, and no ETCD_* variable, which etcd would read as a flag.
    // GOGC is raised because Go's garbage collector otherwise takes much of the start-up time.
    return this.#spawn(name, binary, args, { env: { HOME: this.folder, TMPDIR: this.folder, GOGC: "400" } });
  }

  /**
   * Starts one of the user's tools. It may start children of its own, such as Docker's client or a credential plugin.
   */
  startTool(name: string, binary: string, args: readonly string[], options?: Partial<SubprocessOptions>): Subprocess {
    return this.#spawn(name, binary, args, { env: this.#options.env ?? {}, ...options });
  }

  /** Runs a tool and waits for it. A failing exit status is returned, not thrown. */
  async runTool(
    name: string,
    binary: string,
    args: readonly string[],
    options?: Partial<SubprocessOptions>,
  ): Promise<Outcome> {
    const { signal } = this.#options;
    const tool = this.startTool(name, binary, args, options);
    const cancel = (): void => void tool.kill();
    signal?.addEventListener("abort", cancel);
    const outcome = await tool.outcome;
    signal?.removeEventListener("abort", cancel);
    this.#processes.delete(tool);
    signal?.throwIfAborted();
    return outcome;
  }

  /**
   * Polls until the probe returns a value. Fails as soon as any process in the group exits, because they depend on each
   * other.
   */
  async waitFor<T>(name: string, probe: () => Promise<T | false>): Promise<T> {
    const { signal, readyTimeoutMs = DEFAULT_READY_TIMEOUT_MS } = this.#options;
    const deadline = performance.now() + readyTimeoutMs;
    for (;;) {
      signal?.throwIfAborted();
      for (const member of this.#processes) member.throwIfEnded();
      // A server that is still starting refuses connections.
      const result = await probe().catch(() => false as const);
      if (result !== false) return result;
      if (performance.now() > deadline) {
        const late = `was not ready after ${readyTimeoutMs / 1000} s`;
        const server = [...this.#processes].find((member) => member.name === name);
        throw server?.failure(late) ?? new SetupError(`${name} ${late}.`);
      }
      await delay(POLL_INTERVAL_MS);
    }
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    await Promise.all([...this.#processes].map((member) => member.kill()));
    this.#removeLeftovers();
    await this.#forgetExit();
  }

  #spawn(
    name: string,
    binary: string,
    args: readonly string[],
    options: Partial<SubprocessOptions> & { env: Environment },
  ): Subprocess {
    this.#options.signal?.throwIfAborted();
    if (this.#isStopped) throw new SetupError(`${name} was not started, because the run has ended.`);
    // The default working directory is not the checkout, where a tool might pick up a pull request's files.
    const member = new Subprocess(name, binary, args, { cwd: this.folder, ...options });
    this.#processes.add(member);
    try {
      if (member.pid !== undefined) void member.outcome.then(noteProcess(this.folder, member.pid, args));
    } catch (error) {
      throw new SetupError(`Could not write to the temporary folder: ${messageOf(error)}`, { cause: error });
    }
    return member;
  }

  /** Logs a failed clean-up instead of throwing, so that it does not hide the run's result. */
  #removeLeftovers(): void {
    try {
      removeLeftovers(this.folder, this.#options.env ?? {});
    } catch (error) {
      this.#options.progress?.(messageOf(error));
    }
    this.#releaseGuard?.();
  }
}

/** Runs a job in a group that is stopped afterwards, however the job ends. */
export async function withProcessGroup<Result>(
  options: ProcessGroupOptions,
  job: (group: ProcessGroup) => Promise<Result>,
): Promise<Result> {
  const group = new ProcessGroup(options);
  try {
    return await job(group);
  } finally {
    await group.stop();
  }
}
