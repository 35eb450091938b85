// The render cache on disk: one compressed file for each entry. No fault in it may fail a run, so each counts as a miss.
import { randomUUID } from "node:crypto";
import {
  chmodSync,
  lstatSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { makeFolder } from "../../cache.js";
import { LIMITS } from "../../limits.js";

/** A file takes whole blocks of the disk. */
const BLOCK_BYTES = 4096;
/** A full cache is cut down to this share of its limit, so that the next run need not cut it again. */
const KEPT_SHARE = 0.8;

export class Store {
  private addedBytes = 0;

  private constructor(
    readonly folder: string,
    private readonly limitBytes: number,
  ) {}

  /** Returns nothing if the folder cannot be made, or belongs to another user, who could plant entries in it. */
  static open(folder: string, limitBytes: number = LIMITS.cacheBytes): Store | undefined {
    return unlessFailing(() => {
      makeFolder(folder, 0o700);
      const { uid, mode } = statSync(folder);
      if (uid !== (process.getuid?.() ?? uid)) return undefined;
      if ((mode & 0o077) !== 0) chmodSync(folder, 0o700);
      return new Store(realpathSync(folder), limitBytes);
    });
  }

  /** In a checkout, the entries would otherwise count as added files in the next run, and could be committed. */
  hideFromGit(): void {
    unlessFailing(() => writeFileSync(join(this.folder, "..", ".gitignore"), "*\n", { flag: "wx", mode: 0o600 }));
  }

  /** gzip's checksum reveals a damaged entry, and the key at its start one that lies under the wrong name. */
  get(key: string): Buffer | undefined {
    const path = join(this.folder, key);
    const content = unlessFailing(() =>
      lstatSync(path, { throwIfNoEntry: false })?.isFile()
        ? gunzipSync(readFileSync(path), { maxOutputLength: 3 * LIMITS.renderedBytes, chunkSize: 2 ** 17 })
        : undefined,
    );
    if (content?.toString("latin1", 0, key.length) !== key) return undefined;
    unlessFailing(() => utimesSync(path, new Date(), new Date()));
    return content.subarray(key.length);
  }

  /** The entry is renamed into place, so that another run never reads half of it. */
  set(key: string, content: string): void {
    const packed = gzipSync(key + content, { level: 1 });
    if (this.addedBytes + onDisk(packed.length) > this.limitBytes) return;
    this.addedBytes += onDisk(packed.length);
    const draft = join(this.folder, `${key}.${randomUUID()}`);
    unlessFailing(() => {
      try {
        writeFileSync(draft, packed, { mode: 0o600 });
        renameSync(draft, join(this.folder, key));
      } catch {
        rmSync(draft, { force: true });
      }
    });
  }

  /** If this run has added to the cache and that is past its limit, removes the entries that were used longest ago. */
  trim(): void {
    if (this.addedBytes === 0) return;
    this.addedBytes = 0;
    const entries = (unlessFailing(() => readdirSync(this.folder)) ?? []).flatMap((name) => {
      const path = join(this.folder, name);
      const stats = unlessFailing(() => lstatSync(path));
      return stats ? { path, bytes: onDisk(stats.size), usedAt: stats.mtimeMs } : [];
    });
    let total = entries.reduce((sum, { bytes }) => sum + bytes, 0);
    if (total <= this.limitBytes) return;
    for (const { path, bytes } of entries.sort((a, b) => a.usedAt - b.usedAt)) {
      if (total <= this.limitBytes * KEPT_SHARE) return;
      unlessFailing(() => rmSync(path, { force: true }));
      total -= bytes;
    }
  }
}

function onDisk(bytes: number): number {
  return Math.ceil(bytes / BLOCK_BYTES) * BLOCK_BYTES;
}

function unlessFailing<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
