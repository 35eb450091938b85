import type { ApplierName } from "../appliers/appliers.js";
import type { Path } from "../manifest/value.js";
import type { Manifest } from "./unit.js";

/**
 * What a deployer has been told about a field.
 * - `kept`: it leaves the live value alone.
 * - `kept-if-omitted`: it does so where the manifest has no value.
 * - `hidden`: it overlooks the drift, but still overwrites the field whenever it deploys.
 */
export type IgnoreMode = "kept" | "kept-if-omitted" | "hidden";

export type DeployerName = "argocd" | "flux" | "helm-release" | "helm" | "kapp";

/** Who applies an object, and how. */
export interface ApplySettings {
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
  /** Where the applier alone does not tell, as Argo CD may replace and Flux may run Helm. */
  readonly tool?: DeployerName;
  /** Names the deployers behind it in a way that outlasts a change to their settings. */
  readonly keys?: readonly string[];
  /** It deletes and creates an object whose immutable fields have changed. */
  readonly recreates?: boolean;
  /** What messages call it, where the applier's own title would mislead. */
  readonly title?: string;
  /** Whether Argo CD also deploys a chart's template, which it renders without a cluster to look into. */
  readonly isSyncedByArgo?: (file: string) => boolean;
  readonly ignoreModeOf?: (manifest: Manifest, path: Path, manager?: string) => IgnoreMode | undefined;
}

/** What a renderer has found out. A flag or the configuration still wins over `applier`. */
export type DetectedSettings = Pick<ApplySettings, "applier" | "reason"> & Partial<ApplySettings>;

const TOOLS: Partial<Record<ApplierName, DeployerName>> = {
  argocd: "argocd",
  "argocd-ssa": "argocd",
  flux: "flux",
  helm3: "helm",
  helm4: "helm",
  kapp: "kapp",
};

export function toolOf({ applier, tool }: Pick<ApplySettings, "applier" | "tool">): DeployerName | undefined {
  return tool ?? TOOLS[applier];
}

export function isHelmRelease({ tool }: ApplySettings): boolean {
  return tool === "helm-release";
}

/** Whether a deployer's settings still hold when the user names the applier. */
export function agreesWith(detected: DetectedSettings, applier: ApplierName): boolean {
  const tool = detected.tool === "helm-release" ? "flux" : detected.tool;
  return applier === detected.applier || (tool !== undefined && tool === TOOLS[applier]);
}

export const CHART: DetectedSettings = { applier: "helm4", reason: "it is a chart" };
