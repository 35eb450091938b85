/** How an applier writes an object that already exists. */
export type WriteMode = "apply" | "forced-apply" | "patch" | "put" | "create";

export interface Applier {
  readonly mode: WriteMode;
  readonly fieldManager: string;
  /** The subject of a sentence. */
  readonly title: string;
  /** What its users call one deploy. */
  readonly deploy: string;
}

export const APPLIERS = {
  "kubectl-ssa": { mode: "apply", fieldManager: "kubectl", title: "server-side apply", deploy: "deploy" },
  helm4: { mode: "apply", fieldManager: "helm", title: "Helm 4", deploy: "upgrade" },
  "kubectl-ssa-force": {
    mode: "forced-apply",
    fieldManager: "kubectl",
    title: "a forced server-side apply",
    deploy: "deploy",
  },
  flux: { mode: "forced-apply", fieldManager: "kustomize-controller", title: "Flux", deploy: "reconciliation" },
  "argocd-ssa": { mode: "forced-apply", fieldManager: "argocd-controller", title: "Argo CD", deploy: "sync" },
  "kubectl-client": {
    mode: "patch",
    fieldManager: "kubectl-client-side-apply",
    title: "client-side apply",
    deploy: "deploy",
  },
  argocd: { mode: "patch", fieldManager: "argocd-controller", title: "Argo CD", deploy: "sync" },
  helm3: { mode: "patch", fieldManager: "helm", title: "Helm 3", deploy: "upgrade" },
  kapp: { mode: "put", fieldManager: "kapp", title: "kapp", deploy: "deploy" },
  replace: { mode: "put", fieldManager: "kubectl-replace", title: "a replace", deploy: "deploy" },
  update: { mode: "put", fieldManager: "ssa-lint-update", title: "a plain update", deploy: "deploy" },
  create: { mode: "create", fieldManager: "kubectl-create", title: "a create", deploy: "deploy" },
} as const satisfies Record<string, Applier>;

export type ApplierName = keyof typeof APPLIERS;

export const APPLIER_NAMES = Object.keys(APPLIERS) as [ApplierName, ...ApplierName[]];

export function isServerSide(applier: ApplierName): boolean {
  return APPLIERS[applier].mode === "apply" || APPLIERS[applier].mode === "forced-apply";
}
