import { type ChildProcess, spawn, type SpawnOptions } from "node:child_process";
import { SetupError } from "../errors.js";
import { killWithChildren } from "./leftovers.js";

const KEPT_CHARACTERS = 16_384;
const SHOWN_LOG_LINES = 15;

export interface Outcome {
  ok: boolean;
  stdout: string;
  /** The end of all that it printed, or else how it ended. */
  log: string;
}

/** A child process, of which the latest output is kept to explain a failure. */
export class Subprocess {
  readonly name: string;
  readonly outcome: Promise<Outcome>;
  readonly #child: ChildProcess;
  #stdout = "";
  #log = "";
  #ending: string | undefined;

  constructor(name: string, binary: string, args: string[], options: SpawnOptions) {
    this.name = name;
    this.#child = spawn(binary, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
    for (const stream of [this.#child.stdout, this.#child.stderr]) {
      stream?.setEncoding("utf8").on("data", (chunk: string) => {
        this.#log = (this.#log + chunk).slice(-KEPT_CHARACTERS);
        if (stream === this.#child.stdout) this.#stdout = (this.#stdout + chunk).slice(-KEPT_CHARACTERS);
      });
    }
    this.#child.on("error", (error) => {
      this.#ending ??= `could not be run (${error.message})`;
    });
    this.outcome = new Promise((resolve) => {
      this.#child.on("close", (code, signal) => {
        this.#ending ??= code === null ? `was ended by ${String(signal)}` : `exited with status ${code}`;
        resolve({ ok: code === 0, stdout: this.#stdout, log: this.tail || `${name} ${this.#ending}` });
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

  /** The data is thrown away, so a graceful shutdown would only cost seconds. Resolves once the process is gone. */
  async kill(): Promise<void> {
    const { pid, exitCode, signalCode, stdout, stderr } = this.#child;
    // Once it has ended, its id may be another's.
    if (pid !== undefined && exitCode === null && signalCode === null) killWithChildren(pid);
    // A daemon that it started may hold these open.
    stdout?.destroy();
    stderr?.destroy();
    await this.outcome;
  }
}
