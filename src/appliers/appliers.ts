// How each applier writes an object. The check, the dry run and the snapshot all read this table, and compare no names.
import { supportsStrategicMerge } from "./client-side-merge.js";

/** How an applier writes an object that already exists. */
export type WriteMode = "apply" | "forced-apply" | "patch" | "put" | "create";

/**
 * How a client-side patch is worked out.
 * - `last-applied`: from the manifest, the live object and its last-applied annotation.
 * - `three-way`: from the manifest, the live object and the previous release.
 * - `two-way`: from the manifest and the previous release alone, so a line that did not change resets nothing.
 */
export type Merge = "last-applied" | "three-way" | "two-way";

/** Whether Helm sends an upgrade client-side or server-side. An `inherited` method is that of the previous release. */
export type HelmMethod = "client-side" | "server-side" | "inherited";

export interface Applier {
  readonly mode: WriteMode;
  readonly fieldManager: string;
  /** What messages call it. */
  readonly title: string;
  /** What its users call one deploy. */
  readonly deploy: string;
  /** The entry of DEPLOYERS that always runs this applier, if there is one. */
  readonly deployer?: string;
  /** Present if the mode is `patch`. */
  readonly mergeFor?: (groupKind: string) => Merge;
  /** Present if the applier is Helm. */
  readonly helmMethod?: HelmMethod;
  /** Whose fields it makes its own when it deploys. adoption.ts has the rule for each value. */
  readonly adopts?: "client-side-apply" | "kubectl-apply" | "manual-edits" | "earlier-release";
  /** A field that the schema lacks fails the deploy. Otherwise the server drops the field. */
  readonly refusesUnknownFields?: boolean;
  /** It erases a live field that the manifest leaves out, and nothing can tell it not to. */
  readonly resetsOmittedFields?: boolean;
  /** It erases a live field that the manifest leaves out, unless a rebase rule copies the live value in. */
  readonly hasRebaseRules?: boolean;
  /** It does not read the live object first, so it adds no `resourceVersion` and never falls back to a create. */
  readonly writesWithoutReading?: boolean;
  /** The kinds that it deletes and creates again when an immutable field has changed. */
  readonly recreatesKinds?: readonly string[];
  /** It sends nothing for an object whose manifest has not changed. */
  readonly skipsUnchangedObjects?: boolean;
  /** It applies again within minutes, and so takes back a field that a person has changed. */
  readonly reappliesContinuously?: boolean;
  /** It renders a chart with `helm template`, so `lookup` finds nothing and the revision is always 1. */
  readonly rendersOffline?: boolean;
  /** The command that deploys despite a conflict, where that is not `kubectl apply`. */
  readonly forceCommand?: string;
}

const TABLE = {
  "kubectl-ssa": {
    mode: "apply",
    fieldManager: "kubectl",
    title: "server-side apply",
    deploy: "deploy",
    adopts: "client-side-apply",
    refusesUnknownFields: true,
  },
  helm4: {
    mode: "apply",
    fieldManager: "helm",
    title: "Helm 4",
    deploy: "upgrade",
    deployer: "helm",
    helmMethod: "inherited",
    adopts: "earlier-release",
    refusesUnknownFields: true,
    forceCommand: "helm upgrade --force-conflicts RELEASE CHART",
  },
  "kubectl-ssa-force": {
    mode: "forced-apply",
    fieldManager: "kubectl",
    title: "a forced server-side apply",
    deploy: "deploy",
    adopts: "client-side-apply",
    refusesUnknownFields: true,
  },
  flux: {
    mode: "forced-apply",
    fieldManager: "kustomize-controller",
    title: "Flux",
    deploy: "reconciliation",
    deployer: "flux",
    adopts: "manual-edits",
    refusesUnknownFields: true,
    reappliesContinuously: true,
  },
  "argocd-ssa": {
    mode: "forced-apply",
    fieldManager: "argocd-controller",
    title: "Argo CD",
    deploy: "sync",
    deployer: "argocd",
    rendersOffline: true,
    adopts: "kubectl-apply",
    refusesUnknownFields: true,
    reappliesContinuously: true,
  },
  "kubectl-client": {
    mode: "patch",
    fieldManager: "kubectl-client-side-apply",
    title: "client-side apply",
    deploy: "deploy",
    mergeFor: () => "last-applied",
    refusesUnknownFields: true,
  },
  argocd: {
    mode: "patch",
    fieldManager: "argocd-controller",
    title: "Argo CD",
    deploy: "sync",
    deployer: "argocd",
    rendersOffline: true,
    mergeFor: () => "last-applied",
    // It runs `kubectl auth reconcile` before the apply, which recreates a binding whose `roleRef` has changed.
    recreatesKinds: ["RoleBinding.rbac.authorization.k8s.io", "ClusterRoleBinding.rbac.authorization.k8s.io"],
  },
  helm3: {
    mode: "patch",
    fieldManager: "helm",
    title: "Helm 3",
    deploy: "upgrade",
    deployer: "helm",
    helmMethod: "client-side",
    mergeFor: (groupKind) => (supportsStrategicMerge(groupKind) ? "three-way" : "two-way"),
  },
  kapp: {
    mode: "put",
    fieldManager: "kapp",
    title: "kapp",
    deploy: "deploy",
    deployer: "kapp",
    hasRebaseRules: true,
    skipsUnchangedObjects: true,
  },
  replace: {
    mode: "put",
    fieldManager: "kubectl-replace",
    title: "a replace",
    deploy: "deploy",
    resetsOmittedFields: true,
  },
  update: {
    mode: "put",
    fieldManager: "ssa-lint-update",
    title: "a plain update",
    deploy: "deploy",
    resetsOmittedFields: true,
    writesWithoutReading: true,
  },
  create: { mode: "create", fieldManager: "kubectl-create", title: "a create", deploy: "deploy" },
} satisfies Record<string, Applier>;

export type ApplierName = keyof typeof TABLE;

export const APPLIERS: Readonly<Record<ApplierName, Applier>> = TABLE;

export const APPLIER_NAMES = Object.keys(APPLIERS) as [ApplierName, ...ApplierName[]];

export function isServerSide(applier: ApplierName): boolean {
  return APPLIERS[applier].mode === "apply" || APPLIERS[applier].mode === "forced-apply";
}
