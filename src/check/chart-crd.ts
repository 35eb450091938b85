import { APPLIERS } from "../appliers/appliers.js";
import { deployerOf } from "../deployers/deployers.js";
import { CRD } from "../kubernetes/kinds.js";
import { firstDifference, valueAt } from "../manifest/value.js";
import { applierOf, type ApplySettings } from "../units/apply-settings.js";
import type { Manifest } from "../units/unit.js";
import { shellWord } from "../words.js";
import { type ChangeCheck, locationOf, problemAt } from "./problem.js";

/** Helm installs a chart's `crds/` once, and `helm template` leaves it out. Some deployers upgrade it all the same. */
export function isInstalledOnce(manifest: Manifest): boolean {
  if (!manifest.isChartCrd || applierOf(manifest).mode === "create") return false;
  return !(manifest.applySettings.upgradesChartCrds ?? deployerOf(manifest)?.upgradesChartCrds);
}

/** Helm never upgrades a chart's CRD, so a person does it with kubectl. */
export function asKubectlApply({ applySettings }: Manifest): ApplySettings {
  return { ...applySettings, applier: "kubectl-ssa", fieldManager: APPLIERS["kubectl-ssa"].fieldManager };
}

export const checkChartCrd: ChangeCheck = (manifest, before, { rules }) => {
  if (!before || manifest.groupKind !== CRD || !isInstalledOnce(manifest)) return [];
  const differenceIn = (path: string[]): (string | number)[] | undefined => {
    const difference = firstDifference(valueAt(before.body, path), valueAt(manifest.body, path));
    return difference && [...path, ...difference];
  };
  const difference = differenceIn(["spec", "versions"]) ?? differenceIn(["spec"]);
  if (!difference) return [];
  return [
    problemAt(rules.get("helm-crd-upgrade"), manifest, difference.slice(0, 2), {
      manager: "helm",
      outcome: "left-behind",
      bindings: { file: shellWord(manifest.file) },
      related: [locationOf(manifest, difference, "The first difference is here.")],
    }),
  ];
};
