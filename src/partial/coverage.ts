// Says of each file how much of it a stopped run has checked.
import { compareText } from "../collections.js";
import { coverageOutOfScope } from "../coverage/out-of-scope.js";
import { coverageOfUnread } from "../coverage/unread.js";
import { releasesIn } from "../deployers/deployers.js";
import type { RevisionJobs } from "../deployers/discovery.js";
import { hasManifestExtension } from "../render/files.js";
import type { RenderJob } from "../render/job.js";
import type { RunContext } from "../run/context.js";
import { searchAmong } from "../source/path-set.js";
import { type FileCoverage, type Gap, hasGap } from "../units/coverage.js";
import type { FinishedChecks } from "./finished-checks.js";
import type { FinishedRenders } from "./finished-renders.js";
import type { Milestones } from "./milestones.js";

export const GAPS = {
  timeout: {
    cause: "The run was stopped at its timeout.",
    reason: "The run was stopped at its timeout.",
    help: "Raise the timeout, or check fewer paths.",
  },
  memory: {
    cause: "The run was stopped at its memory limit.",
    reason: "The run was stopped before the files and renders filled Node's memory.",
    help: "Check fewer paths in one run, exclude what is not deployed, or raise `--max-old-space-size` in `NODE_OPTIONS`.",
  },
} satisfies Record<string, Gap>;

/** Lists every file that the run was about as unchecked. It reads none, so it needs neither time nor memory. */
export function allUnchecked(run: RunContext, gap: Gap): FileCoverage[] {
  const { workspace, stream, reports, isNamed } = run;
  const mayBeDeployed = (path: string): boolean =>
    reports(path) && (hasManifestExtension(path) || /\.(?:tpl|gotmpl)$/.test(path) || isNamed(path));
  const paths = workspace.change ? [...workspace.change.paths] : [...workspace.head.files.keys()].filter(mayBeDeployed);
  return [...paths, ...(stream ? [stream.path] : [])]
    .sort(compareText)
    .map((file) => ({ file, status: "unchecked", ...gap }));
}

interface Finished extends FinishedRenders, FinishedChecks {
  /** Something is left that may concern any file, such as the dry run. */
  readonly lacksStage: boolean;
}

/** Raises the status of the files that were checked, in full or in part. */
export function withFinishedFiles(
  unchecked: readonly FileCoverage[],
  { rendered, isWhole, leftOutFiles, leftOutJobs, checked, judged, open, lacksStage }: Finished,
  { selected, results, plan }: Milestones,
  head: RevisionJobs,
): FileCoverage[] {
  const { tree } = head;
  const { change } = tree.workspace;
  const filesReadBy = searchAmong(unchecked.map(({ file }) => file));
  const leftOutIds = new Set(leftOutJobs.map(({ id }) => id));
  const finishedJobs = (selected?.head.jobs ?? []).filter(({ id }) => !leftOutIds.has(id));
  const openUnits = new Set(open.map(({ unit }) => unit));
  // Only the coverage stage can tell which lines of a chart were printed, or what a failed render leaves unchecked.
  const isOpen = ({ id, coverageOf }: RenderJob): boolean => {
    const { units = [], notChecked = [] } = results.head.get(id) ?? {};
    return coverageOf !== undefined || notChecked.length > 0 || units.some((unit) => openUnits.has(unit));
  };
  const begun = new Set([...judged.map(({ file }) => file), ...finishedJobs.flatMap(filesReadBy)]);
  const unfinished = new Set([
    ...leftOutFiles,
    ...[...leftOutJobs, ...finishedJobs.filter(isOpen)].flatMap(filesReadBy),
    ...(isWhole ? [] : tree.once(releasesIn).flatMap((release) => [release.file, ...filesReadBy(release)])),
    ...head.deployed.flatMap(({ id, specs }) =>
      leftOutIds.has(id) ? specs.map(({ declaredBy }) => declaredBy.file) : [],
    ),
    ...rendered.head.notChecked.map(({ origin }) => origin.file.path),
    ...[...open, ...checked.gaps].map(({ file }) => file),
  ]);
  const plainFiles = new Set(head.plain.paths);

  const coverage = unchecked.map((entry): FileCoverage => {
    const { file } = entry;
    if (!hasGap(entry)) return entry;
    // The plan looks at what a file held before, and a new file held nothing.
    const lacksPlan = change !== undefined && !plan && change.base.files.has(file);
    if (begun.has(file))
      return unfinished.has(file) || lacksPlan || lacksStage
        ? { ...entry, status: "partial" }
        : { file, status: "checked" };
    if (unfinished.has(file) || !tree.revision.files.has(file)) return entry;
    if (!tree.reports(file)) return coverageOutOfScope(file, head);
    if (hasManifestExtension(file) && (!plainFiles.has(file) || lacksPlan)) return entry;
    return coverageOfUnread(file, tree);
  });
  return change ? coverage : coverage.filter(hasGap);
}
