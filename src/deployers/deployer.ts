import type { ApplierName } from "../kubernetes/appliers.js";
import type { Manifest } from "../manifest/unit.js";
import type { Path } from "../manifest/value.js";

/**
 * What a deployer has been told about a field.
 * - `kept`: it leaves the live value alone.
 * - `kept-if-omitted`: it does so where the manifest has no value.
 * - `hidden`: it overlooks the drift, but still overwrites the field whenever it deploys.
 */
export type Treatment = "kept" | "kept-if-omitted" | "hidden";

/** Who applies an object, and how. */
export interface Deployer {
  readonly applier: ApplierName;
  readonly fieldManager: string;
  /** How the applier is known. */
  readonly reason: string;
  /** Nothing says so: the applier is the default. */
  readonly isAssumed: boolean;
  /** The repository has deployers, and none is seen to cover this object. */
  readonly isGuess?: boolean;
  /** The object that configures the deployer. */
  readonly declaredBy?: Manifest;
  /** It deletes and creates an object whose immutable fields have changed. */
  readonly recreates?: boolean;
  readonly treatmentOf?: (manifest: Manifest, path: Path, manager?: string) => Treatment | undefined;
}

/** What a renderer has found out. A flag or the configuration still wins over `applier`. */
export type Detected = Pick<Deployer, "applier" | "reason"> & Partial<Deployer>;

export function isHelmRelease({ declaredBy }: Deployer): boolean {
  return declaredBy?.kind === "HelmRelease";
}

export const CHART: Detected = { applier: "helm4", reason: "it is a chart" };
