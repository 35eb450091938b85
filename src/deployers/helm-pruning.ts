// What Helm deletes: https://github.com/helm/helm/blob/e9b85e4de/pkg/kube/client.go and pkg/action/hooks.go.
import { CRD } from "../kubernetes/kinds.js";
import { textAt } from "../manifest/value.js";
import type { Manifest } from "../units/unit.js";
import { deletes, type Hook, type Pruning } from "./pruning.js";

export const HELM_PRUNING: Pruning = {
  title: "Helm",
  onRemoval: deletes("Helm's upgrade deletes what has left the release."),
  protectionOf: (object) => (isKeptByHelm(object) ? "It has `helm.sh/resource-policy: keep`." : undefined),
  hookOf: helmHookOf,
  adviceToKeep: () => "give it the annotation `helm.sh/resource-policy: keep`",
  sparesChartCrds: true,
  refusesUnowned: true,
  adviceToAdopt: "Run the first upgrade of its new release with `--take-ownership`.",
};

export function isKeptByHelm({ body }: Manifest): boolean {
  return textAt(body, "metadata", "annotations", "helm.sh/resource-policy") === "keep";
}

/** Splits an annotation whose value is a comma-separated list. */
export function listInAnnotation({ body }: Manifest, name: string): string[] {
  return (textAt(body, "metadata", "annotations", name) ?? "").split(",").flatMap((item) => item.trim() || []);
}

export function helmHookOf(object: Manifest): Hook | undefined {
  const events = listInAnnotation(object, "helm.sh/hook").filter((event) => event !== "crd-install");
  if (events.length === 0) return undefined;
  const runsOn = (action: string): boolean => events.includes(`pre-${action}`) || events.includes(`post-${action}`);
  const policies = listInAnnotation(object, "helm.sh/hook-delete-policy");
  // Helm never deletes a hook that is a CRD.
  const isCrd = object.groupKind === CRD;
  return {
    runsOnInstall: runsOn("install"),
    runsOnUpgrade: runsOn("upgrade"),
    stays: isCrd || !policies.includes("hook-succeeded"),
    isDeletedFirst: !isCrd && (policies.length === 0 || policies.includes("before-hook-creation")),
    runsBeforePruning: !events.includes("post-upgrade"),
  };
}
