import type { CheckResult } from "../../check/check.js";
import type { Cluster } from "../../cluster/target.js";
import { count } from "../../words.js";
import type { Result, VerifyResult } from "../observation.js";
import { ClusterSetup } from "./cluster-setup.js";
import { DynamicClient } from "./dynamic-client.js";
import { DryRunGroup } from "./group.js";
import { askLiveCluster } from "./live.js";
import { planGroups } from "./plan-groups.js";

export interface RehearsalOptions {
  readonly progress?: (line: string) => void;
  /** Delete the last group's objects too, because the cluster will be used again. */
  readonly leavesClean?: boolean;
}

/** Tries the objects that the change affects on a real API server. */
export async function rehearse(
  cluster: Cluster,
  checked: CheckResult,
  { progress, leavesClean }: RehearsalOptions = {},
): Promise<VerifyResult> {
  const { affectedObjects } = checked;
  const objects = new DynamicClient(cluster.api);
  await objects.discover();
  if (!cluster.isThrowaway) {
    progress?.(`Dry-running ${count(affectedObjects.length, "object")} on the cluster.`);
    return { results: await askLiveCluster(objects, checked), isLive: true, server: "your cluster" };
  }

  const context = { objects, setup: new ClusterSetup(objects), checked, hasControllers: cluster.hasControllers };
  const groups = planGroups(affectedObjects, checked);
  const results: Result[][] = [];
  for (const [index, pairs] of groups.entries()) {
    progress?.(
      `Rehearsing ${count(pairs.length, "object")}${groups.length > 1 ? ` (group ${index + 1} of ${groups.length})` : ""}.`,
    );
    const group = new DryRunGroup(pairs, context);
    results.push(await group.run());
    if (leavesClean || index < groups.length - 1) await group.clear();
  }
  const affected = new Set(affectedObjects);
  return {
    results: results.flat().filter(({ observation }) => affected.has(observation.manifest)),
    isLive: false,
    server: `Kubernetes ${cluster.version.replace(/^v/, "").replace(/[-+].*/, "")}`,
  };
}
