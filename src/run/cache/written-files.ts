// Remembers a digest of each file in the sandbox, from which the keys of the render cache are made.
import { sep } from "node:path";
import { compareText } from "../../collections.js";
import { digestOf } from "./render-cache.js";

export class WrittenFiles {
  private readonly digests = new Map<string, string>();
  /** The paths below each folder at the top of the sandbox. */
  private readonly folders = new Map<string, { paths: string[]; digest?: string }>();

  add(path: string, content: string | Buffer, home: string): void {
    this.digests.set(path, digestOf(content));
    const end = path.indexOf(sep, home.length + 1);
    if (end < 0) return;
    const paths = this.folders.get(path.slice(0, end))?.paths ?? [];
    paths.push(path);
    this.folders.set(path.slice(0, end), { paths });
  }

  /** The digest of a file, or of all the files in a folder that the sandbox has reserved. */
  digestOf(path: string): string | undefined {
    const folder = this.folders.get(path);
    if (!folder) return this.digests.get(path);
    return (folder.digest ??= this.digestOfFiles(folder.paths, path));
  }

  /** A digest of the contents of these files, and of their paths below `folder`. One that is absent counts as that. */
  digestOfFiles(paths: readonly string[], folder: string): string {
    const sorted = [...new Set(paths)].sort(compareText);
    return digestOf(JSON.stringify(sorted.map((path) => [path.slice(folder.length), this.digests.get(path)])));
  }
}
