// The user's own cluster has its history already, and is only asked.
import { isInstalledOnce } from "../check/chart-crd.js";
import type { Analysis } from "../check/check.js";
import { type Observation, type Result, resultsOf } from "../check/observation.js";
import type { ApiResponse } from "../cluster/api.js";
import { SetupError } from "../errors.js";
import type { Manifest } from "../manifest/unit.js";
import { isSameValue } from "../manifest/value.js";
import { messageIn } from "./answers.js";
import type { Objects } from "./objects.js";
import { observe } from "./observe.js";
import { byHand, reasonToSkip, rebasedFields } from "./special-cases.js";
import { send } from "./write.js";

export async function askLiveCluster(
  objects: Objects,
  manifests: readonly Manifest[],
  analysis: Analysis,
): Promise<Result[]> {
  async function ask(manifest: Manifest, previous: Manifest | undefined): Promise<Observation[]> {
    const reason = reasonToSkip(manifest) ?? objects.obstacleTo(manifest);
    if (reason) return [{ outcome: "unknown", manifest, path: [], reason }];
    const claims = analysis.claimsOn(manifest);
    const exchange = await send(objects, {
      manifest: isInstalledOnce(manifest) ? byHand(manifest) : manifest,
      body: manifest.body,
      previous: previous?.body,
      rebased: rebasedFields(manifest, claims),
      isDryRun: true,
    });
    refuseIfUnanswered(exchange.response, manifest);
    return observe(exchange, manifest, claims, false);
  }

  const results = await Promise.all(
    manifests.map(async (manifest) => {
      const before = analysis.counterpartOf(manifest);
      const observations = await ask(manifest, before);
      const definition = analysis.definitionOf(manifest);
      const isRedefined =
        analysis.hasBase &&
        definition &&
        !isSameValue(definition.body.spec, analysis.counterpartOf(definition)?.body.spec);
      if (isRedefined && observations.some(({ outcome }) => outcome === "rejected")) {
        return resultsOf(
          [
            {
              outcome: "unknown",
              manifest,
              path: [],
              reason: "the change also edits its CRD, which a dry run cannot put in place",
            },
          ],
          [],
        );
      }
      return resultsOf(observations, before && observations.length > 0 ? await ask(before, before) : []);
    }),
  );
  return results.flat();
}

/** A lack of rights, or a server in trouble, says nothing about the manifest, and must not pass for a verdict. */
function refuseIfUnanswered(response: ApiResponse, { kind, name }: Manifest): void {
  const { status } = response;
  const message = messageIn(response);
  const isDenied =
    status === 401 || (status === 403 && /forbidden: [Uu]ser |attempting to grant RBAC permissions/.test(message));
  // The server answers 500 to an apply whose object does not fit the schema.
  const isBroken = status === 429 || (status >= 500 && !/^failed to (?:create typed|convert new)/.test(message));
  if (isDenied)
    throw new SetupError(
      `the cluster does not allow a dry run of ${kind} ${name}: ${message.split("\n", 1).join("")}\nA dry run needs the same rights as the write; see docs/clusters.md.`,
    );
  if (isBroken)
    throw new SetupError(
      `the cluster could not answer for ${kind} ${name}: ${kind === "Secret" ? `status ${status}` : message}`,
    );
}
