// The ways in which an object can have been installed, and the real command of each applier.
import { type ApplierName, APPLIERS } from "../../../../src/appliers/appliers.js";
import { toolPath } from "../../../support/tools.js";

/** Every command deploys this file, which is also the only template of the chart. */
export const MANIFESTS = "chart/templates/all.yaml";

function kubectl(applier: ApplierName, flags = ""): string {
  return `kubectl apply ${flags} --field-manager=${APPLIERS[applier].fieldManager} -f ${MANIFESTS}`;
}

function helm(tool: "helm" | "helm3"): string {
  return `"${toolPath(tool)}" upgrade --install "$RELEASE" chart`;
}

/** kubectl plays Flux and Argo CD, under their managers' names. */
export const DEPLOYS = {
  "kubectl-ssa": kubectl("kubectl-ssa", "--server-side"),
  "kubectl-ssa-force": kubectl("kubectl-ssa-force", "--server-side --force-conflicts"),
  flux: kubectl("flux", "--server-side --force-conflicts"),
  "argocd-ssa": kubectl("argocd-ssa", "--server-side --force-conflicts"),
  "kubectl-client": kubectl("kubectl-client"),
  argocd: kubectl("argocd"),
  helm3: helm("helm3"),
  helm4: helm("helm"),
  replace: `kubectl create -f ${MANIFESTS} || kubectl replace -f ${MANIFESTS}`,
} satisfies Partial<Record<ApplierName, string>>;

export type Tool = keyof typeof DEPLOYS;

export interface History {
  readonly title: string;
  readonly installedBy: Tool;
  /** The applier that the help is printed for, and that deploys from then on. */
  readonly applier: Tool;
  /** The user runs `--fix` and never reads the help, so only the fixes that are called safe are tried. */
  readonly isFixAlone?: boolean;
}

function history(applier: Tool, installedBy = applier): History {
  return { title: installedBy === applier ? applier : `${applier} over ${installedBy}`, installedBy, applier };
}

export const HISTORIES: readonly History[] = [
  history("kubectl-ssa"),
  history("kubectl-ssa", "kubectl-client"),
  history("kubectl-ssa", "replace"),
  history("flux"),
  history("argocd-ssa", "argocd"),
  history("kubectl-client"),
  history("argocd"),
  history("helm3"),
  history("helm4"),
  history("helm4", "helm3"),
  { ...history("helm4", "helm3"), title: "helm4 over helm3, with --fix alone", isFixAlone: true },
];
