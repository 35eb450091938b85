// Puts together what a stopped run has rendered. A job or a file counts only if both revisions have finished it, so
// that nothing looks added or removed because one side is missing.
import { flatMap } from "../collections.js";
import type { RevisionJobs } from "../deployers/discovery.js";
import { type BothRevisions, withoutRepeats, withStream } from "../deployers/render-jobs.js";
import { repositoryIndexOf } from "../deployers/repository-index.js";
import { candidatesIn } from "../render/files.js";
import { combine, type RenderJob, type RenderResult } from "../render/job.js";
import type { Allowance } from "./allowance.js";
import type { Milestones } from "./milestones.js";

export interface FinishedRenders {
  readonly rendered: BothRevisions<RenderResult>;
  /** Nothing is left out. */
  readonly isWhole: boolean;
  /** The plain files in scope that are left out. */
  readonly leftOutFiles: ReadonlySet<string>;
  /** The jobs of either revision that are left out. */
  readonly leftOutJobs: readonly RenderJob[];
}

/** A plain file, or a job. */
interface Piece {
  readonly path?: string;
  readonly jobId?: string;
  /** The length of the text that is still to be parsed. */
  readonly cost: number;
  readonly parse: () => unknown;
}

export function finishedRendersOf(
  milestones: Milestones,
  listed: BothRevisions<RevisionJobs>,
  allowance: Allowance,
): FinishedRenders | undefined {
  const { selected, results, rendered, paired } = milestones;
  const whole = { isWhole: true, leftOutFiles: new Set<string>(), leftOutJobs: [] };
  if (paired) return { ...whole, rendered: paired.rendered };

  const jobs = { head: (selected ?? listed).head.jobs, base: (selected ?? listed).base?.jobs ?? [] };
  const unfinished = new Set(
    (["head", "base"] as const).flatMap((side) => jobs[side].flatMap(({ id }) => (results[side].has(id) ? [] : id))),
  );
  const ids = new Set([...jobs.head, ...jobs.base].map(({ id }) => id));
  const pieces = allowance.attempt("check", () => [
    ...filesOf(listed),
    ...[...ids].flatMap((id) => (unfinished.has(id) ? [] : jobOf(id, milestones))),
  ]);
  if (!pieces) return undefined;
  // The smallest come first, so that a few huge files do not keep the rest from being checked.
  const unparsed = pieces.filter(({ cost }) => cost > 0).sort((a, b) => a.cost - b.cost);
  const leftOut = unparsed.slice(allowance.attemptEach("parse", unparsed, ({ parse }) => parse()).length);
  if (rendered && leftOut.length === 0) return { ...whole, rendered };

  const leftOutFiles = new Set(leftOut.flatMap(({ path }) => path ?? []));
  const leftOutIds = new Set([...unfinished, ...leftOut.flatMap(({ jobId }) => jobId ?? [])]);
  function partOf(side: "head" | "base", all: RevisionJobs): RenderResult {
    const finished = jobs[side].flatMap(({ id }) => (!leftOutIds.has(id) && results[side].get(id)) || []);
    const { units, notChecked } = combine([all.plainAmong((path) => !leftOutFiles.has(path)), ...finished]);
    return {
      units: [...new Set(units)],
      notChecked: withoutRepeats([...all.notChecked, ...notChecked]),
      writtenObjects: repositoryIndexOf(all.tree).unit,
      deployerPaths: all.deployerPaths,
      refusedFlags: all.refusedFlags,
    };
  }
  return allowance.attempt("check", () => ({
    rendered: {
      head: withStream(partOf("head", listed.head), listed.head.tree),
      base: listed.base && partOf("base", listed.base),
    },
    isWhole: false,
    leftOutFiles,
    leftOutJobs: [...jobs.head, ...jobs.base].filter(({ id }) => leftOutIds.has(id)),
  }));
}

function filesOf({ head, base }: BothRevisions<RevisionJobs>): Piece[] {
  const paths = [...new Set([...head.plain.paths, ...(base?.plain.paths ?? [])])].filter(head.tree.isInScope);
  return paths.map((path) => {
    const files = [head, base].flatMap((side) => side?.tree.revision.files.get(path) ?? []);
    const unparsed = flatMap(files, candidatesIn).filter(({ isParsed }) => !isParsed);
    return { path, cost: lengthOf(unparsed), parse: () => unparsed.map((document) => document.objects()) };
  });
}

function jobOf(jobId: string, { results }: Milestones): Piece {
  const units = [results.head, results.base].flatMap((side) => side.get(jobId)?.units ?? []);
  const documents = flatMap(units, (unit) => unit.documents());
  return { jobId, cost: lengthOf(documents), parse: () => documents.map((document) => document.manifests()) };
}

function lengthOf(documents: readonly { readonly text: string }[]): number {
  return documents.reduce((sum, { text }) => sum + text.length, 0);
}
