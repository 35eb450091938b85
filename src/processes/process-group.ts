import { mkdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { setTimeout as delay } from "node:timers/promises";
import { messageOf, SetupError } from "../errors.js";
import { guardFolder } from "./crash-guard.js";
import { nameRunFolder, noteProcess, removeLeftovers } from "./leftovers.js";
import { onExit } from "./on-exit.js";
import { type Environment, type Outcome, Subprocess, type SubprocessOptions } from "./subprocess.js";

export interface ProcessGroupOptions {
  /** Where the temporary folder is made; the system's place by default. */
  parentFolder?: string;
  /** How long each wait for a server may take. */
  readyTimeoutMs?: number;
  signal?: AbortSignal;
  /** For the user's own tools. A server of the control plane gets none of it. */
  env?: Environment;
  /** Told of what could not be removed. */
  progress?: (line: string) => void;
}

const DEFAULT_READY_TIMEOUT_MS = 60_000;
const POLL_INTERVAL_MS = 25;

/**
 * Owns child processes and the private temporary folder that they work in. All of it is removed on stop(), on exit,
 * on a fatal signal and, by the crash guard, after this process was killed.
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
    // Nothing is inherited: no token, no proxy, and no ETCD_* variable, which etcd would read as a flag.
    // Go's garbage collector takes a good share of the start-up time at its default setting.
    return this.#spawn(name, binary, args, { env: { HOME: this.folder, TMPDIR: this.folder, GOGC: "400" } });
  }

  /** Starts one of the user's tools, which may have children of its own: Docker's client, or a credential plugin. */
  startTool(name: string, binary: string, args: readonly string[], options?: Partial<SubprocessOptions>): Subprocess {
    return this.#spawn(name, binary, args, { env: this.#options.env ?? {}, ...options });
  }

  /** Runs a tool to its end, whatever its exit status. */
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

  /** Polls until the probe gives a value. Fails as soon as any process of the group ends, since they need each other. */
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
    // By default never the checkout, where a tool might pick up a pull request's files.
    const member = new Subprocess(name, binary, args, { cwd: this.folder, ...options });
    this.#processes.add(member);
    try {
      if (member.pid !== undefined) void member.outcome.then(noteProcess(this.folder, member.pid, args));
    } catch (error) {
      throw new SetupError(`Could not write to the temporary folder: ${messageOf(error)}`, { cause: error });
    }
    return member;
  }

  /** A failure here must not hide the run's own result. */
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
