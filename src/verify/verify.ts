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

/** `onProgress` gets the result so far, each time that the server has answered for a group of objects. */
export async function verify(
  checked: CheckResult,
  snapshot: Snapshot | undefined,
  request: VerifyRequest,
  onProgress?: (soFar: () => Verified) => void,
): Promise<Verified> {
  const offline = predictedFor(checked, snapshot);
  const verifiedBy = (observed?: VerifyResult): Verified =>
    observed ? { ...offline, problems: mergeObservations(offline.problems, observed, checked) } : offline;
  return verifiedBy(await dryRunOf(checked, request, (observed) => onProgress?.(() => verifiedBy(observed))));
}

/** What is known without a server. */
export function predictedFor(checked: CheckResult, snapshot: Snapshot | undefined): Verified {
  const predicted = snapshot && checkSnapshot(snapshot, checked);
  return { problems: predicted?.problems ?? checked.problems, snapshot: predicted?.use };
}

async function dryRunOf(
  checked: CheckResult,
  { dryRun, cluster: shared, env, signal, progress = () => undefined }: VerifyRequest,
  onGroup: (soFar: VerifyResult) => void,
): Promise<VerifyResult | undefined> {
  if (!dryRun || checked.affectedObjects.length === 0) return undefined;
  // Loaded on demand, so that a run without a dry run starts faster.
  const [{ openCluster }, { rehearse }] = await Promise.all([
    import("../cluster/open.js"),
    import("./dry-run/rehearse.js"),
  ]);
  if (shared) return rehearse(shared, checked, { progress, onGroup, leavesClean: true });
  const cluster = await openCluster({ ...dryRun, env, signal, progress });
  try {
    return await rehearse(cluster, checked, { progress, onGroup });
  } finally {
    await cluster.stop();
  }
}
