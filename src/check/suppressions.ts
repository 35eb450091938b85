import type { SourceFile } from "../source/file.js";
import type { Problem } from "./problem.js";

export interface Suppression {
  readonly rule: string;
  /** Where the comment is. */
  readonly line: number;
  /** The line that it silences. */
  readonly target: number;
}

const MARK = "ssa-lint-ignore";
const COMMENT = /(?:^|\s)#\s*ssa-lint-ignore:?[ \t]+([\w-]+(?:[ \t]*,[ \t]*[\w-]+)*)/;

const found = new WeakMap<SourceFile, Suppression[]>();

/** A comment on a line of its own is for the next line that is neither a comment nor blank. */
export function suppressionsIn(file: SourceFile): Suppression[] {
  let suppressions = found.get(file);
  if (suppressions) return suppressions;
  suppressions = [];
  const lines = file.text.includes(MARK) ? file.text.split("\n") : [];
  let target = lines.length;
  for (let line = lines.length; line > 0; line--) {
    const text = lines[line - 1] ?? "";
    if (!/^\s*(?:- +)?(?:#|$)/.test(text)) target = line;
    for (const rule of COMMENT.exec(text)?.[1]?.split(",") ?? [])
      suppressions.push({ rule: rule.trim(), line, target });
  }
  found.set(file, suppressions.reverse());
  return suppressions;
}

export function isSuppressedInSource(problem: Problem): boolean {
  const { file, start, isUnreadable } = problem.origin();
  return (
    !isUnreadable &&
    suppressionsIn(file).some(({ rule, target }) => rule === problem.rule.id && target === file.positionAt(start).line)
  );
}
