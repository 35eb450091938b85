// Finds `# ssa-lint-ignore` comments. Files are read line by line, because a chart's template is not YAML.
import { memoizeWeakly } from "../collections.js";
import { fileSizeError } from "../manifest/size.js";
import { valueAt } from "../manifest/value.js";
import type { SourceFile } from "../source/file.js";
import { type Line, outlineOf } from "./outline.js";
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

/** A comment on a line of its own is for the next line that has content. */
export const suppressionsIn = memoizeWeakly((file: SourceFile): Suppression[] => {
  const suppressions: Suppression[] = [];
  const lines = file.text.includes(MARK) && !fileSizeError(file.text) ? outlineOf(file) : [];
  let target: Line | undefined;
  for (const line of lines.toReversed()) {
    if (line.role !== "filler") target = line;
    // A comment inside a block scalar, such as an inline patch, can only suppress a line of that block.
    const isComment = line.block === undefined || line.block === target?.block;
    const match = (isComment ? COMMENT.exec(line.text) : null) ?? COMMENT.exec(`# ${line.templateComment}`);
    for (const rule of match?.[1]?.split(",") ?? [])
      suppressions.push({ rule: rule.trim(), line: line.number, target: target?.number ?? lines.length });
  }
  return suppressions.reverse();
});

export function isSuppressedInSource(problem: Problem): boolean {
  return suppressionsOf(problem).length > 0;
}

/** The comments that silence a problem. */
export function suppressionsOf(problem: Problem): Suppression[] {
  const { file, start, isUnreadable } = problem.origin();
  const all = isUnreadable ? [] : suppressionsIn(file);
  if (all.length === 0) return [];
  // Only comments in the problem's own document count. A file may have thousands of others.
  const lines = outlineOf(file);
  const { line } = file.positionAt(start);
  let [first, last] = [line, line];
  while (first > 1 && lines[first - 2]?.role !== "separator") first--;
  while (last < lines.length && lines[last]?.role !== "separator") last++;
  return all.filter(
    (suppression) =>
      suppression.target >= first &&
      suppression.line <= last &&
      suppression.rule === problem.rule.id &&
      silences(suppression, problem),
  );
}

function silences(suppression: Suppression, problem: Problem): boolean {
  const { file, start } = problem.origin();
  const { line, column } = file.positionAt(start);
  if (suppression.line <= line && line <= suppression.target) return true;

  // A problem of the whole object, or of a missing field, has no line of its own. So a comment near it counts too.
  const { manifest, path } = problem;
  if (!manifest || !path || (path.length > 0 && valueAt(manifest.body, path) !== undefined)) return false;
  const lines = outlineOf(file);
  const header = ["apiVersion", "kind"].map((key) => manifest.trace([key])).filter((origin) => origin.file === file);
  const tops = [topOfDocument(lines, line), ...header.map((origin) => file.positionAt(origin.start).line)];
  if (tops.includes(suppression.target)) return true;
  if (path.length === 0) return false;

  // The finding is placed on the missing field's parent or, for a top-level field, on the first key of the document.
  const indent = valueAt(manifest.body, path.slice(0, 1)) === undefined ? column - 1 : column;
  const isPast = (other: Line): boolean =>
    other.role === "separator" || (other.role === "content" && other.indent < indent);
  const end = lines.slice(line).find(isPast) ?? { number: Infinity, role: "separator" };
  return (
    line < suppression.line &&
    suppression.line < end.number &&
    (suppression.target < end.number ||
      end.role === "separator" ||
      (lines[suppression.line - 1]?.indent ?? 0) >= indent)
  );
}

function topOfDocument(lines: readonly Line[], inside: number): number | undefined {
  const separator = lines.slice(0, inside).findLastIndex(({ role }) => role === "separator");
  return lines.slice(separator + 1).find(({ role }) => role === "content")?.number;
}
