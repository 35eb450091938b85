// Whether it is safe to drop a count depends on who owns it, which only a snapshot shows.
import { isServerSide } from "../../appliers/appliers.js";
import { HANDOVER } from "../../check/handover-advice.js";
import { type CheckContext, downgradeIfUncertain, type Problem } from "../../check/problem.js";
import { checkReplicasHandover } from "../../check/replicas-handover.js";
import { formatPath } from "../../kubernetes/field-path.js";
import { isDeployTool } from "../../kubernetes/managed-fields.js";
import { REPLICAS } from "../../kubernetes/workloads.js";
import { valueAt } from "../../manifest/value.js";
import { applierOf } from "../../units/apply-settings.js";
import { code } from "../../words.js";
import { liveHelmMethodOf, STAYS_CLIENT_SIDE } from "./helm-release.js";
import { remainingOwners } from "./left-behind.js";
import type { LiveObject } from "./live-object.js";

/** Dropping `replicas: 1` looks harmless where the autoscaler is not in the repository, but the snapshot shows more pods. */
export function handoversOfScaledWorkload({ manifest, before, record }: LiveObject, context: CheckContext): Problem[] {
  const isRaised = record.owners.some(({ fields }) =>
    fields.some(
      ({ field, digest }) => formatPath(field) === formatPath(REPLICAS) && typeof digest === "number" && digest > 1,
    ),
  );
  // A replace loses the count with or without this change, which is reported as a reset.
  if (!isRaised || !manifest.isInScope || applierOf(manifest).mode === "put") return [];
  if (checkReplicasHandover(manifest, before, context).length > 0) return [];
  return checkReplicasHandover(manifest, before, context, true).map((problem) => ({
    ...downgradeIfUncertain(problem),
    evidence: "snapshot",
  }));
}

/** `hasOtherClusters`: the line also serves an object of this name in a cluster that the snapshot does not show. */
export function afterHandover(problem: Problem, liveObject: LiveObject, hasOtherClusters: boolean): Problem[] {
  const { manifest, before, record } = liveObject;
  const { applier } = manifest.applySettings;
  const { path = [], removal, rule } = problem;
  const isHandover = rule.id === HANDOVER;
  if (!(isHandover || removal?.needsOnlyHandover) || !isServerSide(applier)) return [problem];
  const confirmed = (proof: string): Problem[] =>
    isHandover ? [{ ...problem, message: `${problem.message} ${proof}`, evidence: "snapshot" }] : [problem];

  // A client-side upgrade deletes the count whoever owns it.
  const method = liveHelmMethodOf(liveObject);
  if (method === "client-side") return confirmed(STAYS_CLIENT_SIDE);
  if (method === "inherited") return [problem];

  const live = record.owners
    .flatMap(({ fields }) => fields)
    .find(({ field }) => formatPath(field) === formatPath(path))?.digest;
  const written = valueAt((isHandover ? before : manifest)?.body, path);
  const keepers = remainingOwners(path, liveObject);
  // From one pod there is nowhere to fall.
  if (isHandover && live === 1 && written === 1 && !hasOtherClusters) return [];
  if (keepers.length === 0 && live !== undefined) return confirmed("In the snapshot, no other manager would keep it.");
  // Flux and Argo CD take a count that differs back within minutes. An autoscaler then writes again; a person does not.
  const isTakenBack = applierOf(manifest).reappliesContinuously && live !== written;
  const keeper = keepers.find(({ name }) => !isTakenBack || !isDeployTool(name));
  if (!keeper || hasOtherClusters) return [problem];
  const help = `Delete ${code(String(path.at(-1)))}. That is safe, as the snapshot shows that ${code(keeper.name)} owns the count already.`;
  return isHandover ? [] : [{ ...problem, help, removal: { isSafe: true } }];
}
