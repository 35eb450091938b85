import { execFile } from "node:child_process";
import path from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { afterAll, beforeAll } from "@jest/globals";
import type { ApiClient } from "../../src/cluster/api.js";
import type { ControlPlaneBinaries } from "../../src/cluster/binaries.js";
import { type ControlPlane, type ControlPlaneOptions, startControlPlane } from "../../src/cluster/control-plane.js";
import { setCrashGuard, watchdog } from "../../src/processes/crash-guard.js";
import { BUNDLE } from "./paths.js";
import { toolPath } from "./tools.js";

// Jest hides signals from the code under test, so after Ctrl-C only a watchdog can end the servers.
setCrashGuard(watchdog(path.join(BUNDLE, "post.js")));

export interface CommandResult {
  status: number;
  stdout: string;
  stderr: string;
}

export interface TestCluster {
  readonly api: ApiClient;
  readonly connection: ControlPlane["connection"];
  readonly kubeconfig: string;
  /** Resolves whatever the exit status, since a test often expects a rejection. */
  kubectl(args: string[], input?: string): Promise<CommandResult>;
}

export interface TestClusterOptions extends Pick<ControlPlaneOptions, "apiServerArgs"> {
  /** Whether to run the controller manager; true by default. */
  controllers?: boolean;
}

export function controlPlaneBinaries({ controllers = true } = {}): ControlPlaneBinaries {
  return {
    etcd: toolPath("etcd"),
    apiServer: toolPath("kube-apiserver"),
    controllerManager: controllers ? toolPath("kube-controller-manager") : undefined,
  };
}

/** A fresh control plane for the enclosing file or `describe`. Read its properties inside tests and hooks only. */
export function useControlPlane({ controllers, ...options }: TestClusterOptions = {}): TestCluster {
  let controlPlane: ControlPlane | undefined;
  beforeAll(async () => {
    controlPlane = await startControlPlane({ ...options, binaries: controlPlaneBinaries({ controllers }) });
  });
  afterAll(() => controlPlane?.stop());

  const running = (): ControlPlane => {
    if (!controlPlane) throw new Error("The control plane has not started. Use it inside a test or a hook.");
    return controlPlane;
  };
  return {
    get api() {
      return running().api;
    },
    get connection() {
      return running().connection;
    },
    get kubeconfig() {
      return running().kubeconfig;
    },
    kubectl: (args, input) => runKubectl(running().kubeconfig, args, input),
  };
}

/** Retries assertions until a controller has made them true. Gives the last failure if that never happens. */
export async function eventually<T>(assertions: () => T | Promise<T>): Promise<T> {
  const deadline = Date.now() + 60_000;
  for (;;) {
    try {
      return await assertions();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await delay(50);
    }
  }
}

function runKubectl(kubeconfig: string, args: string[], input?: string): Promise<CommandResult> {
  // With a home of its own, kubectl neither reads the developer's preferences nor leaves a cache behind.
  const env = { PATH: process.env.PATH, KUBECONFIG: kubeconfig, HOME: path.dirname(kubeconfig) };
  return new Promise((resolve, reject) => {
    const child = execFile(toolPath("kubectl"), args, { env, maxBuffer: Infinity }, (error, stdout, stderr) => {
      const status = error ? error.code : 0;
      if (typeof status === "number") resolve({ status, stdout, stderr });
      else reject(error);
    });
    // kubectl may exit without reading its input; its status says why.
    child.stdin?.on("error", () => {}).end(input);
  });
}
