// Whether `replicas` can be deleted safely depends on who owns the live count, which only a snapshot shows.
import { isServerSide } from "../../appliers/appliers.js";
import { HANDOVER } from "../../check/handover-advice.js";
import { type CheckContext, downgradeIfUncertain, type Problem } from "../../check/problem.js";
import { checkReplicasHandover } from "../../check/replicas-handover.js";
import { formatPath } from "../../kubernetes/field-path.js";
import { isDeployTool } from "../../kubernetes/managed-fields.js";
import { REPLICAS } from "../../kubernetes/workloads.js";
import { valueAt } from "../../manifest/value.js";
import type { Claim } from "../../rules/claims.js";
import { applierOf } from "../../units/apply-settings.js";
import type { Manifest } from "../../units/unit.js";
import { code } from "../../words.js";
import { liveHelmMethodOf, STAYS_CLIENT_SIDE } from "./helm-release.js";
import { remainingOwners } from "./left-behind.js";
import { asLastApplied, asServerSideDeploys, isApplierUnknown } from "./live-applier.js";
import type { LiveObject } from "./live-object.js";
import type { Owner } from "./record.js";

/** Dropping `replicas: 1` looks harmless where the autoscaler is not in the repository, but the snapshot shows more pods. */
export function handoversOfScaledWorkload(liveObject: LiveObject, context: CheckContext): Problem[] {
  const { manifest, before, record } = liveObject;
  const isRaised = record.owners.some(({ fields }) =>
    fields.some(
      ({ field, digest }) => formatPath(field) === formatPath(REPLICAS) && typeof digest === "number" && digest > 1,
    ),
  );
  // A replace loses the count with or without this change, which is reported as a reset.
  if (!isRaised || !manifest.isInScope || applierOf(manifest).mode === "put") return [];
  if (checkReplicasHandover(manifest, before, context).length > 0) return [];
  const deployed = asLastApplied(liveObject) ?? manifest;
  const claimsOn = (): readonly Claim[] => context.claimsOn(manifest);
  return checkReplicasHandover(deployed, before, { ...context, claimsOn }, true).map((problem) => ({
    ...downgradeIfUncertain({ ...problem, manifest }),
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
  // One pod stays one pod.
  if (isHandover && live === 1 && written === 1 && !hasOtherClusters) return [];
  const deploys = isApplierUnknown(manifest) ? asServerSideDeploys(liveObject, path) : [manifest];
  // A client-side entry is no protection, because a deploy tool may adopt its fields when it moves to server-side apply.
  const remaining = (deploys.length > 0 ? deploys : [manifest]).map((deploy) => ({
    deploy,
    owners: remainingOwners(path, { ...liveObject, manifest: deploy }).filter(({ isClientSide }) => !isClientSide),
  }));
  if (remaining.every(({ owners }) => owners.length === 0) && live !== undefined)
    return confirmed("In the snapshot, no other manager would keep it.");
  // Flux and Argo CD take back a count that differs within minutes. An autoscaler then writes again, but a person does not.
  const lastsUnder = (deploy: Manifest, { name }: Owner): boolean =>
    !applierOf(deploy).reappliesContinuously || live === written || !isDeployTool(name);
  const lastingOwner = record.owners.find((owner) =>
    remaining.every(({ deploy, owners }) => owners.includes(owner) && lastsUnder(deploy, owner)),
  );
  if (!lastingOwner || deploys.length === 0 || hasOtherClusters) return [problem];
  const help = `Delete ${code(String(path.at(-1)))}. That is safe, as the snapshot shows that ${code(lastingOwner.name)} owns the count already.`;
  return isHandover ? [] : [{ ...problem, help, removal: { isSafe: true } }];
}
