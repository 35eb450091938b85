// Sends one object to the server, and turns the answer into observations.
import { isMapping, isSameValue, textAt, type Value } from "../../manifest/value.js";
import type { Claim } from "../../rules/claims.js";
import { applierOf } from "../../units/apply-settings.js";
import { code } from "../../words.js";
import { type Observation, unverified } from "../observation.js";
import { classifyRejection } from "./classify-rejection.js";
import type { DynamicClient } from "./dynamic-client.js";
import { effectsOf } from "./observe.js";
import { rebasedFields } from "./special-cases.js";
import { conflictsIn, isServerError, statusCausesIn } from "./status-causes.js";
import { type Exchange, hasPrecondition, send, type Write } from "./write.js";

export interface ApplyRequest extends Omit<Write, "rebased" | "mode"> {
  readonly claims: readonly Claim[];
  readonly isThrowaway: boolean;
}

export interface ApplyResult extends Exchange {
  readonly isStored: boolean;
  readonly observations: Observation[];
}

export async function tryApply(objects: DynamicClient, request: ApplyRequest): Promise<ApplyResult> {
  const { manifest, claims, isDryRun } = request;
  const write = { ...request, rebased: rebasedFields(manifest, claims) };
  const first = await send(objects, write);
  // The server validates a create before it finds that the name is taken.
  const isReplaced = [409, 422].includes(first.response.status) && manifest.applySettings.recreates;
  const exchange = isReplaced ? await send(objects, { ...write, mode: "create", isDryRun: true }) : first;
  return { ...exchange, isStored: first.response.ok && !isDryRun, observations: observationsOf(exchange, request) };
}

function observationsOf({ response, live }: Exchange, request: ApplyRequest): Observation[] {
  const { manifest, body, previous, claims, isThrowaway } = request;
  const answer = response.body as Value;
  if (response.ok)
    return live && isMapping(answer) ? effectsOf(manifest, { previous, live, next: answer }, claims) : [];
  // A create runs only once in real life, so an object that exists already is not a problem.
  if (textAt(answer, "reason") === "AlreadyExists") return [];
  if (applierOf(manifest).skipsUnchangedObjects && live && isSameValue(previous, body)) return [];
  if (isServerError(response)) return [unverified(manifest, `that server failed with status ${response.status}`)];
  if (response.status === 404 && textAt(answer, "details", "kind") === "namespaces")
    return [unverified(manifest, `the namespace ${code(manifest.namespace)} does not exist there`)];
  const conflicts = conflictsIn(response, manifest);
  if (conflicts.length > 0) return conflicts;
  if (response.status === 409 && !hasPrecondition(request))
    return [unverified(manifest, "a controller kept writing to it")];
  return classifyRejection(statusCausesIn(response, manifest.body), manifest, {
    isThrowaway,
    wasAccepted: isThrowaway && !!previous,
  });
}
