// The user's own cluster has its history already, and is only asked.
import { asKubectlApply, isInstalledOnce } from "../../check/chart-crd.js";
import type { CheckResult } from "../../check/check.js";
import type { ApiResponse } from "../../cluster/api.js";
import { SetupError } from "../../errors.js";
import { inputsOfObject } from "../../manifest/inputs.js";
import { redact } from "../../manifest/redact.js";
import { isSameValue } from "../../manifest/value.js";
import type { Manifest } from "../../units/unit.js";
import { type Observation, type Result, resultsOf, unverified } from "../observation.js";
import type { DynamicClient } from "./dynamic-client.js";
import { inPlaceOfRequest } from "./special-cases.js";
import { isTrouble, messageIn } from "./status-causes.js";
import { tryApply } from "./try-apply.js";

export async function askLiveCluster(objects: DynamicClient, checked: CheckResult): Promise<Result[]> {
  async function dryRun(manifest: Manifest, previous: Manifest | undefined): Promise<Observation[]> {
    const unasked = inPlaceOfRequest(manifest, objects);
    if (unasked) return [unasked];
    const { response, observations } = await tryApply(objects, {
      manifest,
      applySettings: isInstalledOnce(manifest) ? asKubectlApply(manifest) : manifest.applySettings,
      body: manifest.body,
      previous: previous?.body,
      claims: checked.claimsOn(manifest),
      isDryRun: true,
      isThrowaway: false,
    });
    refuseIfUnanswered(response, manifest);
    return observations;
  }

  function isRedefined(manifest: Manifest): boolean {
    const definition = checked.hasBase ? checked.definitionOf(manifest) : undefined;
    return !!definition && !isSameValue(definition.body.spec, checked.baseVersionOf(definition)?.body.spec);
  }

  const results = await Promise.all(
    checked.affectedObjects.map(async (manifest) => {
      const before = checked.baseVersionOf(manifest);
      const observations = await dryRun(manifest, before);
      if (observations.some(({ outcome }) => outcome === "rejected") && isRedefined(manifest))
        return resultsOf(
          [unverified(manifest, "the change also edits its CRD, which a dry run cannot put in place")],
          [],
        );
      return resultsOf(observations, before && observations.length > 0 ? await dryRun(before, before) : []);
    }),
  );
  return results.flat();
}

/** A lack of rights, or a server in trouble, says nothing about the manifest, and must not pass for a verdict. */
function refuseIfUnanswered(response: ApiResponse, manifest: Manifest): void {
  const { kind, name, body } = manifest;
  const { status } = response;
  const message = messageIn(response);
  const isDenied =
    status === 401 || (status === 403 && /forbidden: [Uu]ser |attempting to grant RBAC permissions/.test(message));
  if (isDenied)
    throw new SetupError(
      `the cluster does not allow a dry run of ${kind} ${name}: ${redact(message.split("\n", 1).join(""), inputsOfObject(body))}\nA dry run needs the same rights as the write; see docs/clusters.md.`,
    );
  if (isTrouble(response))
    throw new SetupError(
      `the cluster could not answer for ${kind} ${name}: ${kind === "Secret" ? `status ${status}` : redact(message, inputsOfObject(body))}`,
    );
}
