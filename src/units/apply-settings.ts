import { type Applier, type ApplierName, APPLIERS, type HelmMethod } from "../appliers/appliers.js";
import type { RoundTrip } from "../kubernetes/go-types.js";
import type { Origin } from "../manifest/origin.js";
import type { Mapping, Path } from "../manifest/value.js";
import type { KubernetesObject } from "./object.js";

/**
 * What a deployer has been told about a field.
 * - `kept`: it leaves the live value alone.
 * - `kept-if-omitted`: it does so where the manifest has no value.
 * - `hidden`: it overlooks the drift, but still overwrites the field whenever it deploys.
 */
export type IgnoreMode = "kept" | "kept-if-omitted" | "hidden";

/** The place that tells a deployer what to deploy. It can be an object, such as an Application, or a line of any file. */
export interface DeclaredBy {
  readonly file: string;
  /** What messages call it, such as "Application `shop`". */
  readonly title: string;
  /** Tells it from the other declarations in its file. */
  readonly id: string;
  /** Declarations with the same scope need different names. For an object, it is its source root and its namespace. */
  readonly scope: string;
  /** Declarations with the same value deploy to the same cluster. Absent if the cluster is not known. */
  readonly cluster?: string;
  /** The namespace that it names for objects that name none. */
  readonly namespace?: string;
  /** It generates other declarations, as an ApplicationSet does. */
  readonly isTemplate?: boolean;
  /** The folder of the chart whose default values made it or a parent, if nothing here says how that is installed. */
  readonly fromDefaultsOf?: string;
  /** It deploys to every cluster that the deployer knows. */
  readonly servesAllClusters?: boolean;
  /** Present if the declaration is a Kubernetes object. Its own namespace is absent if that is not known. */
  readonly object?: { readonly name: string; readonly namespace?: string };
  readonly origin: () => Origin;
}

/** Who applies an object, and how. */
export interface ApplySettings {
  readonly applier: ApplierName;
  readonly fieldManager: string;
  /** Why this applier was chosen, as `--show-units` prints it. */
  readonly reason: string;
  /** Nothing names an applier, so this is the default one. */
  readonly isAssumed: boolean;
  /** A flag or the configuration names the applier. */
  readonly isNamed?: boolean;
  /** The repository has deployers, but none of them covers this object. */
  readonly isGuess?: boolean;
  /** Only annotations show the deployer, whose declaration may choose the `alternative` applier. */
  readonly inferred?: { readonly alternative: ApplierName; readonly doubt: string };
  /** With `isGuess`, the kinds that a deployer's patches may complete, if it does deploy the object. */
  readonly patchedKinds?: readonly string[];
  readonly declaredBy?: DeclaredBy;
  /** The name of an entry of DEPLOYERS, where the applier does not imply it: Argo CD may replace, and Flux may run Helm. */
  readonly deployer?: string;
  /** The deployer of an object that is only ever created, such as a hook. */
  readonly createdBy?: string;
  /** The declaration has a CRD that is new in a chart's `crds/` installed by an upgrade, which Helm by itself never does. */
  readonly installsNewChartCrds?: boolean;
  /** The declaration has the CRDs in a chart's `crds/` upgraded, which Helm by itself never does. */
  readonly upgradesChartCrds?: boolean;
  /** The declaration has live objects compared with the manifests between upgrades, and differences undone. */
  readonly correctsDrift?: boolean;
  /** Argo CD has been told to ask the server what a sync would change. */
  readonly diffsOnServer?: boolean;
  /** It has no default namespace, so it refuses an object that needs one and has none. */
  readonly needsNamespace?: boolean;
  /** Present if the deployer could decrypt with SOPS, and is not told to. `doubt` says why it may all the same. */
  readonly lacksDecryption?: { readonly doubt?: string };
  /** For objects that join the unit of their declaration: the kinds of deployers among them that are followed. */
  readonly followedKinds?: readonly string[];
  /** The method that the declaration sets for Helm's upgrades. */
  readonly helmMethod?: HelmMethod;
  /**
   * Identifies the declarations that deploy the object. Unlike a unit's id, these stay the same when their settings
   * change.
   */
  readonly keys?: readonly string[];
  /** It has been told not to take over the fields of an earlier client-side apply. */
  readonly skipsMigration?: boolean;
  /** It deletes and creates an object whose immutable fields have changed. */
  readonly recreates?: boolean;
  /** The Jobs that a command deletes by name before they are applied. A star stands for any. */
  readonly recreatedJobs?: readonly string[];
  /** It has been told not to validate, so the server drops an unknown field. */
  readonly skipsValidation?: boolean;
  /** It is kubectl with `--prune`. */
  readonly prunes?: boolean;
  /** It is Helm with `--take-ownership`. */
  readonly takesOwnership?: boolean;
  /** What messages call it, where the applier's own title would mislead. */
  readonly title?: string;
  /** Whether Argo CD also deploys a chart's template, which it renders without a cluster to look into. */
  readonly isSyncedByArgo?: (file: string) => boolean;
  readonly ignoreModeOf?: (object: KubernetesObject, path: Path, manager?: string) => IgnoreMode | undefined;
  /** Removes from an object what its deployer removes before it hands the object to the applier. */
  readonly normalize?: (written: Mapping) => RoundTrip;
  /** The deployer moves a Secret's `stringData` into `data`, so it owns those keys and deletes one that is dropped. */
  readonly sendsStringDataAsData?: boolean;
  /** Adjusts these settings to one object, whose annotations can tell its deployer to treat it differently. */
  readonly forObject?: (inherited: ApplySettings, body: Mapping, isFromChart: boolean) => ApplySettings;
}

/**
 * The settings that a deployer's declaration or a chart implies. A flag or the configuration can still name another
 * applier.
 */
export interface DetectedSettings extends Partial<ApplySettings> {
  readonly applier: ApplierName;
  readonly reason: string;
  /** These settings still hold if the user names an applier of this deployer. It is `deployer` by default. */
  readonly partOf?: string;
}

/** The traits of the applier that sends an object. */
export function applierOf({ applySettings }: { readonly applySettings: ApplySettings }): Applier {
  return APPLIERS[applySettings.applier];
}

/** Whether a deployer's settings still hold when the user names the applier. */
export function agreesWith(detected: DetectedSettings, applier: ApplierName): boolean {
  const deployer = detected.partOf ?? detected.deployer;
  return applier === detected.applier || (deployer !== undefined && deployer === APPLIERS[applier].deployer);
}

export const CHART: DetectedSettings = { applier: "helm4", reason: "it is a chart" };

/** Nothing names or shows the applier, so it is the default for a plain file or for a chart. */
export function hasDefaultApplier({ isAssumed, reason }: ApplySettings): boolean {
  return isAssumed || reason === CHART.reason;
}
