// Dry-runs the objects on the user's own cluster. It has the real field managers already, so nothing is stored.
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
import { resultWithoutRequest } from "./special-cases.js";
import { isServerError, messageIn } from "./status-causes.js";
import { tryApply } from "./try-apply.js";

export async function askLiveCluster(objects: DynamicClient, checked: CheckResult): Promise<Result[]> {
  async function dryRun(manifest: Manifest, previous: Manifest | undefined): Promise<Observation[]> {
    const offlineResult = resultWithoutRequest(manifest, objects);
    if (offlineResult) return [offlineResult];
    const { response, observations } = await tryApply(objects, {
      manifest,
      applySettings: isInstalledOnce(manifest) ? asKubectlApply(manifest) : manifest.applySettings,
      body: manifest.body,
      previous: previous?.body,
      claims: checked.claimsOn(manifest),
      isDryRun: true,
      isThrowaway: false,
    });
    throwIfUnanswered(response, manifest);
    return observations;
  }

  function hasChangedCrd(manifest: Manifest): boolean {
    const definition = checked.hasBase ? checked.definitionOf(manifest) : undefined;
    return !!definition && !isSameValue(definition.body.spec, checked.baseVersionOf(definition)?.body.spec);
  }

  const results = await Promise.all(
    checked.affectedObjects.map(async (manifest) => {
      const before = checked.baseVersionOf(manifest);
      const observations = await dryRun(manifest, before);
      if (observations.some(({ outcome }) => outcome === "rejected") && hasChangedCrd(manifest))
        return resultsOf(
          [unverified(manifest, "the change also edits its CRD, which a dry run cannot put in place")],
          [],
        );
      return resultsOf(observations, before && observations.length > 0 ? await dryRun(before, before) : []);
    }),
  );
  return results.flat();
}

/** Missing permissions and server errors say nothing about the manifest, so they fail the run and are not findings. */
function throwIfUnanswered(response: ApiResponse, manifest: Manifest): void {
  const { kind, name, body } = manifest;
  const { status } = response;
  const message = messageIn(response);
  const isDenied =
    status === 401 || (status === 403 && /forbidden: [Uu]ser |attempting to grant RBAC permissions/.test(message));
  if (isDenied)
    throw new SetupError(
      `the cluster does not allow a dry run of ${kind} ${name}: ${redact(message.split("\n", 1).join(""), inputsOfObject(body))}\nA dry run needs the same rights as the write; see docs/clusters.md.`,
    );
  if (isServerError(response))
    throw new SetupError(
      `the cluster could not answer for ${kind} ${name}: ${kind === "Secret" ? `status ${status}` : redact(message, inputsOfObject(body))}`,
    );
}
