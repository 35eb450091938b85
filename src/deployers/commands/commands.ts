// The entry in DEPLOYERS for the commands in workflows, GitLab CI, Makefiles and shell scripts.
import { memoize } from "../../collections.js";
import { hasManifestExtension } from "../../render/files.js";
import type { Tree } from "../../run/context.js";
import type { PathMatcher } from "../../source/globs.js";
import { changedPaths, type Revision } from "../../source/revision.js";
import type { Deployer } from "../deployer.js";
import { pathsMatching } from "../steps/files.js";
import { discoverSteps } from "../steps/jobs.js";
import type { DeployStep } from "../steps/step.js";
import { gitlabFilesOf } from "./gitlab-files.js";
import { mayHoldCommands } from "./relevant-files.js";
import type { Run } from "./run.js";
import { runsIn } from "./runs.js";
import { stepsOfRuns } from "./steps.js";

export const COMMANDS: Deployer = {
  name: "commands",
  discoverIn: (tree) => discoverSteps(revisionToRead(tree).once(stepFinder)(tree.reads), tree),
  missingPathsIn: (revision, reads) =>
    revision
      .once(stepFinder)(reads)
      .flatMap(({ targets }) => targets)
      .flatMap((target) => (target.type === "files" || target.type === "kustomization" ? target.path : []))
      .filter((path) => pathsMatching(path, revision).length === 0),
};

function stepFinder(revision: Revision): (reads: PathMatcher) => DeployStep[] {
  return memoize((reads: PathMatcher) => stepsOfRuns(revision.once(runFinder)(reads), revision));
}

function runFinder(revision: Revision): (reads: PathMatcher) => Run[] {
  return memoize((reads: PathMatcher) => runsIn(revision, reads));
}

export function runsOf(tree: Tree): Run[] {
  return revisionToRead(tree).once(runFinder)(tree.reads);
}

/**
 * Most changes only edit manifests. The base then has the head's commands, and they name the same files. So has a copy
 * of the head in which a fix is tried, or from which the search for deployers has left out some kustomizations.
 */
function revisionToRead({ revision, isHead, workspace: { head, change } }: Tree): Revision {
  if (revision === head) return head;
  const isEditedManifest = (path: string): boolean =>
    hasManifestExtension(path) &&
    !mayHoldCommands(path) &&
    !gitlabFilesOf(head).includes(path) &&
    head.files.has(path) &&
    (isHead || revision.files.has(path));
  const paths = revision === change?.base ? change.paths : changedPaths(revision, head);
  return [...paths].every(isEditedManifest) ? head : revision;
}
