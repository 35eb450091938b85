// Lists and reads the files on disk.
import { closeSync, constants, fstatSync, lstatSync, openSync, readdirSync, readlinkSync, readSync } from "node:fs";
import { join, posix } from "node:path";
import { refuseOversize, SourceFile, UnreadableFile } from "./file.js";
import type { Git } from "./git.js";
import type { Entry } from "./revision.js";
import { type IndexEntry, SparseFiles } from "./sparse-files.js";

export const LINK_MODE = "120000";
export const SUBMODULE_MODE = "160000";

const NO_FILE = "is not a regular file";

export interface Listing {
  readonly entries: Map<string, Entry>;
  /** Files that are neither committed nor ignored. They count as added, whatever the base is. */
  readonly untracked: readonly string[];
  readonly sparseFiles?: SparseFiles;
}

/** Lists the files that `git add --all` would commit. */
export function listCheckout(git: Git): Listing {
  const entries = new Map<string, Entry>();
  const untracked: string[] = [];
  const absent = new Map<string, IndexEntry>();
  const flags = ["-z", "-t", "--stage", "--cached", "--deleted", "--others", "--exclude-standard"];
  for (const record of git.records(["ls-files", ...flags])) {
    const [tag, mode] = [record[0], record.slice(2, 8)];
    const path = record.slice(tag === "?" ? 2 : record.indexOf("\t") + 1);
    if (tag === "?") untracked.push(path);
    // Tag R means deleted from disk. Tag S means skip-worktree, which a sparse checkout sets, so the file may be
    // absent.
    const needsLook = tag === "?" || tag === "R" || tag === "S" || mode === LINK_MODE;
    const entry = needsLook ? entryOnDisk(git.root, path) : fileOnDisk(git.root, path);
    if (entry && (tag === "?" || mode !== SUBMODULE_MODE)) entries.set(path, entry);
    else entries.delete(path);
    if (tag === "S" && !entry && mode !== SUBMODULE_MODE)
      absent.set(path, { id: record.split(" ")[2] ?? "", isLink: mode === LINK_MODE });
  }
  if (absent.size === 0) return { entries, untracked };
  const sparseFiles = new SparseFiles(git, absent);
  return { entries: new Map([...entries, ...sparseFiles.entries]), untracked, sparseFiles };
}

/** Lists everything at or below `path`. It is for files that git does not list. */
export function* walk(root: string, path: string): Generator<[string, Entry]> {
  const entry = entryOnDisk(root, path);
  if (entry) yield [path, entry];
  else {
    for (const name of namesIn(join(root, path))) {
      if (name !== ".git" && name !== "node_modules") yield* walk(root, posix.join(path, name));
    }
  }
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch {
    // The path is a socket or an unreadable folder, so it holds nothing that this user deploys.
    return [];
  }
}

function entryOnDisk(root: string, path: string): Entry | undefined {
  try {
    const stats = lstatSync(join(root, path));
    if (stats.isSymbolicLink()) return { target: readlinkSync(join(root, path)) };
    return stats.isFile() ? fileOnDisk(root, path) : undefined;
  } catch {
    return hasLostBytes(path) ? fileOnDisk(root, path) : undefined;
  }
}

/** A file name that is not UTF-8 is damaged by decoding, so the file cannot be opened by that name. */
function hasLostBytes(path: string): boolean {
  return path.includes("\ufffd");
}

/**
 * A link or a pipe may have replaced the file since git listed it. These flags neither follow a link nor block on a
 * pipe.
 */
const READ_IN_PLACE = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

function fileOnDisk(root: string, path: string): SourceFile {
  return new SourceFile(path, () => {
    let descriptor: number | undefined;
    try {
      descriptor = openSync(`${root}/${path}`, READ_IN_PLACE);
      const stats = fstatSync(descriptor);
      if (!stats.isFile()) throw new UnreadableFile(NO_FILE);
      refuseOversize(stats.size);
      const bytes = Buffer.allocUnsafe(stats.size);
      return bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, 0));
    } catch (error) {
      if (error instanceof UnreadableFile) throw error;
      if (hasLostBytes(path)) throw new UnreadableFile("has a name that is not UTF-8");
      const { code = "unknown cause" } = error as NodeJS.ErrnoException;
      throw new UnreadableFile(code === "ELOOP" ? NO_FILE : `cannot be read (${code})`);
    } finally {
      if (descriptor !== undefined) closeSync(descriptor);
    }
  });
}
