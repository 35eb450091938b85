import { mkdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { setTimeout as delay } from "node:timers/promises";
import { onExit } from "signal-exit";
import { messageOf, SetupError } from "../errors.js";
import type { Environment } from "../source/git.js";
import { nameRunFolder, noteProcess, removeLeftovers } from "./leftovers.js";
import { type Outcome, Subprocess } from "./subprocess.js";

export interface ProcessGroupOptions {
  /** Where the temporary folder is made; the system's place by default. */
  parentFolder?: string;
  onFolder?: (folder: string) => void;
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

/** Processes that share a private temporary folder. They end together: on stop(), on exit, or on a fatal signal. */
export class ProcessGroup {
  readonly folder: string;
  readonly #options: ProcessGroupOptions;
  readonly #processes = new Set<Subprocess>();
  readonly #forgetExit: () => void;

  constructor(options: ProcessGroupOptions) {
    this.#options = options;
    this.folder = nameRunFolder(options.parentFolder ?? tmpdir());
    options.onFolder?.(this.folder);
    // Signals are handled only while a group lives: a handler would keep Ctrl-C from ending synchronous work.
    this.#forgetExit = onExit(() => {
      for (const member of this.#processes) void member.kill();
      this.#removeLeftovers();
    });
    try {
      mkdirSync(this.folder, { mode: 0o700 });
    } catch (error) {
      this.#forgetExit();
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
  startTool(name: string, binary: string, args: string[]): Subprocess {
    return this.#spawn(name, binary, args, { env: this.#options.env ?? {}, detached: process.platform !== "win32" });
  }

  /** Runs a tool to its end, whatever its exit status. */
  async runTool(name: string, binary: string, args: string[]): Promise<Outcome> {
    const { signal } = this.#options;
    const tool = this.startTool(name, binary, args);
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
    await Promise.all([...this.#processes].map((member) => member.kill()));
    this.#removeLeftovers();
    this.#forgetExit();
  }

  #spawn(name: string, binary: string, args: string[], options: { env: Environment; detached?: boolean }): Subprocess {
    this.#options.signal?.throwIfAborted();
    // Never the checkout, where a tool might pick up a pull request's files.
    const member = new Subprocess(name, binary, args, { ...options, cwd: this.folder });
    this.#processes.add(member);
    if (member.pid !== undefined) noteProcess(this.folder, member.pid);
    return member;
  }

  /** A failure here must not hide the run's own result. */
  #removeLeftovers(): void {
    try {
      removeLeftovers(this.folder, this.#options.env ?? {});
    } catch (error) {
      this.#options.progress?.(messageOf(error));
    }
  }
}
