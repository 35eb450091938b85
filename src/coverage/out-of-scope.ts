// Gives a status to a file whose findings are not reported.
import type { RevisionJobs } from "../deployers/discovery.js";
import { isWithin } from "../source/folders.js";
import type { FileCoverage } from "../units/coverage.js";

const SKIPPED = "a `vendor`, `testdata` or `node_modules` folder";

export function coverageOutOfScope(file: string, { tree, deployerPaths }: RevisionJobs): FileCoverage {
  const unrelated = (reason: string, help: string): FileCoverage => ({ file, status: "unrelated", reason, help });
  if (tree.isExcluded(file)) return unrelated("It is excluded.", "Take it out of `exclude`.");
  if (tree.reads(file))
    return unrelated("It is outside the paths that are checked.", "Add it to the paths, or to `include`.");

  // Nobody asked for these folders to be skipped, so skipping one that is deployed leaves a gap.
  const help = "Name the folder as a path beside the others, as in `ssa-lint . vendor`.";
  const deployed =
    tree.revision.files.has(file) && /\.(?:ya?ml|json|tpl|tgz)$/.test(file)
      ? deployerPaths().find(
          ({ path, origin }) => isWithin(file, path) && !tree.reads(path) && tree.reports(origin().file.path),
        )
      : undefined;
  if (!deployed) return unrelated(`It lies in ${SKIPPED}, and nothing that is checked reads it.`, help);
  return {
    file,
    status: "unchecked",
    cause: "The files are deployed from a folder that is skipped.",
    reason: `${deployed.title} deploys it from ${SKIPPED}, which is skipped by default.`,
    help,
  };
}
