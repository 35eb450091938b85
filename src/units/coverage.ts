// How much of a file was checked. Render jobs say it for the files that they read, and `coverage/coverage.ts` sums it up.
import type { LineRange } from "../source/changed-lines.js";

/** Why a file, or a part of it, was not checked. */
export interface Gap {
  /**
   * The cause as a short sentence that names no file, such as "The chart is in a remote repository." Reports put the
   * files with the same cause on one line.
   */
  readonly cause: string;
  /** A full sentence about this file. */
  readonly reason: string;
  /** The one step that would get it checked. */
  readonly help: string;
  /** The lines that were not checked, where that is known. With a base, these are changed lines only. */
  readonly lines?: readonly LineRange[];
}

export type FileCoverage = { readonly file: string } & (
  | { readonly status: "checked" }
  | ({ readonly status: "partial" | "unchecked" } & Gap)
  | { readonly status: "unrelated"; readonly reason: string; readonly help: string }
);

export function hasGap(entry: FileCoverage): entry is FileCoverage & Gap {
  return entry.status === "partial" || entry.status === "unchecked";
}
