import path from "node:path";
import { findProgram, type SearchEnvironment } from "../processes/programs.js";

export interface ControlPlaneBinaries {
  etcd: string;
  apiServer: string;
  /** If it is absent, as in the usual KUBEBUILDER_ASSETS folder, no controllers run. */
  controllerManager?: string;
  /** The API server's minor version, such as 34. If it is absent, a recent version is assumed. */
  minorVersion?: number;
}

/** Looks in KUBEBUILDER_ASSETS, then on PATH. */
export function findServer(name: string, environment: SearchEnvironment): string | undefined {
  const assets = environment.KUBEBUILDER_ASSETS;
  return findProgram(name, { PATH: assets && path.resolve(assets) }) ?? findProgram(name, environment);
}
