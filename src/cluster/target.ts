// Describes the cluster that a dry run uses. It holds only types and constants, so importing it loads no cluster code.
import type { Environment } from "../source/git.js";
import type { ApiClient } from "./api.js";

export const DRY_RUN_TARGETS = ["off", "kind", "local", "cluster"] as const;

export interface TargetOptions {
  readonly target: Exclude<(typeof DRY_RUN_TARGETS)[number], "off">;
  readonly env: Environment;
  /** Cancels the start, and later every request. */
  readonly signal?: AbortSignal;
  readonly progress: (line: string) => void;
  /** For `kind` and `local`. */
  readonly kubernetesVersion?: string;
  readonly kindImage?: string;
  /** For `cluster`. */
  readonly kubeconfig?: string;
  readonly context?: string;
  /** Where temporary folders are created. The default is the system's temporary directory. */
  readonly parentFolder?: string;
}

export interface Cluster {
  /** On a user's own cluster, this client refuses to send a write without `dryRun=All`. */
  readonly api: ApiClient;
  readonly isThrowaway: boolean;
  readonly hasControllers: boolean;
  /** As the server reports it, such as `v1.34.3`. */
  readonly version: string;
  /** Stops the processes and removes the files that were created for the cluster. It is safe to call twice. */
  stop(): Promise<void>;
}
