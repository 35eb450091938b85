// A pull request as GitHub derives it from the repository. It shares no code with the Action's reading of a patch.
import { execFileSync } from "node:child_process";
import { CLEAN_ENV } from "../repo.js";
import type { NewComment } from "./contract.js";

export interface ChangedFile {
  filename: string;
  patch?: string;
}

const HUNK_HEADER = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/gm;

export class PullRequest {
  /** Files whose diff counts as too large to show. */
  readonly withoutPatch = new Set<string>();

  constructor(private readonly repository: string) {}

  get head(): string {
    return this.git("rev-parse", "change").trim();
  }

  commits(): string[] {
    return this.git("rev-list", "main..change").split("\n");
  }

  files(commit = "change"): ChangedFile[] {
    const names = this.git("diff", "--name-only", "-z", `main...${commit}`).split("\0").slice(0, -1);
    const diffs = this.git("diff", `main...${commit}`)
      .split(/(?<=^|\n)diff --git /)
      .slice(1);
    return names.map((filename, index) => ({
      filename,
      patch: this.withoutPatch.has(filename) ? undefined : /(?<=\n)@@ [^]*(?=\n$)/.exec(diffs[index])?.[0],
    }));
  }

  /** Whether one hunk holds all of each comment's lines, on the comment's side. */
  holds(commit: string, comments: NewComment[]): boolean {
    const files = this.files(commit).slice(0, 3000);
    return comments.every(({ path, line, start_line = line, side }) =>
      [...(files.find(({ filename }) => filename === path)?.patch ?? "").matchAll(HUNK_HEADER)].some((header) => {
        const [start, length = "1"] = header.slice(side === "LEFT" ? 1 : 3);
        return Number(start) <= start_line && line < Number(start) + Number(length);
      }),
    );
  }

  /** Where a line of an earlier commit is now; `null` once it has changed. */
  follower(commit: string, path: string): (line: number) => number | null {
    const diff = this.git("diff", "--unified=0", "--no-renames", commit, "change", "--", `:(literal)${path}`);
    return (line) => {
      let shift = 0;
      for (const [, start, removed = "1", , added = "1"] of diff.matchAll(HUNK_HEADER)) {
        if (line < Number(start) + Number(removed === "0")) break;
        if (line < Number(start) + Number(removed)) return null;
        shift += Number(added) - Number(removed);
      }
      return line + shift;
    };
  }

  private git(...args: string[]): string {
    return execFileSync("git", args, { cwd: this.repository, env: CLEAN_ENV, encoding: "utf8", maxBuffer: Infinity });
  }
}
