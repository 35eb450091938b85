// Finds objects in an API version that the cluster no longer serves.
import { removalOf } from "../kubernetes/api-versions.js";
import { code } from "../words.js";
import { isInputOfLaterStep } from "./partial-objects.js";
import { downgradeIfUncertain, type ObjectCheck, problemAt } from "./problem.js";

/** The Kubernetes project maintains its three latest releases. */
const MAINTAINED_RELEASES = 3;

const UNSEEN_CHOICE = "That does not happen if it comes from a chart that asks the cluster which versions it serves.";

export const checkRemovedApi: ObjectCheck = (manifest, { rules, clusterVersion }) => {
  const { apiVersion, kind } = manifest;
  const removal = removalOf(apiVersion, kind, clusterVersion);
  if (!removal || isInputOfLaterStep(manifest)) return [];
  const { isThirdParty, mayFollowHelmsApis } = manifest.trace(["apiVersion"]);
  if (mayFollowHelmsApis) return [];
  const { minor, isAssumed = false } = clusterVersion;
  const problem = problemAt(rules.get("removed-api"), manifest, ["apiVersion"], {
    outcome: "rejected",
    holdsForAnyApplier: true,
    bindings: {
      apiVersion: code(apiVersion),
      removedIn: `1.${removal.minor}`,
      successor: removal.successor ? code(removal.successor) : "",
      assumed: isAssumed ? `1.${minor}` : "",
    },
  });
  const mayBeOlder = isAssumed && removal.minor > minor - MAINTAINED_RELEASES + 1;
  const doubt = isThirdParty ? UNSEEN_CHOICE : mayBeOlder ? "Your cluster may be older than that." : undefined;
  return [doubt ? downgradeIfUncertain(problem, doubt) : problem];
};
