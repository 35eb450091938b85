import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join, posix } from "node:path";
import { refuseOversize, SourceFile, UnreadableFile } from "./file.js";
import type { Git } from "./git.js";
import type { Entry } from "./revision.js";

export const LINK_MODE = "120000";
export const SUBMODULE_MODE = "160000";

export interface Listing {
  readonly entries: Map<string, Entry>;
  /** Neither committed nor ignored: part of the change, whatever the base. */
  readonly untracked: readonly string[];
}

/** What git would commit with `add --all`. */
export function listCheckout(git: Git): Listing {
  const entries = new Map<string, Entry>();
  const untracked: string[] = [];
  const flags = ["-z", "-t", "--stage", "--cached", "--deleted", "--others", "--exclude-standard"];
  for (const record of git.records(["ls-files", ...flags])) {
    const [tag, mode] = [record[0], record.slice(2, 8)];
    const path = record.slice(tag === "?" ? 2 : record.indexOf("\t") + 1);
    if (tag === "?") untracked.push(path);
    // R is deleted from disk; S is left out by a sparse checkout, or only marked so.
    const needsLook = tag === "?" || tag === "R" || tag === "S" || mode === LINK_MODE;
    const entry = needsLook ? entryOnDisk(git.root, path) : fileOnDisk(git.root, path);
    if (entry && (tag === "?" || mode !== SUBMODULE_MODE)) entries.set(path, entry);
    else entries.delete(path);
  }
  return { entries, untracked };
}

/** Everything at or below `path`, for what git does not list. */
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
    // A socket, or a folder of another user's: nothing that this user deploys.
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

/** A name that is not UTF-8 cannot be opened again once it is text. */
function hasLostBytes(path: string): boolean {
  return path.includes("\ufffd");
}

function fileOnDisk(root: string, path: string): SourceFile {
  return new SourceFile(path, () => {
    try {
      const stats = lstatSync(join(root, path));
      if (!stats.isFile()) throw new UnreadableFile("is not a regular file");
      refuseOversize(stats.size);
      return readFileSync(join(root, path));
    } catch (error) {
      if (error instanceof UnreadableFile) throw error;
      if (hasLostBytes(path)) throw new UnreadableFile("has a name that is not UTF-8");
      throw new UnreadableFile(`cannot be read (${(error as NodeJS.ErrnoException).code ?? "unknown cause"})`);
    }
  });
}
