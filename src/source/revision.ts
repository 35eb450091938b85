import { posix } from "node:path";
import { lazy, type Once, onceFor } from "../collections.js";
import { SourceFile, UnreadableFile } from "./file.js";
import { ancestorsOf, isWithin } from "./folders.js";

export interface Link {
  readonly target: string;
}

export type Entry = SourceFile | Link;

/** A linked folder can contain further links. These limits end loops and bound the number of files. */
const LINK_DEPTH = 4;
const MAX_LINKED_FILES = 100_000;

/**
 * A repository's files at one commit, or in the working tree. Symbolic links are resolved among these files and never
 * on disk, so they cannot lead out of the repository. A link maps to its target file, where findings are reported.
 */
export class Revision {
  readonly files: ReadonlyMap<string, SourceFile>;
  /** Caches indexes of these files, such as the graph of kustomizations. */
  readonly once: Once<Revision> = onceFor(() => this);

  constructor(private readonly entries: ReadonlyMap<string, Entry>) {
    this.files = followLinks(entries);
  }

  /** Returns the files below a folder, keyed by their path relative to it. */
  filesIn(folder: string): Map<string, SourceFile> {
    if (folder === ".") return new Map(this.files);
    return new Map(
      this.byFolder()
        .get(folder)
        ?.map(([path, file]) => [path.slice(folder.length + 1), file]),
    );
  }

  hasFolder(folder: string): boolean {
    return this.byFolder().has(folder);
  }

  folders(): Iterable<string> {
    return this.byFolder().keys();
  }

  /** Returns the paths of the files with one of these names, in any folder. */
  pathsNamed(names: readonly string[]): string[] {
    return [...this.files.keys()].filter((path) => names.includes(path.slice(path.lastIndexOf("/") + 1)));
  }

  private readonly byFolder = lazy(() => {
    const index = new Map<string, [string, SourceFile][]>();
    for (const entry of this.files) {
      for (const folder of ancestorsOf(entry[0])) {
        const entries = index.get(folder);
        if (entries) entries.push(entry);
        else index.set(folder, [entry]);
      }
    }
    return index;
  });

  /** Returns a copy with some entries replaced. `undefined` removes an entry. */
  with(changes: ReadonlyMap<string, Entry | undefined>): Revision {
    const entries = new Map(this.entries);
    for (const [path, entry] of changes) {
      if (entry) entries.set(path, entry);
      else entries.delete(path);
    }
    return new Revision(entries);
  }
}

/** The paths that were added, removed or changed. */
export function changedPaths(base: Revision, head: Revision): Set<string> {
  const changed = new Set<string>();
  for (const [path, file] of head.files) if (base.files.get(path) !== file) changed.add(path);
  for (const path of base.files.keys()) if (!head.files.has(path)) changed.add(path);
  return changed;
}

const brokenLinks = new WeakMap<Link, SourceFile>();

function followLinks(entries: ReadonlyMap<string, Entry>): Map<string, SourceFile> {
  const files = new Map<string, SourceFile>();
  const links: [string, Link][] = [];
  for (const [path, entry] of entries) {
    if (entry instanceof SourceFile) files.set(path, entry);
    else links.push([path, entry]);
  }
  const most = files.size + MAX_LINKED_FILES;
  const unresolved = new Map(links);
  for (let round = 0, size = -1; round < LINK_DEPTH && size !== files.size; round++) {
    size = files.size;
    for (const [path, link] of links) {
      if (files.size > most || posix.isAbsolute(link.target)) continue;
      const target = posix.join(posix.dirname(path), link.target).replace(/\/$/, "");
      if (isWithin(path, target)) continue;
      for (const [name, file] of filesAt(files, target)) {
        files.set(path + name.slice(target.length), file);
        unresolved.delete(path);
      }
    }
  }
  for (const [path, link] of unresolved) {
    const brokenLink = brokenLinks.get(link) ?? new SourceFile(path, refuseLink);
    brokenLinks.set(link, brokenLink);
    files.set(path, brokenLink);
  }
  return files;
}

function filesAt(files: ReadonlyMap<string, SourceFile>, target: string): [string, SourceFile][] {
  const file = files.get(target);
  if (file) return [[target, file]];
  const prefix = `${target}/`;
  return [...files].filter(([path]) => path.startsWith(prefix));
}

function refuseLink(): never {
  throw new UnreadableFile("is a link that does not lead to a file in the repository");
}
