// The entry in DEPLOYERS for the commands in workflows, GitLab CI, Makefiles and shell scripts.
import { memoize } from "../../collections.js";
import type { PathMatcher } from "../../source/globs.js";
import type { Revision } from "../../source/revision.js";
import type { Deployer } from "../deployer.js";
import { pathsMatching } from "../steps/files.js";
import { discoverSteps } from "../steps/jobs.js";
import type { DeployStep } from "../steps/step.js";
import { runsIn } from "./runs.js";
import { stepsOfRuns } from "./steps.js";

export const COMMANDS: Deployer = {
  name: "commands",
  discoverIn: (tree) => discoverSteps(tree.revision.once(stepFinder)(tree.reads), tree),
  missingPathsIn: (revision, reads) =>
    revision
      .once(stepFinder)(reads)
      .flatMap(({ targets, isForTests }) => (isForTests ? [] : targets))
      .flatMap((target) => (target.type === "files" || target.type === "kustomization" ? target.path : []))
      .filter((path) => pathsMatching(path, revision).length === 0),
};

function stepFinder(revision: Revision): (reads: PathMatcher) => DeployStep[] {
  return memoize((reads: PathMatcher) => stepsOfRuns(runsIn(revision, reads), revision));
}
