// Starts and stops a cluster of any type, and tests whether it is ready.
import * as z from "zod";
import { SetupError } from "../errors.js";
import { ProcessGroup, type ProcessGroupOptions } from "../processes/process-group.js";
import { type ApiClient, describeResponse } from "./api.js";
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

const PROBE = { timeoutMs: 2_000 };

export async function isServing(api: ApiClient): Promise<boolean> {
  // /readyz can succeed before the default namespace exists.
  for (const path of ["/readyz", "/api/v1/namespaces/default"]) {
    if (!(await api.request("GET", path, PROBE)).ok) return false;
  }
  return true;
}

/**
 * Whether the controllers are running, judged by their filling in the aggregated `view` role. They share caches that
 * start only once all controllers are set up, so one write shows that all are ready.
 */
export async function controllersHaveWritten(api: ApiClient): Promise<boolean> {
  const { body } = await api.request("GET", "/apis/rbac.authorization.k8s.io/v1/clusterroles/view", PROBE);
  return Boolean((body as { rules?: unknown[] | null }).rules?.length);
}

export async function serverVersion(api: ApiClient): Promise<string> {
  const response = await api.request("GET", "/version");
  const version = z.object({ gitVersion: z.string() }).safeParse(response.body);
  if (!version.success)
    throw new SetupError(`The API server did not report its version: ${describeResponse(response)}`);
  return version.data.gitVersion;
}
