// A snapshot shows how Helm last sent a release: client-side as an Update, and server-side as an Apply.
import type { HelmMethod } from "../../appliers/appliers.js";
import type { CheckResult } from "../../check/check.js";
import { checkClaim } from "../../check/ownership.js";
import { downgradeIfUncertain, type Problem } from "../../check/problem.js";
import { asClientSide, helmFieldManagerOf, helmMethodOf } from "../../deployers/helm-method.js";
import { isSamePath } from "../../manifest/value.js";
import type { Manifest } from "../../units/unit.js";
import type { LiveObject } from "./live-object.js";

export const STAYS_CLIENT_SIDE = "The snapshot shows a client-side release, and an upgrade keeps that method.";

/** Returns `inherited` if the snapshot cannot tell: Helm has no entry, or both kinds, as after a change of method. */
export function liveHelmMethodOf({ manifest, record }: LiveObject): HelmMethod | undefined {
  const method = helmMethodOf(manifest);
  if (method !== "inherited") return method;
  const manager = helmFieldManagerOf(manifest);
  const entries = record.owners.filter(({ name, subresource }) => name === manager && !subresource);
  const has = (wanted: string): boolean => entries.some(({ operation }) => operation === wanted);
  if (has("Apply") === has("Update")) return "inherited";
  return has("Apply") ? "server-side" : "client-side";
}

/** Whether the release is client-side although nothing in the repository says so. */
export function turnsOutClientSide(liveObject: LiveObject): boolean {
  return helmMethodOf(liveObject.manifest) === "inherited" && liveHelmMethodOf(liveObject) === "client-side";
}

/** A client-side upgrade overwrites a controller's field and never conflicts. The advice holds for either method. */
export function underClientSide(problem: Problem, manifest: Manifest, { claimsOn, rules }: CheckResult): Problem[] {
  const claim = claimsOn(manifest).find(
    ({ rule, path }) => rule === problem.rule && isSamePath(path, problem.path ?? []),
  );
  if (!claim || problem.outcome !== "conflict") return [problem];
  const patched = checkClaim({ ...claim, target: asClientSide(manifest) }, rules);
  if (!patched) return [];
  const { outcome, severity, message } = downgradeIfUncertain(patched);
  return [{ ...problem, outcome, severity, message: `${message} ${STAYS_CLIENT_SIDE}` }];
}
