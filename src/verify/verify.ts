// The verify stage. It confirms the problems with a snapshot and a dry run, and adds those that only they can show.
import type { CheckResult } from "../check/check.js";
import type { Problem } from "../check/problem.js";
import type { Cluster, TargetOptions } from "../cluster/target.js";
import type { Environment } from "../processes/subprocess.js";
import { mergeObservations } from "./merge-observations.js";
import type { VerifyResult } from "./observation.js";
import { checkSnapshot, type SnapshotUse } from "./snapshot/check-snapshot.js";
import type { Snapshot } from "./snapshot/load.js";

export interface VerifyRequest {
  readonly env: Environment;
  readonly signal?: AbortSignal;
  readonly progress?: (line: string) => void;
  readonly dryRun?: Omit<TargetOptions, "env" | "signal" | "progress"> & {
    /** Files or folders of CRDs that the repository does not deploy. */
    readonly crds?: readonly string[];
  };
  /** A cluster that is open already, for the dry run to use in place of its own. It is left running and clean. */
  readonly cluster?: Cluster;
}

export interface Verified {
  readonly problems: readonly Problem[];
  readonly snapshot?: SnapshotUse;
}

export async function verify(
  checked: CheckResult,
  snapshot: Snapshot | undefined,
  request: VerifyRequest,
): Promise<Verified> {
  const predicted = snapshot && checkSnapshot(snapshot, checked);
  const offline = predicted?.problems ?? checked.problems;
  const observed = await dryRunOf(checked, request);
  return {
    problems: observed ? mergeObservations(offline, observed, checked) : offline,
    snapshot: predicted?.use,
  };
}

async function dryRunOf(
  checked: CheckResult,
  { dryRun, cluster: shared, env, signal, progress = () => undefined }: VerifyRequest,
): Promise<VerifyResult | undefined> {
  if (!dryRun || checked.affectedObjects.length === 0) return undefined;
  // Loaded on demand, so that a run without a dry run starts faster.
  const [{ openCluster }, { rehearse }] = await Promise.all([
    import("../cluster/open.js"),
    import("./dry-run/rehearse.js"),
  ]);
  if (shared) return rehearse(shared, checked, { progress, leavesClean: true });
  const cluster = await openCluster({ ...dryRun, env, signal, progress });
  try {
    return await rehearse(cluster, checked, { progress });
  } finally {
    await cluster.stop();
  }
}
