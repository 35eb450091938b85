import type { RevisionJobs } from "../deployers/discovery.js";
import { isWithin } from "../source/folders.js";
import type { FileCoverage } from "../units/coverage.js";

/** A submodule's files are in another repository, so a new commit of it matters only if something here builds on them. */
export function coverageOfSubmodule(file: string, { jobs, deployerPaths, tree }: RevisionJobs): FileCoverage {
  const isInside = (path: string): boolean => isWithin(path, file);
  const inside = { hasFile: isInside, hasFileIn: isInside, hasMatch: () => false };
  const help = "Check the submodule out, and name its folder as a path beside the others.";
  const isUsed = jobs.some((job) => job.dependsOn(inside)) || deployerPaths().some(({ path }) => isInside(path));
  if (tree.revision.hasFolder(file)) return { file, status: "checked" };
  return isUsed
    ? {
        file,
        status: "unchecked",
        cause: "The files are in a submodule.",
        reason: "It is a submodule whose files are deployed, and they were not read.",
        help,
      }
    : { file, status: "unrelated", reason: "It is a submodule, and nothing here builds on its files.", help };
}
