// The entry in DEPLOYERS for Helm's own command line.
import { textAt } from "../manifest/value.js";
import { applierOf } from "../units/apply-settings.js";
import type { AnnotatedObject, Deployer } from "./deployer.js";
import { HELM_ORDER } from "./helm-order.js";
import { HELM_PRUNING } from "./helm-pruning.js";

export const HELM: Deployer = {
  name: "helm",
  pruningOf: () => HELM_PRUNING,
  order: HELM_ORDER,
  isHook: isHelmHook,
  stepBeforeDeleting: (manifest) =>
    applierOf(manifest).helmMethod === "client-side"
      ? "Helm 3 then deletes the live value too, whoever wrote it. To keep it, run that one upgrade with Helm 4 and `--server-side=true`. Helm 3 can run the later ones."
      : "If the release is client-side, as one that Helm 3 installed is, the upgrade deletes the live value too. To keep it, run that one upgrade with `--server-side=true`.",
};

/** `crd-install` is a hook of Helm 2, and later versions do not run it. */
export function isHelmHook({ annotations }: AnnotatedObject): boolean {
  return (textAt(annotations, "helm.sh/hook") ?? "crd-install") !== "crd-install";
}
