// A whole run would judge a custom resource by a CRD from any remote chart. A change cannot wait for hundreds of them.
import type { BothRevisions } from "../deployers/render-jobs.js";
import type { RenderResult } from "../render/job.js";
import type { Tree } from "../run/context.js";
import { changedObjectsIn } from "../scope/changed-objects.js";
import { fetchingFilesIn, MAX_SEARCHED, mayComeFromAnyChart, withoutCrd } from "../scope/third-party.js";
import type { FileCoverage } from "../units/coverage.js";
import { titleOf } from "../units/unit.js";

export function coverageOfUnsearchedCrds(rendered: BothRevisions<RenderResult>, tree: Tree): FileCoverage[] {
  const wereAllRendered = !tree.hasBase || tree.isInScope === tree.reports;
  if (wereAllRendered || tree.once(fetchingFilesIn).length <= MAX_SEARCHED) return [];
  const { edited, reshaped } = changedObjectsIn(rendered);
  return withoutCrd(
    edited.filter((object) => reshaped.has(object)),
    rendered.head,
    tree,
  )
    .filter((object) => mayComeFromAnyChart(object) && tree.isTouched(object.file) && tree.reports(object.file))
    .map((object) => ({
      file: object.file,
      status: "partial",
      cause: "There are too many remote charts to search for a CRD.",
      reason: `${titleOf(object)} was not checked against its CRD. A remote chart may hold that, but there are over ${MAX_SEARCHED} to search.`,
      help: "Keep a copy of the CRD in the repository, or run without a base.",
    }));
}
