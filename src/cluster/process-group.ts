import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { ServerProcess } from "./server-process.js";

export interface ProcessGroupOptions {
  /** Where the temporary folder is made; the system's place by default. */
  parentFolder?: string;
  /** How long each wait for a process may take. */
  readyTimeoutMs?: number;
  signal?: AbortSignal;
}

const DEFAULT_READY_TIMEOUT_MS = 60_000;
const POLL_INTERVAL_MS = 25;

/** Server processes that share a private temporary folder, and that end together. */
export class ProcessGroup {
  readonly folder: string;
  readonly #processes: ServerProcess[] = [];
  readonly #readyTimeoutMs: number;
  readonly #signal: AbortSignal | undefined;

  constructor({ parentFolder = tmpdir(), readyTimeoutMs = DEFAULT_READY_TIMEOUT_MS, signal }: ProcessGroupOptions) {
    this.folder = mkdtempSync(path.resolve(parentFolder, "ssa-lint-"));
    this.#readyTimeoutMs = readyTimeoutMs;
    this.#signal = signal;
    process.on("exit", this.#stopAtExit);
  }

  start(name: string, binary: string, args: string[]): ServerProcess {
    this.#signal?.throwIfAborted();
    const server = new ServerProcess(name, binary, args, this.folder);
    this.#processes.push(server);
    return server;
  }

  /** Polls until the probe gives a value. Fails as soon as any process of the group ends, since they need each other. */
  async waitFor<T>(server: ServerProcess, probe: () => Promise<T | false>): Promise<T> {
    const deadline = performance.now() + this.#readyTimeoutMs;
    for (;;) {
      this.#signal?.throwIfAborted();
      for (const member of this.#processes) member.throwIfEnded();
      // A server that is still starting refuses connections.
      const result = await probe().catch(() => false as const);
      if (result !== false) return result;
      if (performance.now() > deadline) throw server.failure(`was not ready after ${this.#readyTimeoutMs / 1000} s`);
      await delay(POLL_INTERVAL_MS);
    }
  }

  async stop(): Promise<void> {
    await Promise.all(this.#processes.map((server) => server.kill()));
    this.#removeFolder();
    process.off("exit", this.#stopAtExit);
  }

  /** For a caller that crashes or exits without stop(). Nothing can be awaited by then. */
  readonly #stopAtExit = (): void => {
    for (const server of this.#processes) void server.kill();
    this.#removeFolder();
  };

  #removeFolder(): void {
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
