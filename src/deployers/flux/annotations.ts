import { textAt } from "../../manifest/value.js";
import type { ApplySettings } from "../../units/apply-settings.js";
import { type AnnotatedObject, createdOnly } from "../deployer.js";

/** Reads the settings that an object gives kustomize-controller, which accepts each as an annotation or a label. */
export function fluxSettingsFor(
  { annotations, labels }: AnnotatedObject,
  inherited: ApplySettings,
): ApplySettings | undefined {
  const valueOf = (name: string): string =>
    textAt(name in annotations ? annotations : labels, name)?.toLowerCase() ?? "";
  const isLeftAlone =
    ["ifnotpresent", "ignore"].includes(valueOf("kustomize.toolkit.fluxcd.io/ssa")) ||
    valueOf("kustomize.toolkit.fluxcd.io/reconcile") === "disabled";
  if (isLeftAlone) return createdOnly(inherited, "Flux is told not to update it");
  return valueOf("kustomize.toolkit.fluxcd.io/force") === "enabled" ? { ...inherited, recreates: true } : undefined;
}
