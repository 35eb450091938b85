// Runs Helm and Kustomize on a temporary copy of the files that they need, in an environment without the user's tokens.
import { mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import pLimit from "p-limit";
import { memoize, type Once, onceFor } from "../collections.js";
import { ASSUMED_VERSION, type ClusterVersion } from "../kubernetes/api-versions.js";
import { LIMITS } from "../limits.js";
import { sizeErrorIn } from "../manifest/document.js";
import { reserveMemory } from "../memory.js";
import { ProcessGroup } from "../processes/process-group.js";
import { findProgram } from "../processes/programs.js";
import { type Environment, runSync, type SubprocessOptions } from "../processes/subprocess.js";
import { ProgramError, RenderError } from "../units/not-checked.js";
import type { RenderCache } from "./cache/render-cache.js";
import { WrittenFiles } from "./cache/written-files.js";
import type { RemoteSource } from "./remote-source.js";

export interface SandboxOptions {
  /** The repository's root. */
  readonly root: string;
  readonly env: Environment;
  /** URL prefixes, and `base` for the sources that the base uses. */
  readonly allowRemote: readonly string[];
  /** Absent if the run has no base. */
  readonly isUsedByBase?: (source: RemoteSource) => Promise<boolean>;
  /** Whether the change touches a file in this folder. */
  readonly hasChangeIn?: (folder: string) => boolean;
  readonly signal?: AbortSignal;
  /** Absent if the user named none. */
  readonly clusterVersion?: ClusterVersion;
  readonly cache?: RenderCache;
}

/** The shims of version managers such as asdf need these variables to find the real program. */
const INHERITED = ["PATH", "HOME", "SystemRoot", "USERPROFILE"];

const EXCEEDED = {
  maxOutput: `its output is past the limit of ${LIMITS.renderedBytes / 2 ** 20} MiB`,
  maxMemory: `it was stopped at the limit of ${LIMITS.renderMemoryBytes / 2 ** 20} MiB of memory`,
  timeoutMs: `it was stopped at the limit of ${LIMITS.renderSeconds} seconds`,
};

function decoded(output: Buffer): string {
  reserveMemory(output.length);
  return output.toString();
}

export class Sandbox {
  /** Created on first use, so that a run with only plain manifests needs no temporary folder. */
  private opened: { group: ProcessGroup; folder: string } | undefined;
  private isClosed = false;
  private names = 0;
  private offlineTwin: Sandbox | undefined;
  /** Empty unless the run has a cache. */
  readonly written = new WrittenFiles();
  private readonly limit = pLimit(availableParallelism());

  constructor(readonly options: SandboxOptions) {}

  /** Caches what a run sets up in the sandbox, such as the copy of a chart. */
  readonly once: Once<Sandbox> = onceFor(() => this);

  readonly find = memoize((name: string) => findProgram(name, this.options.env));

  /** The version of Kubernetes that charts are rendered for, and that their objects are then held against. */
  get clusterVersion(): ClusterVersion {
    return this.options.clusterVersion ?? ASSUMED_VERSION;
  }

  get isOpen(): boolean {
    return !this.isClosed;
  }

  /** A second sandbox in which nothing may be fetched. It is closed with this one. */
  get offline(): Sandbox {
    this.offlineTwin ??= new Sandbox({ ...this.options, allowRemote: [], isUsedByBase: undefined });
    this.offlineTwin.isClosed = this.isClosed;
    return this.offlineTwin;
  }

  /** Returns an unused path in the sandbox. The path itself is not created until something is written there. */
  reserve(): string {
    return join(this.home, String(++this.names));
  }

  /**
   * Maps a repository path into a copy of the repository. The absolute path is mirrored, so that ".." stays inside the
   * copy.
   */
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
    if (this.options.cache) this.written.add(path, content, this.home);
    return path;
  }

  /** Resolves to the program's standard output. `env` is added to the sandbox's minimal environment. */
  run(program: string, args: readonly string[], env: Environment = {}): Promise<string> {
    return this.limit(async () => {
      const outcome = await this.open().group.runTool(basename(program), program, args, this.spawnOptions(env));
      const { ok, stderr, ending, exceeded } = outcome;
      if (exceeded) throw new RenderError(EXCEEDED[exceeded]);
      const stdout = decoded(outcome.stdout);
      if (!ok)
        throw stderr.trim()
          ? new ProgramError(this.withoutSandboxPaths(stderr.trim()), stdout)
          : new RenderError(`it ${ending}`);
      const sizeError = sizeErrorIn(stdout);
      if (sizeError) throw new RenderError(`its output ${sizeError}`);
      return stdout;
    });
  }

  /** Like `run`, for a caller that cannot wait. */
  runNow(program: string, args: readonly string[]): string {
    const { status, stdout, stderr } = runSync(program, args, {
      ...this.spawnOptions({}),
      signal: this.options.signal,
    });
    if (status === 0) return decoded(stdout);
    throw status === null
      ? new RenderError("it was stopped")
      : new ProgramError(this.withoutSandboxPaths(stderr.toString()));
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.options.cache?.close();
    await Promise.all([this.opened?.group.stop(), this.offlineTwin?.close()]);
  }

  private get home(): string {
    return this.open().folder;
  }

  private open(): { group: ProcessGroup; folder: string } {
    // A job that was still queued when the run ended must not create the folder again.
    if (this.isClosed) throw new Error("The run has ended, and its temporary folder is gone.");
    if (!this.opened) {
      const group = new ProcessGroup({ parentFolder: this.options.env.RUNNER_TEMP, signal: this.options.signal });
      this.opened = { group, folder: realpathSync(group.folder) };
    }
    return this.opened;
  }

  private spawnOptions(extra: Environment): SubprocessOptions {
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
      // Kustomize treats any path that it cannot open as a git URL, and would try to clone it.
      GIT_ALLOW_PROTOCOL: "none",
      KUBERC: "off",
      // These short-lived Go programs would otherwise spend much of their time collecting garbage.
      GOGC: "400",
      // Near the limit they collect all the same, so that garbage alone does not get them stopped.
      GOMEMLIMIT: String(Math.round(LIMITS.renderMemoryBytes * 0.75)),
      ...extra,
    };
    return {
      cwd: this.home,
      env,
      timeoutMs: LIMITS.renderSeconds * 1000,
      maxOutput: LIMITS.renderedBytes,
      maxMemory: LIMITS.renderMemoryBytes,
    };
  }

  /**
   * Removes the sandbox's temporary paths from a message, so that it names the user's files and is the same on every
   * run.
   */
  private withoutSandboxPaths(message: string): string {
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
