// Checks what a stopped run has rendered. An object is left alone if a part that is missing could change its findings.
import { check, type CheckResult } from "../check/check.js";
import type { Problem } from "../check/problem.js";
import { lazy } from "../collections.js";
import { releasesIn } from "../deployers/deployers.js";
import type { RevisionJobs } from "../deployers/discovery.js";
import type { BothRevisions } from "../deployers/render-jobs.js";
import { textOf } from "../render/files.js";
import { type PairedObjects, pairObjects } from "../scope/affected-objects.js";
import type { Manifest } from "../units/unit.js";
import type { Allowance } from "./allowance.js";
import type { FinishedRenders } from "./finished-renders.js";
import type { Milestones } from "./milestones.js";

export interface FinishedChecks {
  readonly checked: CheckResult;
  readonly judged: readonly Manifest[];
  /** The objects that were rendered, but not judged in full. */
  readonly open: readonly Manifest[];
}

export function finishedChecksOf(
  { checked, paired, judged, run }: Milestones,
  renders: FinishedRenders,
  listed: BothRevisions<RevisionJobs>,
  allowance: Allowance,
): FinishedChecks | undefined {
  if (checked && paired) return { checked, judged: paired.objects.candidates, open: [] };
  const { rendered, isWhole, leftOutFiles } = renders;
  const objects = paired?.objects ?? (run && allowance.attempt("check", () => pairObjects(rendered, run)));
  if (!objects || !run) return undefined;

  // The object at which the check was cut off may be the one that takes forever.
  const stuck = paired && objects.candidates.find((manifest) => !judged.has(manifest));
  const mayJudge = isWhole ? () => true : independenceTest(objects, renders, listed);
  const wanted = allowance.attempt("check", () =>
    objects.candidates.filter((each) => each !== stuck && mayJudge(each)).sort((a, b) => a.text.length - b.text.length),
  );
  const checkOnly = (candidates: readonly Manifest[]): CheckResult =>
    check({ ...objects, candidates }, rendered, run, judged);
  const result =
    allowance.attempt("check", () => wanted && checkOnly(wanted)) ??
    allowance.attempt("trace", () => checkOnly([...judged.keys()]));
  if (!result) return undefined;

  // Another object can release a claim of such a rule, and among plain files that object may be left out.
  const isInDoubt = ({ manifest, rule }: Problem): boolean =>
    leftOutFiles.size > 0 && manifest?.unit.type === "plain" && rule.claims.some(({ except }) => except);
  return {
    checked: { ...result, problems: result.problems.filter((problem) => !isInDoubt(problem)) },
    judged: [...judged.keys()],
    open: [
      ...objects.candidates.filter((manifest) => !judged.has(manifest)),
      ...result.problems.filter(isInDoubt).flatMap(({ manifest }) => manifest ?? []),
    ],
  };
}

/** Returns a test of whether an object's findings are the same with and without what is left out. */
function independenceTest(
  { definitionOf, baseVersionOf }: PairedObjects,
  { leftOutJobs, leftOutFiles }: FinishedRenders,
  { head, base }: BothRevisions<RevisionJobs>,
): (manifest: Manifest) => boolean {
  const headIds = new Set(head.jobs.map(({ id }) => id));
  const lacksRemovedJob = leftOutJobs.some(({ id }) => !headIds.has(id));
  const hasReleases = lazy(() => [head, base ?? head].some(({ tree }) => tree.once(releasesIn).length > 0));
  const changedAtBase = lazy(() =>
    [...(head.tree.workspace.change?.paths ?? [])].flatMap((path) => base?.tree.revision.files.get(path) ?? []),
  );
  const mayHaveMoved = ({ name, file, unit }: Manifest): boolean =>
    (unit.type !== "plain" && (lacksRemovedJob || hasReleases())) ||
    changedAtBase().some((each) => each.path !== file && hasWord(textOf(each), name));

  return (manifest) => {
    const { unit, sourceRoot } = manifest;
    // What is left out may hold a nearer copy of the CRD, or patch it.
    const crd = definitionOf(manifest);
    const hasOwnCrd = crd?.unit === unit && (unit.type !== "plain" || leftOutFiles.size === 0);
    if (crd && !hasOwnCrd) return false;
    if (!base) return true;
    const before = baseVersionOf(manifest);
    return before ? before.unit.id === unit.id && before.sourceRoot === sourceRoot : !mayHaveMoved(manifest);
  };
}

function hasWord(text: string, word: string): boolean {
  for (let at = text.indexOf(word); at >= 0 && word !== ""; at = text.indexOf(word, at + 1))
    if (!/\w/.test((text[at - 1] ?? "") + (text[at + word.length] ?? ""))) return true;
  return false;
}
