// The render stage: runs the selected jobs, and then the releases that their objects declare.
import { groupBy } from "../collections.js";
import { combine, type RenderJob, type RenderResult } from "../render/job.js";
import { renderStream } from "../render/plain.js";
import type { RenderRecord } from "../render/record.js";
import type { RunContext, Tree } from "../run/context.js";
import type { NotChecked } from "../units/not-checked.js";
import type { Manifest, Unit } from "../units/unit.js";
import type { AddedReleases } from "./deployer.js";
import { DEPLOYERS, withRepositorySettings } from "./deployers.js";
import type { RevisionJobs } from "./discovery.js";
import { repositoryIndexOf } from "./repository-index.js";

export interface BothRevisions<Part> {
  readonly head: Part;
  readonly base?: Part;
}

/** What is to be rendered of one revision. */
export interface SelectedJobs {
  readonly all: RevisionJobs;
  readonly jobs: readonly RenderJob[];
  /** These are rendered only to see whether they declare the same objects for the same cluster. */
  readonly sameClusterJobs: readonly RenderJob[];
  readonly includesRelease: (unit: Unit, release: Manifest) => boolean;
}

/** Is told of each step as it is done, because the run may be stopped before the last. */
export interface RenderObserver {
  onListed(jobs: BothRevisions<RevisionJobs>): void;
  onSelected(jobs: BothRevisions<SelectedJobs>): void;
  onRendered(job: RenderJob, result: RenderResult, tree: Tree): void;
}

export async function render(
  selected: BothRevisions<SelectedJobs>,
  run: RunContext,
  observer?: RenderObserver,
): Promise<BothRevisions<RenderResult>> {
  // The plain files are parsed first, so that their findings do not depend on the slowest job.
  for (const side of [selected.head, selected.base]) side?.all.plain.parse();
  observer?.onSelected(selected);
  const [head, base] = await Promise.all([
    renderRevision(selected.head, observer),
    selected.base && renderRevision(selected.base, observer),
  ]);
  return { head: withStream(head, run), base };
}

export function withStream(head: RenderResult, { stream, applySettingsAt }: RunContext): RenderResult {
  if (!stream) return head;
  // Standard input is a repository of its own: settings in it hold for it alone.
  const settingsAt = withRepositorySettings(applySettingsAt, { files: () => [stream], jobs: () => [] });
  return combine([head, renderStream(stream, settingsAt)]);
}

export async function renderRevision(
  { all, jobs, sameClusterJobs, includesRelease }: SelectedJobs,
  observer?: RenderObserver,
): Promise<RenderResult> {
  const { tree, plain } = all;
  const results = await Promise.all(
    jobs.map(async (job) => {
      const result = await renderWithRecords(job);
      observer?.onRendered(job, result, tree);
      return result;
    }),
  );
  const rendered = combine([plain, ...results]);
  const units = [...new Set(rendered.units)];
  const released: AddedReleases[] = [];
  // One deployer follows another, because a ResourceSet makes HelmReleases.
  for (const deployer of DEPLOYERS) {
    const added = units.flatMap(
      (unit) => deployer.addReleases?.(unit, (release) => includesRelease(unit, release), tree) ?? [],
    );
    released.push(...(await Promise.all(added)));
  }
  const sameCluster = await Promise.all(sameClusterJobs.map((job) => job.render()));
  return {
    units,
    writtenObjects: repositoryIndexOf(tree).unit,
    sameClusterUnits: sameCluster.flatMap((result) => result.units),
    releases: released.flatMap(({ releases }) => releases),
    deployerPaths: () => [all, ...released].flatMap(({ deployerPaths }) => deployerPaths?.() ?? []),
    refusedFlags: all.refusedFlags,
    notChecked: withoutRepeats([all, rendered, ...released].flatMap(({ notChecked }) => notChecked)),
    records: [...results, ...released].flatMap(({ records }) => records),
  };
}

async function renderWithRecords(job: RenderJob): Promise<RenderResult & { records: readonly RenderRecord[] }> {
  const result = await job.render();
  const { units, notChecked } = result;
  const records = result.records ?? [
    { root: job.id, dependsOn: job.dependsOn, isRendered: units.length > 0, notChecked },
  ];
  return { ...result, records };
}

/** Overlays that share a base all report what could not be checked in it. One report is enough. */
export function withoutRepeats(notChecked: readonly NotChecked[]): NotChecked[] {
  const keyOf = ({ type, reason, origin, unit, content }: NotChecked): string =>
    [type, reason, origin.file.path, origin.start, type === "failed" && unit?.id, content].join("\n");
  return [...groupBy(notChecked, keyOf).values()].map(([first]) => first);
}
