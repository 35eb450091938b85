// Paths here are relative to the repository's root, with forward slashes. The root itself is ".".
import { posix, relative, sep } from "node:path";
import { memoize } from "../collections.js";

export function relativePath(root: string, absolute: string): string {
  return relative(root, absolute).replaceAll(sep, "/") || ".";
}

export function isOutside(path: string): boolean {
  return path === ".." || path.startsWith("../") || /^(\/|[a-z]:)/i.test(path);
}

export function isWithin(path: string, folder: string): boolean {
  return folder === "." || path === folder || path.startsWith(`${folder}/`);
}

/** Lists the folders that contain `path`, innermost first. */
export const ancestorsOf = memoize((path: string): readonly string[] => {
  const parent = posix.dirname(path);
  return parent === path ? [] : withAncestors(parent);
});

const withAncestors = memoize((folder: string): readonly string[] => [folder, ...ancestorsOf(folder)]);

/** Finds the items that are nearest to a file in the folder tree, without comparing every pair. */
export class FolderIndex<Item> {
  private readonly shallowest = new Map<string, { depth: number; items: Item[] }>();

  private readonly totals = new Map<string, number>();

  constructor(items: Iterable<Item>, pathOf: (item: Item) => string) {
    for (const item of items) {
      const path = pathOf(item);
      [path, ...ancestorsOf(path)].forEach((place, depth) => {
        this.totals.set(place, (this.totals.get(place) ?? 0) + 1);
        const best = this.shallowest.get(place);
        if (!best || depth < best.depth) this.shallowest.set(place, { depth, items: [item] });
        else if (depth === best.depth) best.items.push(item);
      });
    }
  }

  /** Prefers items in the same file, then those under the deepest shared folder, and among those the least nested. */
  nearest(path: string): readonly Item[] {
    return this.match(path).items;
  }

  /**
   * Like `nearest`. `isContested` means that several items lie in other folders, so that the choice among them is a
   * guess.
   */
  match(path: string): { items: readonly Item[]; isContested: boolean } {
    for (const place of [path, ...ancestorsOf(path)]) {
      const best = this.shallowest.get(place);
      if (best) return { items: best.items, isContested: best.depth > 1 && (this.totals.get(place) ?? 0) > 1 };
    }
    return { items: [], isContested: false };
  }
}

export const folderOf = memoize((path: string): string => posix.join(".", path, ".").replace(/\/$/, ""));
