// What a dry run asks. Types and constants only, so that a run without one loads nothing more.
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
  /** Where temporary folders are made; the system's place by default. */
  readonly parentFolder?: string;
}

export interface Cluster {
  /** Unless the cluster is a throwaway, it refuses to send a write without `dryRun=All`. */
  readonly api: ApiClient;
  readonly isThrowaway: boolean;
  readonly hasControllers: boolean;
  /** As the server reports it, such as `v1.34.3`. */
  readonly version: string;
  /** Ends and removes all that was made to reach the cluster. Safe to call twice. */
  stop(): Promise<void>;
}
