// Reads a pull request's diff from GitHub. GitHub accepts comments only on lines of its own diff, which can differ from
// git's.
import type { Api } from "./api.js";

/** A range of lines, including both ends. */
export interface Lines {
  readonly first: number;
  readonly last: number;
}

/** One hunk of a diff. Line numbers are those of the head. */
export interface Hunk {
  readonly first: number;
  readonly texts: string[];
  readonly added: number[];
  /** The lines above and below each deletion. */
  readonly besideDeletion: number[];
}

/** The hunks by file path. A file is absent if it is not in the pull request, or if GitHub gives no `patch` for it. */
export type Diff = ReadonlyMap<string, readonly Hunk[]>;

export const MAX_LISTED_FILES = 3000;

/** Fetches pages only until all of `paths` have been seen. */
export async function fetchDiff({ octokit, repo }: Api, pull: number, paths: Iterable<string>): Promise<Diff> {
  const diff = new Map<string, Hunk[]>();
  const missing = new Set(paths);
  if (missing.size === 0) return diff;
  const pages = octokit.paginate.iterator(octokit.rest.pulls.listFiles, { ...repo, pull_number: pull, per_page: 100 });
  for await (const { data } of pages) {
    for (const { filename, patch } of data) if (missing.delete(filename) && patch) diff.set(filename, hunksOf(patch));
    if (missing.size === 0) break;
  }
  return diff;
}

export function hunksOf(patch: string): Hunk[] {
  const hunks: Hunk[] = [];
  for (const row of patch.split("\n")) {
    const start = /^@@ -\S+ \+(\d+)/.exec(row)?.[1];
    if (start !== undefined) hunks.push({ first: Number(start), texts: [], added: [], besideDeletion: [] });
    const hunk = hunks.at(-1);
    if (!hunk) continue;
    const line = hunk.first + hunk.texts.length;
    if (row.startsWith("-") && hunk.besideDeletion.at(-1) !== line - 1) hunk.besideDeletion.push(line, line - 1);
    if (row.startsWith("+")) hunk.added.push(line);
    if (/^[+ ]/.test(row)) hunk.texts.push(row.slice(1).replace(/\r$/, ""));
  }
  return hunks;
}

/** A deleted file's patch is one hunk with all of its lines, and none at the head. */
export function showsDeletedFile(diff: Diff, path: string): boolean {
  return diff.get(path)?.[0]?.first === 0;
}

/** The text of these lines, if one hunk holds them all. */
export function textsAt(diff: Diff, path: string, { first, last }: Lines): string[] | undefined {
  const hunk = diff.get(path)?.find((hunk) => hunk.first <= first && last < hunk.first + hunk.texts.length);
  return hunk?.texts.slice(first - hunk.first, last - hunk.first + 1);
}

/**
 * The changed line in the range that is nearest to `goal`. Within a hunk, an added line wins over a line next to a
 * deletion.
 */
export function nearestChange(diff: Diff, path: string, { first, last }: Lines, goal: number): number | undefined {
  const hunks = diff.get(path) ?? [];
  const isUsable = (line: number): boolean =>
    first <= line && line <= last && textsAt(diff, path, { first: line, last: line }) !== undefined;
  const distance = (hunk: Hunk): number => Math.max(0, hunk.first - goal, goal - (hunk.first + hunk.texts.length - 1));
  for (const hunk of hunks.toSorted((a, b) => distance(a) - distance(b))) {
    for (const lines of [hunk.added, hunk.besideDeletion]) {
      const [nearest] = lines.filter(isUsable).sort((a, b) => Math.abs(a - goal) - Math.abs(b - goal));
      if (nearest !== undefined) return nearest;
    }
  }
  return undefined;
}
