// The coverage stage: says of each changed file how much of it was checked, from what the renders read and printed.
import type { CheckResult } from "../check/check.js";
import { compareText, flatMap, groupBy } from "../collections.js";
import type { BothRevisions, SelectedJobs } from "../deployers/render-jobs.js";
import { documentsOf } from "../manifest/document.js";
import { holdsObjects, isReadable } from "../render/files.js";
import type { RenderResult } from "../render/job.js";
import type { RenderRecord } from "../render/record.js";
import type { Tree } from "../run/context.js";
import { changedLinesOf, rangesOf } from "../source/changed-lines.js";
import { searchAmong } from "../source/path-set.js";
import { type FileCoverage, hasGap } from "../units/coverage.js";
import { keyOfNotChecked, type NotChecked } from "../units/not-checked.js";
import { blame, entriesInPlace } from "./blame.js";
import { coverageOfVersionChanges } from "./dependency-versions.js";
import { coverageOutOfScope } from "./out-of-scope.js";
import { filesReadAmong } from "./readers.js";
import { coverageOfSubmodule } from "./submodules.js";
import { coverageOfUnread } from "./unread.js";
import { coverageOfUnsearchedCrds } from "./unsearched-crds.js";
import { gapOf } from "./wording.js";

/** With a base, this lists every changed path. Without one, it lists only the files that have a gap. */
export async function coverageOf(
  selected: BothRevisions<SelectedJobs>,
  rendered: BothRevisions<RenderResult>,
  { gaps }: Pick<CheckResult, "gaps">,
  policyFiles: readonly string[],
): Promise<FileCoverage[]> {
  const { tree } = selected.head.all;
  const { change } = tree.workspace;
  const paths = change ? [...change.paths] : [...tree.revision.files.keys()].filter(tree.reports);
  const printed = new Set(flatMap(rendered.head.units, (unit) => unit.objectsInScope()).map(({ file }) => file));
  const blamed = blame(rendered, paths, printed, tree).filter(
    ({ file, entry }) => tree.reports(file) || tree.reports(entry.origin.file.path),
  );
  const renderedFiles = filesRendered(rendered, change ? paths : [...new Set(blamed.map(({ file }) => file))], tree);

  const earlier = new Set(rendered.base?.notChecked.filter(({ type }) => type === "command").map(keyOfNotChecked));
  const answers = groupBy<FileCoverage, string>(
    [
      ...flatMap(entriesInPlace(rendered.head), (entry) =>
        entry.type === "command" ? coverageOfCommand(entry, earlier, tree) : coverageInPlace(entry, printed, tree),
      ),
      ...flatMap(blamed, ({ file, entry, rendered: rest }): FileCoverage[] => {
        const isCoveredElsewhere = rest === "unknown" && (renderedFiles.has(file) || printed.has(file));
        // A whole run would otherwise list every base that one broken overlay shares with the working ones.
        if (isCoveredElsewhere && !change && file !== entry.origin.file.path) return [];
        const status = rest === "the rest" || isCoveredElsewhere || entry.lines ? "partial" : "unchecked";
        return [{ file, status, ...gapOf(entry, file, tree.rules) }];
      }),
      ...coverageOfVersionChanges(rendered, tree),
      ...coverageOfUnsearchedCrds(rendered, tree),
      ...gaps
        .filter(({ file }) => (tree.isTouched(file) && tree.isInScope(file)) || file === tree.stream?.path)
        .map((gap) => ({ status: "partial" as const, ...gap })),
      ...(change?.submodules ?? []).map((path) => coverageOfSubmodule(path, selected.head.all)),
      ...(await answersOfJobs(selected.head, paths)),
    ],
    ({ file }) => file,
  );

  /** A manifest whose objects are all removed or commented out is as good as deleted. */
  function wasEmptied(file: string): boolean {
    const base = selected.base?.all.tree;
    return (
      base !== undefined &&
      !holdsObjects(tree.revision.files.get(file)) &&
      holdsObjects(base.revision.files.get(file)) &&
      coverageOfUnread(file, base).status === "checked"
    );
  }

  function coverageAt(file: string): FileCoverage {
    if (tree.isExcluded(file)) return coverageOutOfScope(file, selected.head.all);
    const answer = answers.get(file)?.reduce(merged);
    if (answer && hasGap(answer)) return answer;
    if (renderedFiles.has(file) || policyFiles.includes(file)) return { file, status: "checked" };
    // It may have been rendered all the same, but then its findings were not reported.
    if (!tree.reports(file)) return coverageOutOfScope(file, selected.head.all);
    if (answer?.status === "checked" || selected.head.all.commandFiles.has(file)) return { file, status: "checked" };
    const unread = coverageOfUnread(file, tree.revision.files.has(file) ? tree : (selected.base?.all.tree ?? tree));
    // A ytt template parses as YAML, so it gives objects, but they are not the ones that get deployed.
    if (hasGap(unread)) return answer ?? unread;
    // The objects of a symbolic link come from its target.
    if (printed.has(tree.revision.files.get(file)?.path ?? file) || wasEmptied(file))
      return { file, status: "checked" };
    return answer ?? unread;
  }

  const coverage = [...new Set([...paths, ...answers.keys()])].sort(compareText).map(coverageAt);
  return change ? coverage : coverage.filter(hasGap);
}

/**
 * The files among `paths` that a render has read, if it worked and its findings in them are reported. A deleted file
 * counts if it was read at the base.
 */
function filesRendered({ head, base }: BothRevisions<RenderResult>, paths: readonly string[], tree: Tree): Set<string> {
  const filesReadBy = filesReadAmong(paths, tree);
  const reported = ({ root, sourceRoot = root }: RenderRecord, files: readonly string[]): readonly string[] =>
    tree.reports(sourceRoot) ? files : files.filter(tree.reports);
  const working = (head.records ?? []).filter(({ isRendered }) => isRendered);
  const readAtBase = flatMap(base?.records ?? [], (record) => reported(record, filesReadBy(record)));
  return new Set([
    ...flatMap(working, (record) => reported(record, [...filesReadBy(record), ...(record.settingsFiles ?? [])])),
    ...readAtBase.filter((path) => !tree.revision.files.has(path)),
  ]);
}

async function answersOfJobs({ jobs }: SelectedJobs, paths: readonly string[]): Promise<FileCoverage[]> {
  const search = searchAmong(paths);
  return (await Promise.all(jobs.map(async (job) => (await job.coverageOf?.(search(job))) ?? []))).flat();
}

/** Such an entry concerns only the document that it is in, so an edit to another document of the file is checked. */
function coverageInPlace(entry: NotChecked, printed: ReadonlySet<string>, tree: Tree): FileCoverage[] {
  const { file, start } = entry.origin;
  const { path } = file;
  if (!(tree.isTouched(path) && tree.isInScope(path)) && file !== tree.stream) return [];
  const gap = { file: path, ...gapOf(entry, path, tree.rules) };
  const documents =
    entry.type !== "template" && entry.type !== "tooManyFindings" && isReadable(file) ? documentsOf(file) : [];
  const document = documents.findLast((each) => each.start <= start);
  if (!document || !printed.has(path)) return [{ ...gap, status: printed.has(path) ? "partial" : "unchecked" }];
  const [first, last] = [document.start, document.start + document.text.trimEnd().length].map(
    (offset) => file.positionAt(offset).line,
  );
  const before = tree.workspace.change?.base.files.get(path);
  const lines = changedLinesOf(before && isReadable(before) ? before : undefined, file).filter(
    (line) => line >= (first ?? 1) && line <= (last ?? 1),
  );
  return lines.length > 0 ? [{ ...gap, status: "partial", lines: rangesOf(lines) }] : [];
}

/** A command that the base could not follow either is no gap of this change. */
function coverageOfCommand(entry: NotChecked, earlier: ReadonlySet<string>, tree: Tree): FileCoverage[] {
  const { file } = entry.origin;
  if (!tree.reports(file.path) || earlier.has(keyOfNotChecked(entry))) return [];
  return [{ file: file.path, status: "partial", ...gapOf(entry, file.path, tree.rules) }];
}

/** Sums up two answers about one file. The first gap gives the reason. */
function merged(first: FileCoverage, second: FileCoverage): FileCoverage {
  if (!hasGap(first) && !hasGap(second)) return first.status === "checked" ? first : second;
  if (!hasGap(first)) return merged(second, first);
  if (second.status === "checked" && first.status === "unchecked") return { ...first, status: "partial" };
  if (first.status === "partial" && first.lines && hasGap(second) && second.lines) {
    const lines = [...first.lines, ...second.lines].flatMap(([from, to]) =>
      Array.from({ length: to - from + 1 }, (_, index) => from + index),
    );
    return { ...first, lines: rangesOf(lines) };
  }
  return first.status === "partial" && second.status === "unchecked" && first.cause === second.cause ? second : first;
}
