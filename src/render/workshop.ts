// Renderers run on a temporary copy of just the files that they need, with no token and no way to the network.
import { execFile, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import pLimit from "p-limit";
import { onExit } from "signal-exit";
import { findProgram } from "../cluster/binaries.js";
import { memoize } from "../collections.js";
import { LIMITS } from "../limits.js";
import { excessIn } from "../manifest/document.js";
import type { Environment } from "../source/git.js";
import { RenderError } from "./rendering.js";

export interface WorkshopOptions {
  /** The repository's root. */
  readonly root: string;
  readonly env: Environment;
  readonly allowRemote: readonly string[];
  readonly signal?: AbortSignal;
}

/** Version managers' shims need these to find the real program. */
const INHERITED = ["PATH", "HOME", "SystemRoot", "USERPROFILE"];

export class Workshop {
  private folder: string | undefined;
  private forget: (() => void) | undefined;
  private names = 0;
  private readonly children = new AbortController();
  private readonly limit = pLimit(availableParallelism());

  constructor(readonly options: WorkshopOptions) {}

  readonly find = memoize((name: string) => findProgram(name, this.options.env));

  get isOpen(): boolean {
    return !this.children.signal.aborted;
  }

  /** A new, empty place. Nothing is made on disk until it is written to. */
  reserve(): string {
    return join(this.home, String(++this.names));
  }

  /** Where a path of the repository lies in a copy of it. The whole path is mirrored, as it may start with "..". */
  placeIn(copy: string, path: string): string {
    return join(copy, resolve(this.options.root, path).replace(/^(\w):/, "$1"));
  }

  write(path: string, content: string | Buffer): string {
    try {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content);
    } catch (error) {
      throw new RenderError(
        `a temporary copy could not be written (${(error as NodeJS.ErrnoException).code ?? "unknown cause"})`,
      );
    }
    return path;
  }

  /** Resolves to the program's output. `env` adds to the bare environment. */
  run(program: string, args: readonly string[], env: Environment = {}): Promise<string> {
    return this.limit(
      () =>
        new Promise((succeed, fail) => {
          const signal = AbortSignal.any([this.children.signal, ...(this.options.signal ? [this.options.signal] : [])]);
          const child = execFile(program, args, { ...this.spawnOptions(env), signal }, (error, stdout, stderr) => {
            const excess = error ? undefined : excessIn(stdout);
            if (excess) fail(new RenderError(`its output ${excess}`));
            else if (!error) succeed(stdout);
            else if (signal.aborted) fail(signal.reason as Error);
            else if (error.code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER")
              fail(new RenderError(`its output is past the limit of ${LIMITS.renderedBytes / 2 ** 20} MiB`));
            else if (error.killed)
              fail(new RenderError(`it was stopped at the limit of ${LIMITS.renderSeconds} seconds`));
            else
              fail(
                new RenderError(
                  this.withoutPlaces(stderr.trim() || `it ended with ${String(error.signal ?? error.code)}`),
                ),
              );
          });
          child.stdin?.end();
        }),
    );
  }

  /** For tracing, which happens on demand and can do without an answer. */
  runNow(program: string, args: readonly string[]): string | undefined {
    const { status, stdout } = spawnSync(program, args, this.spawnOptions({}));
    return status === 0 ? stdout : undefined;
  }

  close(): void {
    this.children.abort();
    this.forget?.();
    if (this.folder) rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 });
    this.folder = undefined;
  }

  private get home(): string {
    // Work that was still queued at the end must not bring the folder back.
    this.children.signal.throwIfAborted();
    if (!this.folder) {
      this.folder = realpathSync(mkdtempSync(join(this.options.env.RUNNER_TEMP ?? tmpdir(), "ssa-lint-render-")));
      this.forget = onExit(() => this.close());
    }
    return this.folder;
  }

  private spawnOptions(extra: Environment): {
    cwd: string;
    env: Environment;
    encoding: "utf8";
    timeout: number;
    maxBuffer: number;
    killSignal: "SIGKILL";
  } {
    const empty = join(this.home, "empty");
    const env = {
      ...Object.fromEntries(INHERITED.map((name) => [name, this.options.env[name]])),
      ...Object.fromEntries(
        ["HELM_CONFIG_HOME", "HELM_CACHE_HOME", "HELM_DATA_HOME", "HELM_PLUGINS", "KUBECONFIG"].map((name) => [
          name,
          empty,
        ]),
      ),
      TMPDIR: this.home,
      // Kustomize takes whatever it cannot open for a git address.
      GIT_ALLOW_PROTOCOL: "none",
      KUBERC: "off",
      // These programs live for a moment, and spend much of it collecting garbage.
      GOGC: "400",
      ...extra,
    };
    return {
      cwd: this.home,
      env,
      encoding: "utf8",
      timeout: LIMITS.renderSeconds * 1000,
      maxBuffer: LIMITS.renderedBytes,
      killSignal: "SIGKILL",
    };
  }

  /** A reason must read the same from run to run, and name files as the user knows them. */
  private withoutPlaces(message: string): string {
    const { root } = this.options;
    return message
      .split(this.home)
      .map((part, index) => {
        const rest = index === 0 ? part : part.replace(/^\/\d+/, "");
        return index === 0 ? rest : (rest.startsWith(root) ? rest.slice(root.length) : rest).replace(/^\//, "");
      })
      .join("");
  }
}
