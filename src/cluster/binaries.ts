import path from "node:path";
import { findProgram, type SearchEnvironment } from "../processes/programs.js";

export interface ControlPlaneBinaries {
  etcd: string;
  apiServer: string;
  /** Without it no controller runs. The usual KUBEBUILDER_ASSETS folder has none. */
  controllerManager?: string;
  /** The API server's, as in 1.MINOR. Taken to be recent when absent. */
  minorVersion?: number;
}

/** Looks in KUBEBUILDER_ASSETS, then on PATH. */
export function findServer(name: string, environment: SearchEnvironment): string | undefined {
  const assets = environment.KUBEBUILDER_ASSETS;
  return findProgram(name, { PATH: assets && path.resolve(assets) }) ?? findProgram(name, environment);
}
