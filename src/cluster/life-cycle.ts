import { ProcessGroup, type ProcessGroupOptions } from "../processes/process-group.js";
import { serverVersion } from "./readiness.js";
import type { Cluster } from "./target.js";

/**
 * Runs `start` with a new process group. The group is stopped if the start fails, and otherwise by the cluster's
 * `stop()`.
 */
export async function startCluster<Started extends Omit<Cluster, "version" | "stop">>(
  options: ProcessGroupOptions,
  start: (group: ProcessGroup) => Promise<Started>,
): Promise<Started & Cluster> {
  const group = new ProcessGroup(options);
  try {
    const started = await start(group);
    const stop = (): Promise<void> => {
      started.api.close();
      return group.stop();
    };
    return { ...started, version: await serverVersion(started.api), stop };
  } catch (error) {
    await group.stop();
    throw error;
  }
}
