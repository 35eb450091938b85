// A client-side deploy deletes every field that the last deploy had and this one lacks, whoever wrote the live value.
// Deleting a line can therefore wipe a controller's certificate or token, unless one step comes first.
import { groupBy } from "../collections.js";
import { deployerOf } from "../deployers/deployers.js";
import { pointerOf } from "../deployers/field-selectors.js";
import { asClientSide, helmMethodOf, managedReleaseOf } from "../deployers/helm-method.js";
import { mappingAt, type Path, withValue } from "../manifest/value.js";
import { targetOf } from "../rules/bindings.js";
import type { Claim } from "../rules/claims.js";
import { applierOf } from "../units/apply-settings.js";
import type { Manifest } from "../units/unit.js";
import { codeBlock, shellWord } from "../words.js";
import type { Problem } from "./problem.js";

/** What keeps the live value when the field leaves the manifest. A server-side apply needs no such step. */
export function stepBeforeDeleting(manifest: Manifest, path: Path): string | undefined {
  if (helmMethodOf(manifest) === "server-side") return undefined;
  const release = managedReleaseOf(manifest);
  if (release) return release.stepBeforeDeleting;
  const command =
    applierOf(manifest).mergeFor?.(manifest.groupKind) === "last-applied" ? forgetCommand(manifest, path) : undefined;
  return (
    deployerOf(manifest)?.stepBeforeDeleting?.(manifest, command) ??
    (command &&
      `A client-side apply would delete the live value too. So before you deploy, take the field out of kubectl's record of the last apply, once in each cluster:\n${command}`)
  );
}

function forgetCommand(manifest: Manifest, path: Path): string {
  const { resource, namespaceFlag } = targetOf(manifest);
  // A merge patch also succeeds where the field is gone already, but it cannot reach into a list.
  const [type, patch] = path.some((step) => typeof step === "number")
    ? ["json", [{ op: "remove", path: pointerOf(path) }]]
    : ["merge", withValue({}, path, null)];
  const json = JSON.stringify(patch).replaceAll("`", "\\u0060");
  const lines = [
    `kubectl apply view-last-applied ${resource}${namespaceFlag} -o json |`,
    `  kubectl patch --local -f - --type=${type} -p ${shellWord(json)} -o json |`,
    `  kubectl apply set-last-applied${namespaceFlag} -f -`,
  ];
  return codeBlock("sh", lines.join("\n"));
}

/** Adds the step to a problem whose fix is to delete the field. The fix is then no longer safe by itself. */
export function withStepBeforeDeleting(problem: Problem, manifest: Manifest, path: Path): Problem {
  const step = stepBeforeDeleting(manifest, path);
  if (!step || !problem.removal) return problem;
  // Users of Helm 3 may be unable to take the step, so they are told what skipping it costs.
  const cost = helmMethodOf(manifest) === "client-side" ? problem.rule.snippets.ifDeleted?.trim() : undefined;
  const firstStep = cost ? `${step} ${cost}` : step;
  return { ...problem, help: `${problem.help} ${firstStep}`, removal: { isSafe: false, firstStep } };
}

export interface JudgedClaim {
  readonly claim: Claim;
  readonly problem: Problem;
}

/** Takes all the problems of one object, because deleting the last key of a map deletes the map. */
export function protectLiveValues(judged: readonly JudgedClaim[]): Problem[] {
  if (judged.length === 0) return [];
  const withEmptiedMap = emptiedMapFinder(judged.flatMap(({ claim, problem }) => (problem.removal ? [claim] : [])));
  return judged.map(({ claim, problem }) => {
    // A rule that names its own first step has dealt with every applier there.
    if (!problem.removal || problem.removal.firstStep || isHarmlessToDelete(claim)) return problem;
    const guarded = withStepBeforeDeleting(problem, claim.target, withEmptiedMap(claim));
    const staysSafe = problem.removal.isSafe && helmMethodOf(claim.target) === "inherited" && isResetAnyway(claim);
    return staysSafe ? { ...guarded, removal: { ...guarded.removal, isSafe: true } } : guarded;
  });
}

const DATA_MAPS = ["data", "binaryData"];

function isHarmlessToDelete({ spec, path }: Claim): boolean {
  // The server keeps the stored value of a key that leaves `stringData`.
  if (path[0] === "stringData") return true;
  return spec.onlyIfSet === true && !spec.harm && !DATA_MAPS.includes(String(path[0]));
}

/**
 * If every key of a map is deleted, the map must leave the last-applied record too. Otherwise the deploy deletes the
 * whole live map.
 */
function emptiedMapFinder(deleted: readonly Claim[]): (claim: Claim) => Path {
  const parentOf = ({ path }: Claim): string => JSON.stringify(path.slice(0, -1));
  const emptied = new Set<string>();
  for (const [id, claims] of groupBy(deleted, parentOf)) {
    const [{ target, path }] = claims;
    const parent = path.slice(0, -1);
    if (parent.length === 0 || parent.some((step) => typeof step === "number")) continue;
    const keys = new Set(claims.map((claim) => claim.path.at(-1)));
    if (Object.keys(mappingAt(target.body, ...parent)).every((key) => keys.has(key))) emptied.add(id);
  }
  return (claim) => (emptied.has(parentOf(claim)) ? claim.path.slice(0, -1) : claim.path);
}

/**
 * Whether every client-side upgrade already wipes the value, and the controller recovers from that. Deleting the line
 * then only makes the next wipe the last one.
 */
function isResetAnyway({ rule, target, path }: Claim): boolean {
  const isLeftAlone = applierOf(asClientSide(target)).mergeFor?.(target.groupKind) === "two-way";
  return rule.severityOnReset !== undefined && !isLeftAlone && !DATA_MAPS.includes(String(path[0]));
}
