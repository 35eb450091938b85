import { type ChildProcess, spawn } from "node:child_process";
import { SetupError } from "../errors.js";

const KEPT_LOG_CHARACTERS = 16_384;
const SHOWN_LOG_LINES = 15;

/** A child process that is meant to run until it is stopped. */
export class ServerProcess {
  readonly name: string;
  readonly #child: ChildProcess;
  readonly #closed: Promise<void>;
  #log = "";
  #ending: string | undefined;

  constructor(name: string, binary: string, args: string[], folder: string) {
    this.name = name;
    this.#child = spawn(binary, args, {
      cwd: folder,
      // Nothing is inherited: no token, no proxy, and no ETCD_* variable, which etcd would read as a flag.
      // The collector takes a good share of the start-up time at its default setting.
      env: { HOME: folder, TMPDIR: folder, GOGC: "400" },
      stdio: ["ignore", "pipe", "pipe"],
    });
    for (const stream of [this.#child.stdout, this.#child.stderr]) {
      stream?.setEncoding("utf8").on("data", (chunk: string) => {
        this.#log = (this.#log + chunk).slice(-KEPT_LOG_CHARACTERS);
      });
    }
    this.#child.on("error", (error) => {
      this.#ending ??= `could not be run (${error.message})`;
    });
    this.#closed = new Promise((resolve) => {
      this.#child.on("close", (code, signal) => {
        this.#ending ??= code === null ? `was ended by ${String(signal)}` : `exited with status ${code}`;
        resolve();
      });
    });
  }

  throwIfEnded(): void {
    if (this.#ending !== undefined) throw this.failure(this.#ending);
  }

  failure(whatHappened: string): SetupError {
    const tail = this.#log.trimEnd().split("\n").slice(-SHOWN_LOG_LINES).join("\n");
    return new SetupError(`${this.name} ${whatHappened}.${tail === "" ? "" : ` The end of its log:\n${tail}`}`);
  }

  /** The data is thrown away, so a graceful shutdown would only cost seconds. Resolves once the process is gone. */
  kill(): Promise<void> {
    if (this.#child.pid !== undefined) this.#child.kill("SIGKILL");
    return this.#closed;
  }
}
