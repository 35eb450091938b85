// A change can alter how a file is read or applied without touching it. Such a file is checked as if it had changed.
import { posix } from "node:path";
import { groupBy, memoize } from "../collections.js";
import { DEPLOYERS } from "../deployers/deployers.js";
import type { RevisionJobs } from "../deployers/discovery.js";
import { hasManifestExtension, manifestTextOf } from "../render/files.js";
import { platformApisOf } from "../render/helm/command.js";
import { roleOf } from "../render/renderers.js";
import type { RunContext } from "../run/context.js";
import type { SourceFile } from "../source/file.js";
import type { Revision } from "../source/revision.js";
import type { ApplySettings } from "../units/apply-settings.js";
import { filesWithNames, namesIn, namesLostBy } from "./affected-files.js";
import type { Discovered } from "./discover.js";
import { changesShownPlatform } from "./shown-platform.js";

/** Whether the change edits a setting that holds for the whole repository. */
export function affectsEverything(run: RunContext): boolean {
  const { head, change } = run.workspace;
  if (!change) return false;
  const paths = [...change.paths].filter(hasManifestExtension);
  const changedIn = ({ files }: Revision): SourceFile[] => paths.flatMap((path) => files.get(path) ?? []);
  const namesOpenShift = [head, change.base]
    .flatMap(changedIn)
    .some((file) => manifestTextOf(file).includes("openshift.io"));
  const settingsIn = (revision: Revision): string =>
    JSON.stringify([
      changedIn(revision).flatMap((file) => DEPLOYERS.flatMap((each) => each.repositorySettingsIn?.(file) ?? [])),
      namesOpenShift && platformApisOf(revision),
    ]);
  return run.baseSettings !== undefined || settingsIn(head) !== settingsIn(change.base) || changesShownPlatform(run);
}

export function filesTreatedDifferently({ head, base, changedFiles }: Discovered): string[] {
  if (!base) return [];
  const [plain, plainBefore] = [plainFilesOf(head), plainFilesOf(base)];
  const inputsBefore = new Set(filesAppliedBy(base));
  return [
    ...[...plain].flatMap(([path, applier]) => (plainBefore.get(path) === applier ? [] : path)),
    // Nobody has looked at a file that no kustomization listed, so it may not even parse.
    ...filesAppliedBy(head).filter((path) => !inputsBefore.has(path) && roleOf(path, base.tree).type !== "plain"),
    ...remainingCopies(changedFiles, head, base).filter((path) => plain.has(path)),
  ];
}

/** The files that are deployed as they are written and are in no job, each with how it is applied. */
function plainFilesOf({ plain }: RevisionJobs): Map<string, string> {
  const files = new Map<string, string>();
  for (const unit of plain.units)
    for (const { sourceRoot, applySettings } of unit.documents()) {
      const [earlier = "", own] = [files.get(sourceRoot), summaryOf(applySettings)];
      if (!earlier.includes(own)) files.set(sourceRoot, earlier + own);
    }
  return files;
}

/** A command's reason names its line, which can move while the command stays the same. */
function summaryOf({ declaredBy, reason, applier, fieldManager, recreates, skipsValidation }: ApplySettings): string {
  return declaredBy
    ? JSON.stringify([applier, fieldManager, declaredBy.namespace, recreates, skipsValidation])
    : reason;
}

/** The files that deployers apply as they are written. */
function filesAppliedBy({ deployed }: RevisionJobs): string[] {
  return deployed.flatMap(({ sources }) => sources.flatMap(({ type, covers }) => (type === "stream" ? covers() : [])));
}

/** An object that is declared twice is reported on the changed copy, unless that is gone or not asked for. */
function remainingCopies(changed: readonly string[], { tree }: RevisionJobs, base: RevisionJobs): string[] {
  const copiesOf = memoize((kind: string) =>
    memoize((name: string) => groupBy(filesWithNames([{ kind, name }], tree), (path) => posix.dirname(path))),
  );
  return changed.flatMap((path) =>
    [
      ...namesLostBy(path, tree.revision, base.tree.revision),
      ...(tree.reads(path) && !tree.reports(path) ? namesIn([path], tree.revision) : []),
    ].flatMap(({ kind, name }) => copiesOf(kind)(name).get(posix.dirname(path)) ?? []),
  );
}
