// The flags of a throwaway control plane, chosen so that untrusted manifests can be applied to it safely.
import { writeFileSync } from "node:fs";
import path from "node:path";
import type { Credentials } from "./credentials.js";
import { LOOPBACK, type Ports } from "./ports.js";

const DISABLED_ADMISSION_PLUGINS = [
  // A webhook configuration in a manifest could make the server call any address.
  "MutatingAdmissionWebhook",
  "ValidatingAdmissionWebhook",
  // A policy in a manifest could reject every later request.
  "ValidatingAdmissionPolicy",
  // This rejects a Pod whose service account is missing, but in a real cluster something else may create that account.
  "ServiceAccount",
  // These depend on objects that a throwaway cluster lacks, or would let one unit's objects affect another's.
  "LimitRanger",
  "PersistentVolumeClaimResize",
  "PodSecurity",
  "Priority",
  "ResourceQuota",
  "RuntimeClass",
];

/**
 * The controllers that write to objects which people keep in Git. None creates Pods, so a huge replica count cannot
 * flood the server.
 */
const CONTROLLERS = [
  "clusterrole-aggregation",
  "deployment",
  "horizontalpodautoscaling",
  "persistentvolume-binder",
  "serviceaccount",
  "serviceaccount-token",
  // These remove finalizers, so that deletions complete.
  "namespace",
  "pv-protection",
  "pvc-protection",
];

/** An older server does not know MutatingAdmissionPolicy, and refuses to start when told to disable it. */
const MUTATING_POLICY_SINCE_MINOR = 32;

/** The settings that make an API server safe for untrusted manifests, both locally and in kind. */
export function throwawayServerSettings(egressFile: string, minorVersion = Infinity): Record<string, string> {
  const newer = minorVersion >= MUTATING_POLICY_SINCE_MINOR ? ["MutatingAdmissionPolicy"] : [];
  return {
    "disable-admission-plugins": [...DISABLED_ADMISSION_PLUGINS, ...newer].join(","),
    "egress-selector-config-file": egressFile,
    // A manifest's FlowSchema could throttle the controllers.
    "enable-priority-and-fairness": "false",
    profiling: "false",
  };
}

export const THROWAWAY_CONTROLLER_SETTINGS: Readonly<Record<string, string>> = {
  controllers: CONTROLLERS.join(","),
  "leader-elect": "false",
  "kube-api-qps": "1000",
  "kube-api-burst": "2000",
  // At the default of 15 s, a second apply can come before the controller's write.
  "horizontal-pod-autoscaler-sync-period": "1s",
  "pvclaimbinder-sync-period": "1s",
};

export function etcdFlags(folder: string, ports: Ports): string[] {
  const client = `http://${LOOPBACK}:${ports.etcdClient}`;
  const peer = `http://${LOOPBACK}:${ports.etcdPeer}`;
  return [
    `--data-dir=${path.join(folder, "etcd")}`,
    `--listen-client-urls=${client}`,
    `--advertise-client-urls=${client}`,
    `--listen-peer-urls=${peer}`,
    `--initial-advertise-peer-urls=${peer}`,
    `--initial-cluster=default=${peer}`,
    "--unsafe-no-fsync",
    // Even a single etcd member waits for a leader election, by default for up to a second.
    "--heartbeat-interval=10",
    "--election-timeout=100",
  ];
}

export function apiServerFlags(
  credentials: Credentials,
  ports: Ports,
  egressFile: string,
  minorVersion?: number,
): string[] {
  return [
    `--etcd-servers=http://${LOOPBACK}:${ports.etcdClient}`,
    `--bind-address=${LOOPBACK}`,
    `--advertise-address=${LOOPBACK}`,
    `--secure-port=${ports.apiServer}`,
    // The default reconciler refuses to advertise a loopback address.
    "--endpoint-reconciler-type=none",
    `--cert-dir=${credentials.certificateFolder}`,
    `--token-auth-file=${credentials.tokenFile}`,
    // A manifest could bind a role to anonymous users.
    "--anonymous-auth=false",
    "--authorization-mode=RBAC",
    `--service-account-key-file=${credentials.serviceAccountKeyFile}`,
    `--service-account-signing-key-file=${credentials.serviceAccountKeyFile}`,
    "--service-account-issuer=https://kubernetes.default.svc",
    "--service-cluster-ip-range=10.96.0.0/16",
    // Real clusters allow privileged containers, and without a kubelet none can run here.
    "--allow-privileged=true",
    ...asFlags(throwawayServerSettings(egressFile, minorVersion)),
  ];
}

export function controllerManagerFlags(credentials: Credentials): string[] {
  return [
    `--kubeconfig=${credentials.kubeconfig}`,
    "--secure-port=0",
    `--service-account-private-key-file=${credentials.serviceAccountKeyFile}`,
    `--root-ca-file=${credentials.certificateFile}`,
    // The default is a system folder, which the controller manager would try to create.
    `--flex-volume-plugin-dir=${path.join(path.dirname(credentials.kubeconfig), "volume-plugins")}`,
    ...asFlags(THROWAWAY_CONTROLLER_SETTINGS),
  ];
}

function asFlags(settings: Record<string, string>): string[] {
  return Object.entries(settings).map(([name, value]) => `--${name}=${value}`);
}

/**
 * Writes a configuration that blocks the API server's outgoing calls, except to etcd, by sending them to a proxy that
 * does not exist. A manifest could otherwise make it call any address through a conversion webhook or an APIService,
 * and no flag turns those off.
 */
export function writeEgressBlock(folder: string, folderSeenByServer = folder): string {
  const transport = { uds: { udsName: `${folderSeenByServer}/egress-is-blocked` } };
  const configuration = {
    apiVersion: "apiserver.k8s.io/v1beta1",
    kind: "EgressSelectorConfiguration",
    // A call to a Service counts as `cluster`, and a call to a URL as `controlplane`.
    egressSelections: ["cluster", "controlplane"].map((name) => ({
      name,
      connection: { proxyProtocol: "HTTPConnect", transport },
    })),
  };
  const file = path.join(folder, "egress.json");
  writeFileSync(file, JSON.stringify(configuration));
  return file;
}
