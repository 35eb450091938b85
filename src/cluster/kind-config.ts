import { stringify } from "yaml";
import { LOOPBACK } from "./ports.js";
import { THROWAWAY_CONTROLLER_SETTINGS, throwawayServerSettings } from "./server-flags.js";

/** This path is the same in the kind node and in the API server's container. */
export const NODE_FOLDER = "/etc/ssa-lint";
const NODE_EGRESS_FILE = `${NODE_FOLDER}/egress.json`;

/**
 * Configures a kind cluster to behave like the local control plane. One difference is that anonymous requests stay on,
 * because the kubelet probes the API server without credentials.
 */
export function kindConfig(egressFile: string, minorVersion: number | undefined): string {
  const asList = (settings: Record<string, string>): object =>
    Object.entries(settings).map(([name, value]) => ({ name, value }));
  // kind applies only the patch for the kubeadm API version that it generates. Recent kind releases use v1beta4 from
  // Kubernetes 1.36 on.
  const patches = [
    // If the image's version is unknown, assume that it lacks the newer admission plugins. Before 1.36 they are off by
    // default.
    clusterPatch("v1beta3", minorVersion ?? 0, (settings) => settings),
    clusterPatch("v1beta4", minorVersion, asList),
    // This list replaces kind's own, so it repeats the two phases that kind skips.
    { kind: "InitConfiguration", skipPhases: ["preflight", "addon/kube-proxy", "addon/coredns"] },
  ];
  return stringify({
    apiVersion: "kind.x-k8s.io/v1alpha4",
    kind: "Cluster",
    networking: { apiServerAddress: LOOPBACK, disableDefaultCNI: true, kubeProxyMode: "none" },
    nodes: [
      {
        role: "control-plane",
        extraMounts: [{ hostPath: egressFile, containerPath: NODE_EGRESS_FILE, readOnly: true }],
      },
    ],
    kubeadmConfigPatches: patches.map((patch) => JSON.stringify(patch)),
  });
}

function clusterPatch(
  version: string,
  minorVersion: number | undefined,
  asExtraArgs: (settings: Record<string, string>) => object,
): object {
  return {
    apiVersion: `kubeadm.k8s.io/${version}`,
    kind: "ClusterConfiguration",
    apiServer: {
      extraArgs: asExtraArgs(throwawayServerSettings(NODE_EGRESS_FILE, minorVersion)),
      extraVolumes: [
        { name: "egress", hostPath: NODE_EGRESS_FILE, mountPath: NODE_EGRESS_FILE, readOnly: true, pathType: "File" },
      ],
    },
    controllerManager: { extraArgs: asExtraArgs(THROWAWAY_CONTROLLER_SETTINGS) },
  };
}
