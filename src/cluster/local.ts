// Starts a local control plane for a dry run.
import { withProcessGroup } from "../processes/process-group.js";
import { type ControlPlaneBinaries, findServer } from "./binaries.js";
import { startControlPlane } from "./control-plane.js";
import { DEFAULT_KUBERNETES, releasedEtcd, releasedKubernetes, type ReleaseOptions } from "./releases.js";
import type { Cluster, TargetOptions } from "./target.js";
import { fits, type KubernetesVersion, parseDryRunVersion, versionIn } from "./version.js";

export async function openLocal(options: TargetOptions): Promise<Cluster> {
  const binaries = await obtainBinaries(options);
  options.progress("Starting a local control plane");
  return startControlPlane({ ...options, binaries });
}

/** Uses the installed servers if they have the requested version, and otherwise downloads the official releases. */
export async function obtainBinaries(
  options: ReleaseOptions & Pick<TargetOptions, "kubernetesVersion">,
): Promise<ControlPlaneBinaries> {
  const { env, kubernetesVersion } = options;
  const wanted = kubernetesVersion === undefined ? undefined : parseDryRunVersion(kubernetesVersion);
  const apiServer = findServer("kube-apiserver", env);
  const installed = apiServer === undefined ? undefined : await versionOf(apiServer, options);
  const kubernetes =
    apiServer !== undefined && (wanted === undefined || fits(installed, wanted))
      ? { apiServer, controllerManager: findServer("kube-controller-manager", env), minorVersion: installed?.minor }
      : await releasedKubernetes(wanted ?? DEFAULT_KUBERNETES, options);
  return { ...kubernetes, etcd: findServer("etcd", env) ?? (await releasedEtcd(options)) };
}

/** Returns nothing if the program fails. Starting it later reports the error with its log. */
async function versionOf(program: string, options: ReleaseOptions): Promise<KubernetesVersion | undefined> {
  const { ok, stdout } = await withProcessGroup(options, (group) =>
    group.runTool("kube-apiserver", program, ["--version"], { env: {} }),
  );
  return ok ? versionIn(stdout.toString()) : undefined;
}
