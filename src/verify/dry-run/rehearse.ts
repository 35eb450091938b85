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
  /** Gets the results so far after each group. */
  readonly onGroup?: (soFar: VerifyResult) => void;
  /** Delete the last group's objects too, because the cluster will be used again. */
  readonly leavesClean?: boolean;
}

/** Tries the objects that the change affects on a real API server. */
export async function rehearse(
  cluster: Cluster,
  checked: CheckResult,
  { progress, onGroup, leavesClean }: RehearsalOptions = {},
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
  const affected = new Set(affectedObjects);
  const results: Result[] = [];
  const result = {
    results,
    isLive: false,
    server: `Kubernetes ${cluster.version.replace(/^v/, "").replace(/[-+].*/, "")}`,
  };
  for (const [index, pairs] of groups.entries()) {
    progress?.(
      `Rehearsing ${count(pairs.length, "object")}${groups.length > 1 ? ` (group ${index + 1} of ${groups.length})` : ""}.`,
    );
    const group = new DryRunGroup(pairs, context);
    for (const each of await group.run()) if (affected.has(each.observation.manifest)) results.push(each);
    onGroup?.(result);
    if (leavesClean || index < groups.length - 1) await group.clear();
  }
  return result;
}
