// Finds what a change does to a chart's files, apart from comments and layout.
import { tracedValueIn } from "../../manifest/traced-value.js";
import { isMapping, isSameValue, type Path, type Value, valueAt } from "../../manifest/value.js";
import { changedLinesOf } from "../../source/changed-lines.js";
import { SourceFile } from "../../source/file.js";
import { isReadable } from "../files.js";
import { type Branch, branchAt, branchesIn, linesOf } from "./branches.js";
import { actionsIn } from "./templates.js";

/**
 * The changed lines of a template, without comments and blank lines. Where lines were only deleted, the last line of
 * code or text before them stands for them.
 */
export function changedTemplateLines(base: SourceFile | undefined, head: SourceFile): number[] {
  const lines = meaningfulLinesOf(head);
  const joined = (file: SourceFile, numbers: readonly number[]): SourceFile =>
    SourceFile.fromText(file.path, numbers.map((line) => file.lineText(line)).join("\n"));
  const before = base && isReadable(base) ? joined(base, meaningfulLinesOf(base)) : undefined;
  return changedLinesOf(before, joined(head, lines)).flatMap((position) => lines[position - 1] ?? []);
}

function meaningfulLinesOf(file: SourceFile): number[] {
  const code = actionsIn(file).flatMap((action) => (action.text === "" ? [] : linesOf(file, action)));
  const text = branchesIn(file).flatMap(({ printedLines }) => [...printedLines]);
  return [...new Set([...code, ...text])].sort((a, b) => a - b);
}

/**
 * The branches of which one must run for a change to this line to show. They are those that print on the line. A line
 * of code alone, such as a condition or an assignment, stands for the branch that is open at its end.
 */
export function branchesOfLine(file: SourceFile, line: number): Branch[] {
  const printing = branchesIn(file).filter(({ printedLines }) => printedLines.has(line));
  if (printing.length > 0) return printing;
  const end = file.offsetOfLine(line) + file.lineText(line).length;
  const unfinished = actionsIn(file).find((action) => action.start < end && end < action.end);
  return [branchAt(file, unfinished?.end ?? end) ?? []].flat();
}

/** The paths of the values that differ between two versions of a values file. A list counts as one value. */
export function changedValuePaths(base: SourceFile | undefined, head: SourceFile | undefined): Path[] {
  const differences = (before: Value | undefined, after: Value | undefined, path: Path): Path[] => {
    if (isSameValue(before, after)) return [];
    if (!isMapping(before) || !isMapping(after)) return [path];
    return Object.keys({ ...before, ...after }).flatMap((key) =>
      differences(valueAt(before, [key]), valueAt(after, [key]), [...path, key]),
    );
  };
  const valuesOf = (file: SourceFile | undefined): Value => (file && tracedValueIn(file).value) ?? {};
  return differences(valuesOf(base), valuesOf(head), []);
}
