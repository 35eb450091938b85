import { readFile } from "node:fs/promises";
import type { ProcessGroupOptions } from "../processes/process-group.js";
import { ApiClient, type Connection } from "./api.js";
import type { ControlPlaneBinaries } from "./binaries.js";
import { type Credentials, writeCredentials } from "./credentials.js";
import { controllersHaveWritten, isServing, startCluster } from "./life-cycle.js";
import { freePorts, isListening, LOOPBACK } from "./ports.js";
import { apiServerFlags, controllerManagerFlags, etcdFlags, writeEgressBlock } from "./server-flags.js";
import type { Cluster } from "./target.js";

export interface ControlPlaneOptions extends ProcessGroupOptions {
  binaries: ControlPlaneBinaries;
  /** Appended after the default flags, so they override any flag that takes a single value. */
  apiServerArgs?: readonly string[];
  /** Cancels the start, and later the requests of `api`. */
  signal?: AbortSignal;
}

/** A local etcd and API server. Its `api` client has administrator rights. */
export interface ControlPlane extends Cluster {
  readonly connection: Connection;
  readonly kubeconfig: string;
}

/** Starts a throwaway control plane on loopback. It has no node, so no Pod can run. */
export function startControlPlane(options: ControlPlaneOptions): Promise<ControlPlane> {
  const { binaries, signal } = options;
  return startCluster(options, async (group) => {
    const ports = await freePorts();
    const url = `https://${LOOPBACK}:${ports.apiServer}`;
    const credentials = writeCredentials(group.folder, url);

    group.start("etcd", binaries.etcd, etcdFlags(group.folder, ports));
    await group.waitFor("etcd", () => isListening(ports.etcdClient));

    const egressFile = writeEgressBlock(group.folder);
    const flags = [
      ...apiServerFlags(credentials, ports, egressFile, binaries.minorVersion),
      ...(options.apiServerArgs ?? []),
    ];
    group.start("kube-apiserver", binaries.apiServer, flags);
    const connection = await group.waitFor("kube-apiserver", () => connectionTo(url, credentials));
    const api = new ApiClient(connection, { signal });
    await group.waitFor("kube-apiserver", () => isServing(api));

    if (binaries.controllerManager !== undefined) {
      group.start("kube-controller-manager", binaries.controllerManager, controllerManagerFlags(credentials));
      await group.waitFor("kube-controller-manager", () => controllersHaveWritten(api));
    }
    const hasControllers = binaries.controllerManager !== undefined;
    return { api, connection, kubeconfig: credentials.kubeconfig, isThrowaway: true, hasControllers };
  });
}

async function connectionTo(url: string, { certificateFile, token }: Credentials): Promise<Connection | false> {
  const ca = await readFile(certificateFile, "utf8");
  // The server may still be writing the file.
  return ca.trimEnd().endsWith("-----END CERTIFICATE-----") && { url, ca, token };
}
