// Opens the revisions that a run compares: the working tree, the head and the base.
import { realpathSync } from "node:fs";
import { posix } from "node:path";
import { lazy } from "../collections.js";
import { SetupError } from "../errors.js";
import { SourceFile } from "./file.js";
import { isOutside, isWithin, relativePath } from "./folders.js";
import type { Environment, Git } from "./git.js";
import { isGlob, matcherOf } from "./globs.js";
import { History, mergeBaseOf } from "./history.js";
import { changedPaths, type Entry, Revision } from "./revision.js";
import type { SparseFiles } from "./sparse-files.js";
import { repositoryOf, targetOf } from "./targets.js";
import { listCheckout, type Listing, walk } from "./working-tree.js";

export interface WorkspaceRequest {
  readonly signal?: AbortSignal;
  readonly cwd: string;
  readonly env: Environment;
  /** Replaces `env` for the git commands in the repository. No other program gets it, so it may hold a token. */
  readonly gitEnv?: Environment;
  /** Files, folders and globs, relative to `cwd`. */
  readonly paths: readonly string[];
  /** Compare with the merge base of this ref. */
  readonly base?: string;
  /** The commit to check when the checkout is a different one, such as a pull request's merge commit. */
  readonly head?: string;
}

export interface Change {
  readonly base: Revision;
  readonly baseCommit: string;
  /** The base branch as it is now, which may be ahead of the merge base. */
  readonly baseTip: () => Revision;
  readonly paths: ReadonlySet<string>;
  /** The changed submodules. They are no files, so `paths` lacks them. */
  readonly submodules: readonly string[];
}

export interface Workspace {
  readonly root: string;
  readonly git: Git | undefined;
  readonly history: History | undefined;
  /** The files that a sparse checkout leaves off the disk. The revisions include them. */
  readonly sparseFiles?: SparseFiles;
  readonly head: Revision;
  /** The working tree. On a pull request it is the merge of the head into the base branch. */
  readonly checkout: Revision;
  readonly change: Change | undefined;
  /** The files on disk that git does not track. */
  readonly untracked: ReadonlySet<SourceFile>;
  /** The requested paths, relative to the root. */
  readonly patterns: readonly string[];
  /** The `patterns` that exist on disk, and so are not treated as globs. */
  readonly names: ReadonlySet<string>;
}

/** `generated` names files that git ignores and that are to be read all the same. */
export function openWorkspace(request: WorkspaceRequest, generated: readonly string[] = []): Workspace {
  const cwd = realpathSync(request.cwd);
  const targets = request.paths.map((path) => targetOf(cwd, path));
  const git = repositoryOf(cwd, targets, request.gitEnv ?? request.env)?.with({ signal: request.signal });
  const root = git?.root ?? cwd;
  const patterns = targets.map(({ pattern }) => relativePath(root, pattern));
  const starts = targets.map(({ start }) => relativePath(root, start));

  const { entries, untracked, sparseFiles }: Listing = git
    ? listCheckout(git)
    : { entries: new Map<string, Entry>(), untracked: [] };
  const walksRoot = !git && starts.some((start) => !isOutside(start));
  // If the user names a path that git does not list, such as ignored build output or a submodule, read it from disk.
  const unlisted = starts.filter((start) => start !== "." && !hasPathWithin(entries, start));
  const extra = new Map(
    [...(walksRoot ? ["."] : []), ...unlisted, ...generated].flatMap((start) => [...walk(root, start)]),
  );
  const built = builtDependencies(root, entries).filter(([path]) => !entries.has(path));
  const checkout = new Revision(new Map([...built, ...entries, ...extra]));
  const outsideGit = [
    ...untracked.map((path) => entries.get(path)),
    ...built.map(([, entry]) => entry),
    ...extra.values(),
  ];
  const history = git && new History(git);
  const { head, change } = revisionsOf(request, history, checkout, [...untracked, ...extra.keys()]);

  // A path needs to exist in only one revision, because the change may add or remove a path that a workflow names.
  const revisions = [checkout, head, ...(change ? [change.base] : [])];
  const names = new Set(patterns.filter((pattern, index) => pattern === starts[index]));
  patterns.forEach((pattern, index) => {
    if (names.has(pattern) || revisions.some(({ files }) => [...files.keys()].some(matcherOf([pattern])))) return;
    const path = request.paths[index] ?? "";
    throw new SetupError(isGlob(path) ? `no file matches "${path}".` : `"${path}" does not exist.`);
  });
  return {
    root,
    git,
    history,
    sparseFiles,
    checkout,
    head,
    change,
    patterns,
    names,
    untracked: new Set(outsideGit.filter((entry) => entry instanceof SourceFile)),
  };
}

/** `uncommitted` lists the files that are in no commit, and so must be removed from the base. */
function revisionsOf(
  request: WorkspaceRequest,
  history: History | undefined,
  checkout: Revision,
  uncommitted: readonly string[],
): Pick<Workspace, "head" | "change"> {
  if (request.base === undefined && request.head === undefined) return { head: checkout, change: undefined };
  if (!history)
    throw new SetupError(`a base needs a git repository, and ${request.cwd} is not in one, or git is not installed.`);
  const { git } = history;
  const head = request.head ? checkout.with(history.changesTowards(request.head, "HEAD")) : checkout;
  if (request.base === undefined) return { head, change: undefined };
  const baseCommit = mergeBaseOf(git, request.base, request.head);
  const added = uncommitted.map((path) => [path, undefined] as const);
  const revisionAt = (commit: string): Revision =>
    checkout.with(new Map([...added, ...history.changesTowards(commit)]));
  const base = revisionAt(baseCommit);
  const baseTip = lazy(() => revisionAt(git.commitOf(request.base ?? "") ?? baseCommit));
  const submodules = head.files.has(".gitmodules") ? history.submodulesChangedSince(baseCommit, request.head) : [];
  return { head, change: { base, baseCommit, baseTip, submodules, paths: changedPaths(base, head) } };
}

function hasPathWithin(entries: ReadonlyMap<string, Entry>, start: string): boolean {
  if (entries.has(start)) return true;
  for (const [path, entry] of entries)
    if (isWithin(path, start) || ("target" in entry && isWithin(start, path))) return true;
  return false;
}

/**
 * Finds the archives that `helm dependency build` leaves in `charts/`. Git ignores them, but a chart may need them to
 * render.
 */
function builtDependencies(root: string, entries: ReadonlyMap<string, Entry>): [string, Entry][] {
  const folders = [...entries.keys()].flatMap((path) =>
    path.endsWith("Chart.yaml") ? posix.join(path, "../charts") : [],
  );
  return folders.flatMap((folder) =>
    [...walk(root, folder)].filter(([path]) => path.endsWith(".tgz") && posix.dirname(path) === folder),
  );
}
