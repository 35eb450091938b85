import type { Analysis } from "../../check/check.js";
import type { Cluster } from "../../cluster/target.js";
import { count } from "../../words.js";
import type { Result, Testimony } from "../observation.js";
import { Stage } from "./cluster-setup.js";
import { Objects } from "./dynamic-client.js";
import { Wave } from "./group.js";
import { askLiveCluster } from "./live.js";
import { planWaves } from "./plan-groups.js";

export interface RehearsalOptions {
  readonly progress?: (line: string) => void;
  /** Clear up after the last wave too, for a cluster that will be used again. */
  readonly leavesClean?: boolean;
}

/** Asks a real API server about the objects that the change concerns. */
export async function rehearse(
  cluster: Cluster,
  analysis: Analysis,
  { progress, leavesClean }: RehearsalOptions = {},
): Promise<Testimony> {
  const { concerned } = analysis;
  const objects = new Objects(cluster.api);
  await objects.discover();
  if (!cluster.isThrowaway) {
    progress?.(`Dry-running ${count(concerned.length, "object")} on the cluster.`);
    return { results: await askLiveCluster(objects, analysis), isLive: true, server: "your cluster" };
  }

  const context = { objects, stage: new Stage(objects), analysis, hasControllers: cluster.hasControllers };
  const waves = planWaves(concerned, analysis);
  const results: Result[][] = [];
  for (const [index, pairs] of waves.entries()) {
    progress?.(
      `Rehearsing ${count(pairs.length, "object")}${waves.length > 1 ? ` (wave ${index + 1} of ${waves.length})` : ""}.`,
    );
    const wave = new Wave(pairs, context);
    results.push(await wave.run());
    if (leavesClean || index < waves.length - 1) await wave.clear();
  }
  const asked = new Set(concerned);
  return {
    results: results.flat().filter(({ observation }) => asked.has(observation.manifest)),
    isLive: false,
    server: `Kubernetes ${cluster.version.replace(/^v/, "").replace(/[-+].*/, "")}`,
  };
}
