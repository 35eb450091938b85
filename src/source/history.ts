import { lazy } from "../collections.js";
import { SetupError } from "../errors.js";
import { readBlobs } from "./blobs.js";
import { refuseOversize, SourceFile } from "./file.js";
import type { Git } from "./git.js";
import type { Entry } from "./revision.js";
import { LINK_MODE, SUBMODULE_MODE } from "./working-tree.js";

const ABSENT_MODE = "000000";
const RAW_DIFF = ["--raw", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules=dirty"];

export function mergeBaseOf(git: Git, ref: string, head = "HEAD"): string {
  const mergeBase = git.ask(["merge-base", "--end-of-options", `${ref}^{commit}`, head]);
  if (mergeBase) return mergeBase;
  if (!git.commitOf(ref)) {
    const remedy = git.commitOf("HEAD") ? "Fetch it, or check its name." : "There is no commit yet, so give no base.";
    throw new SetupError(`the base "${ref}" is not a commit in this repository. ${remedy}`);
  }
  const remedy = git.isShallow() ? " This clone is shallow: run `git fetch --unshallow` first." : "";
  throw new SetupError(`"${ref}" and ${head} have no commit in common.${remedy}`);
}

/** Reads other commits as differences from the working tree, without checking them out. */
export class History {
  private readonly entries = new Map<string, Entry>();

  private readonly comparisons: string[][] = [];

  constructor(readonly git: Git) {}

  /**
   * In a partial clone, fetches the content of the files that differ. Reading them would fetch it too, but one by one,
   * and in a synchronous call that neither a signal nor the timeout can end.
   */
  async fetchContents(signal?: AbortSignal): Promise<void> {
    if (this.comparisons.length === 0 || !this.git.isPartial()) return;
    const flags = ["--shortstat", "--no-renames", "--no-ext-diff", "--no-textconv"];
    for (const commits of this.comparisons) await this.git.overNetwork(["diff", ...flags, ...commits, "--"], signal);
  }

  /** The submodules that `head` (by default the working tree) adds or moves to another commit. */
  submodulesChangedSince(commit: string, head?: string): string[] {
    const records = this.git.records(["diff", ...RAW_DIFF, commit, ...(head ? [head] : []), "--"]);
    return records.filter((_, index) => index % 2 === 1 && records[index - 1]?.split(" ")[1] === SUBMODULE_MODE);
  }

  /** Returns the entries that turn `from` (by default the working tree) into `commit`. `undefined` means a deletion. */
  changesTowards(commit: string, from?: string): Map<string, Entry | undefined> {
    const commits = from ? [commit, from] : [commit];
    this.comparisons.push(commits);
    const records = this.git.records(["diff", ...RAW_DIFF, ...commits, "--"]);
    const blobs = new Map<string, { mode: string; id: string }>();
    const changes = new Map<string, Entry | undefined>();
    for (let index = 0; index < records.length; index += 2) {
      const [mode = "", , id = ""] = (records[index] ?? "").slice(1).split(" ");
      const path = records[index + 1] ?? "";
      if (mode === ABSENT_MODE || mode === SUBMODULE_MODE) changes.set(path, undefined);
      else blobs.set(path, { mode, id });
    }
    const contents = lazy(() =>
      readBlobs(
        this.git,
        [...blobs.values()].map(({ id }) => id),
      ),
    );
    for (const [path, { mode, id }] of blobs) {
      const read = (): Buffer => {
        const content = contents().get(id);
        refuseOversize(content?.length ?? Infinity);
        return content as Buffer;
      };
      const key = `${id} ${path}`;
      const entry =
        this.entries.get(key) ?? (mode === LINK_MODE ? { target: read().toString() } : new SourceFile(path, read));
      this.entries.set(key, entry);
      changes.set(path, entry);
    }
    return changes;
  }
}
