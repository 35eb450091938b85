// Keeps what Helm and Kustomize have printed, for later runs that give the same program the same input.
import { createHash } from "node:crypto";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { cacheFolder } from "../../cache.js";
import { lazy } from "../../collections.js";
import { reserveMemory } from "../../memory.js";
import type { Environment } from "../../processes/subprocess.js";
import { isOutside, isWithin, relativePath } from "../../source/folders.js";
import type { Workspace } from "../../source/workspace.js";
import { ProgramError, RenderError } from "../../units/not-checked.js";
import { Store } from "./store.js";
import { type Sources, TrackedFiles } from "./tracked-files.js";

/** Raise it when the form of an entry changes, or the environment in which the programs run. */
const FORMAT = 1;
/** A program of this size is a script that starts the real one. */
const LARGEST_SCRIPT = 64 * 1024;

/** How Helm and Kustomize begin a message about their input. Other failures, and those of the machine, may not recur. */
const REFUSAL = /^[Ee]rror: /m;
const FAULT_OF_MACHINE =
  /no space left|quota exceeded|too many open files|cannot allocate|temporarily unavailable|input\/output error/i;

export interface CachedRender {
  readonly program: string;
  /** Runs the program to have it print its version. */
  readonly askVersion: () => Promise<string>;
  /** The arguments and a digest of all that the program reads, with no path of the sandbox. */
  readonly input: () => readonly string[];
  readonly sources: () => Sources;
  /** Two such renders in one run may differ, and a check may depend on that. Each then has an entry of its own. */
  readonly mayBeRandom?: boolean;
}

export interface CacheRequest {
  readonly env: Environment;
  readonly readsInput: boolean;
  /** The paths that the configuration may have been read from. */
  readonly configPaths: readonly string[];
}

export function digestOf(content: string | Buffer): string {
  return createHash("sha256").update(content).digest("hex");
}

export class RenderCache {
  readonly tracked: TrackedFiles;
  private readonly asked = new Map<string, Promise<unknown>>();
  private readonly versions = new Map<string, string>();
  private readonly uses = new Map<string, number>();

  constructor(
    private readonly workspace: Workspace,
    private readonly request: CacheRequest,
  ) {
    this.tracked = new TrackedFiles(workspace, request);
  }

  /** Like `render`, it resolves to the program's output, or rejects with its `ProgramError`. */
  async through(cached: CachedRender, render: () => Promise<string>): Promise<string> {
    if (this.store()) await this.learnVersion(cached);
    const key = this.keyOf(cached);
    const known = this.read(key);
    if (known !== undefined) return known;
    try {
      return this.write(key, cached, await render());
    } catch (error) {
      throw this.writeFailure(key, cached, error);
    }
  }

  /** The same for a program that has already rendered through the cache in this run. */
  throughNow(cached: CachedRender, render: () => string): string {
    const key = this.keyOf(cached);
    const known = this.read(key);
    if (known !== undefined) return known;
    try {
      return this.write(key, cached, render());
    } catch (error) {
      throw this.writeFailure(key, cached, error);
    }
  }

  close(): void {
    if (this.asked.size > 0) this.store()?.trim();
  }

  /** Opened on first use, so that a run that renders nothing makes no folder. */
  private readonly store = lazy((): Store | undefined => {
    const { root, git, checkout, untracked } = this.workspace;
    const { env, configPaths } = this.request;
    const home = env.HOME ?? env.USERPROFILE;
    if (!git || !(home || env.XDG_CACHE_HOME)) return undefined;
    const isTracked = (path: string): boolean => {
      const file = checkout.files.get(path);
      return file !== undefined && !untracked.has(file);
    };
    // The configuration gives values to charts.
    if (configPaths.some((path) => existsSync(resolve(root, path)) && !isTracked(path))) return undefined;
    // Some CI systems keep caches inside the checkout, where a pull request could commit entries, or a link to elsewhere.
    const isPlanted = (absolute: string): boolean => {
      const folder = relativePath(root, absolute).toLowerCase();
      const meets = (path: string): boolean => isWithin(path, folder) || isWithin(folder, path);
      return (
        !isOutside(folder) && [...checkout.files.keys()].some((path) => meets(path.toLowerCase()) && isTracked(path))
      );
    };
    const folder = join(cacheFolder([env.XDG_CACHE_HOME], home), "renders");
    const store = isPlanted(folder) ? undefined : Store.open(folder);
    if (!store || isPlanted(store.folder)) return undefined;
    if (store.folder === resolve(folder) && !isOutside(relativePath(root, folder))) store.hideFromGit();
    return store;
  });

  /** The program is asked in each run, because a version manager's shim stays the same file when the version changes. */
  private learnVersion({ program, askVersion }: CachedRender): Promise<unknown> {
    const asking =
      this.asked.get(program) ??
      askVersion().then(
        (version) => this.versions.set(program, `${version}\n${fingerprintOf(program)}`),
        (error: unknown) => {
          if (!(error instanceof RenderError)) throw error;
        },
      );
    this.asked.set(program, asking);
    return asking;
  }

  private keyOf({ program, input, mayBeRandom }: CachedRender): string | undefined {
    const version = this.versions.get(program);
    if (version === undefined) return undefined;
    const key = digestOf(JSON.stringify([FORMAT, version, input()]));
    if (!mayBeRandom) return key;
    const use = this.uses.get(key) ?? 0;
    this.uses.set(key, use + 1);
    return `${key}-${use}`;
  }

  /** An entry is one line with the error as JSON, which is `null` after a success, and then the output. */
  private read(key: string | undefined): string | undefined {
    const entry = key && this.store()?.get(key);
    if (!entry) return undefined;
    reserveMemory(entry.length);
    const end = entry.indexOf("\n");
    const [error, output] = [
      JSON.parse(entry.toString("utf8", 0, end)) as string | null,
      entry.toString("utf8", end + 1),
    ];
    if (error !== null) throw new ProgramError(error, output);
    return output;
  }

  private write(
    key: string | undefined,
    { sources }: CachedRender,
    output: string,
    error: string | null = null,
  ): string {
    if (key && this.tracked.cover(sources())) this.store()?.set(key, `${JSON.stringify(error)}\n${output}`);
    return output;
  }

  private writeFailure(key: string | undefined, cached: CachedRender, error: unknown): unknown {
    if (error instanceof ProgramError && REFUSAL.test(error.output) && !FAULT_OF_MACHINE.test(error.output))
      this.write(key, cached, error.printed, error.output);
    return error;
  }
}

/** Tells apart the builds and the wrappers that print the same version. It is the same after a fresh install. */
function fingerprintOf(program: string): string {
  const { size } = statSync(program);
  return size <= LARGEST_SCRIPT ? digestOf(readFileSync(program)) : String(size);
}
