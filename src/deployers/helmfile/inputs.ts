// The files that a helmfile reads. Only the revision is searched, so no path leads out of the repository.
import { posix } from "node:path";
import { Minimatch } from "minimatch";
import { compareText, memoize } from "../../collections.js";
import { isReadable, textOf } from "../../render/files.js";
import type { Tree } from "../../run/context.js";
import type { SourceFile } from "../../source/file.js";
import { folderOf, isOutside } from "../../source/folders.js";
import type { Revision } from "../../source/revision.js";

export const STATE_FILE = /\.ya?ml(?:\.gotmpl)?$/;

/** Go's `filepath.Glob` knows only `*`, `?` and `[...]`. */
const GO_GLOB = { dot: true, nobrace: true, noglobstar: true, noext: true, nonegate: true, nocomment: true };

/** Notes each file that is read, so that a change to it selects the release. */
export class Inputs {
  private readonly own = new Set<string>();

  constructor(
    readonly tree: Tree,
    private readonly parent?: Inputs,
  ) {}

  get paths(): string[] {
    return [...new Set([...(this.parent?.paths ?? []), ...this.own])];
  }

  get ownPaths(): string[] {
    return [...this.own];
  }

  /** For a part that reads all of these files, and further ones that are its own. */
  branch(): Inputs {
    return new Inputs(this.tree, this);
  }

  read(path: string | undefined): SourceFile | undefined {
    const file = path === undefined ? undefined : this.tree.revision.files.get(path);
    if (path !== undefined && file) this.own.add(path);
    return file && isReadable(file) ? file : undefined;
  }

  /** The files that match a pattern, in the order in which helmfile takes them. */
  glob(pattern: string): string[] {
    return this.tree.revision.once(globberIn)(pattern);
  }
}

function globberIn(revision: Revision): (pattern: string) => string[] {
  return memoize((pattern: string) => {
    const wildcard = pattern.search(/[*?[]/);
    if (wildcard < 0) return revision.files.has(pattern) ? [pattern] : [];
    const [folder, matcher] = [posix.dirname(`${pattern.slice(0, wildcard)}*`), new Minimatch(pattern, GO_GLOB)];
    const paths = [...revision.filesIn(folder).keys()].map((name) => posix.join(folder, name));
    return paths.filter((path) => matcher.match(path)).sort(compareText);
  });
}

/** The path in the repository. There is none for an address, an absolute path, or one that leads out. */
export function pathFrom(folder: string, written: string): string | undefined {
  const path = folderOf(posix.join(folder, written));
  return posix.isAbsolute(written) || /::|:\/\//.test(written) || isOutside(path) ? undefined : path;
}

/** The files that a helmfile's text seems to name, for one that cannot be loaded. A template stands for any name. */
export function filesNamedIn(path: string, file: SourceFile, inputs: Inputs): string[] {
  const text = textOf(file).replace(/\{\{[^{}\n]*\}\}/g, "*");
  const named = text.match(/(?<![\w./*-])[./]*\w[\w./*-]*\.(?:ya?ml|gotmpl)\b/g) ?? [];
  return named.flatMap((written) => inputs.glob(pathFrom(posix.dirname(path), written) ?? ""));
}
