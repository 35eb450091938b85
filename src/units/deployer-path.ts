import type { Origin } from "../manifest/origin.js";

/** A folder, chart or values file of this repository that a deployer names, and fails without. */
export interface DeployerPath {
  readonly type: "path" | "folder" | "chart" | "values file";
  readonly path: string;
  readonly exists: boolean;
  /** Identifies the deployer at the base and the head. */
  readonly deployer: string;
  /** What findings call the deployer. */
  readonly title: string;
  /** The repository and the branch, as the deployer names them. */
  readonly source: string;
  /** A sentence that says why the deployer may work even if the path does not exist here. */
  readonly doubt?: string;
  readonly origin: () => Origin;
}
