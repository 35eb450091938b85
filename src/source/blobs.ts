import { LIMITS } from "../limits.js";
import { type Git, GitError } from "./git.js";

/** One git command reads the smallest files up to this size in all, and they stay in memory. */
const BATCH_BYTES = 32 * 2 ** 20;
/** A smaller file is always in the batch, because starting git for each would take too long. */
const SMALL_BYTES = 128 * 1024;

export interface Blobs {
  /** Returns nothing for a file over the size limit. */
  readonly get: (id: string) => Buffer | undefined;
}

/** Reads the contents of files from git, by their object ids. One that is not in the batch is read each time it is asked for. */
export function readBlobs(git: Git, ids: readonly string[]): Blobs {
  const wanted = git
    .text(["cat-file", "--batch-check=%(objectname) %(objectsize)"], [...new Set(ids)].join("\n"))
    .split("\n")
    .map((line) => {
      const [id = "", size = ""] = line.split(" ");
      if (size === "missing") throw new GitError(`git does not have the object ${id}. Fetch the base in full.`);
      return { id, size: Number(size) };
    })
    .filter(({ size }) => size <= LIMITS.fileBytes);
  let total = 0;
  const batch = wanted
    .toSorted((a, b) => a.size - b.size)
    .filter(({ size }) => (total += size) <= BATCH_BYTES || size < SMALL_BYTES);
  const output = git.bytes(["cat-file", "--batch"], batch.map(({ id }) => id).join("\n"));
  const contents = new Map<string, Buffer>();
  let offset = 0;
  for (const { id, size } of batch) {
    const start = output.indexOf("\n", offset) + 1;
    contents.set(id, output.subarray(start, start + size));
    offset = start + size + 1;
  }
  const readable = new Set(wanted.map(({ id }) => id));
  return { get: (id) => contents.get(id) ?? (readable.has(id) ? git.bytes(["cat-file", "blob", id]) : undefined) };
}
