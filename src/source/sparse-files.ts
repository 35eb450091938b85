// Reads the files that a sparse checkout leaves off the disk from git. They are deployed like any other, so a change
// to one of them must be checked, and an autoscaler or a Kustomize base among them must be seen.
import { posix } from "node:path";
import { lazy } from "../collections.js";
import { type Blobs, readBlobs } from "./blobs.js";
import { refuseOversize, SourceFile, UnreadableFile } from "./file.js";
import { ancestorsOf } from "./folders.js";
import { type Git, GitError } from "./git.js";
import type { Entry } from "./revision.js";

export interface IndexEntry {
  readonly id: string;
  readonly isLink: boolean;
}

/** Each batch is one request to the server, and its paths must fit on a command line. */
const BATCH_SIZE = 2000;
const MANIFEST_NAME = /\.(?:ya?ml|json)$|(?:^|\/)Kustomization$/i;

export class SparseFiles {
  readonly entries = new Map<string, Entry>();
  /** Reads the contents of a path together with those of the paths that it was fetched with. */
  private readonly batches = new Map<string, () => Blobs>();
  /** After one failure nothing more is fetched, because each try could wait for the network again. */
  private isOffline = false;

  constructor(
    private readonly git: Git,
    private readonly absent: ReadonlyMap<string, IndexEntry>,
  ) {
    // The targets of links are needed at once, to list the files behind them.
    for (const links of inBatches([...absent].flatMap(([path, { isLink }]) => (isLink ? path : [])))) {
      this.isOffline ||= git.ask(this.fetchCommand(links)) === undefined;
      this.addBatch(links);
    }
    for (const [path, entry] of absent) this.entries.set(path, this.entryOf(path, entry));
  }

  /**
   * Fetches all manifests and charts in few requests, even excluded ones, which are read to see whether a fix is safe.
   * Any other file, such as the input of a ConfigMap generator, is fetched only if it is read. If this rejects, the
   * files that it missed are unreadable.
   */
  async fetchManifests(signal?: AbortSignal): Promise<void> {
    const paths = [...this.absent.keys()];
    const charts = new Set(paths.flatMap((path) => (posix.basename(path) === "Chart.yaml" ? posix.dirname(path) : [])));
    const isInChart = (path: string): boolean => ancestorsOf(path).some((folder) => charts.has(folder));
    for (const batch of inBatches(paths.filter((path) => MANIFEST_NAME.test(path) || isInChart(path)))) {
      try {
        await this.git.overNetwork(this.fetchCommand(batch), signal);
      } catch (error) {
        this.isOffline = true;
        throw error;
      }
      this.addBatch(batch);
    }
  }

  /** To count the lines of a diff, git first fetches all the contents that it lacks, in one request. */
  private fetchCommand(paths: readonly string[]): string[] {
    const flags = ["--cached", "--shortstat", "--no-renames", "--no-ext-diff", "--no-textconv"];
    return ["diff", ...flags, this.emptyTree(), "--", ...paths.map((path) => `:(literal)${path}`)];
  }

  private readonly emptyTree = lazy(() => this.git.text(["hash-object", "-t", "tree", "--stdin"], ""));

  private addBatch(paths: readonly string[]): void {
    if (this.isOffline) return;
    const ids = paths.flatMap((path) => this.absent.get(path)?.id ?? []);
    const contents = lazy(() => readBlobs(this.git, ids));
    for (const path of paths) this.batches.set(path, contents);
  }

  private entryOf(path: string, { id, isLink }: IndexEntry): Entry {
    const read = (): Buffer => {
      const content = (this.batches.get(path)?.() ?? this.readAlone(id)).get(id);
      refuseOversize(content?.length ?? Infinity);
      return content as Buffer;
    };
    return isLink && this.batches.has(path) ? { target: read().toString() } : new SourceFile(path, read);
  }

  private readAlone(id: string): Blobs {
    try {
      if (!this.isOffline) return readBlobs(this.git, [id]);
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      this.isOffline = true;
    }
    throw new UnreadableFile("is outside the sparse checkout, and git could not fetch it");
  }
}

function inBatches(paths: readonly string[]): string[][] {
  return Array.from({ length: Math.ceil(paths.length / BATCH_SIZE) }, (_, index) =>
    paths.slice(index * BATCH_SIZE, (index + 1) * BATCH_SIZE),
  );
}
