import { CRD } from "../kubernetes/kinds.js";
import type { Manifest } from "../manifest/unit.js";
import { firstDifference, valueAt } from "../manifest/value.js";
import { shellWord } from "../words.js";
import type { ChangeCheck } from "./context.js";
import { pointerTo, problemAt } from "./problem.js";

/** Argo CD and `helm template --include-crds` apply `crds/` like any other folder; these install it once. */
export function isInstalledOnce({ isChartCrd, deployer }: Manifest): boolean {
  return isChartCrd === true && ["helm3", "helm4", "flux"].includes(deployer.applier);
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
      related: [pointerTo(manifest, difference, "The first difference is here.")],
    }),
  ];
};
