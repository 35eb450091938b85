// https://argo-cd.readthedocs.io/en/stable/user-guide/sync-waves/. The objects of one wave are applied together.
import { textAt } from "../../manifest/value.js";
import type { Manifest } from "../../units/unit.js";
import { code } from "../../words.js";
import { HELM_ORDER, helmPlacesOf, weightIn } from "../helm-order.js";
import { listInAnnotation } from "../helm-pruning.js";
import type { DeployOrder, Place } from "../order.js";

const WAVE = "argocd.argoproj.io/sync-wave";
const PHASES = new Map<string, Place["phase"]>([
  ["PreSync", "before"],
  ["Sync", "main"],
  ["PostSync", "after"],
]);

export const ARGO_ORDER: DeployOrder = {
  isCleanedUp: (object) =>
    HELM_ORDER.isCleanedUp(object) ||
    listInAnnotation(object, "argocd.argoproj.io/hook-delete-policy").includes("HookSucceeded"),
  placesOf,
  adviceToGoFirst(hook) {
    const { phase, weight } = placesOf(hook)[0] ?? { phase: "before", weight: 0 };
    const wave = code(`${WAVE}: "${weight - 1}"`);
    return phase === "before" ? `\`argocd.argoproj.io/hook: PreSync\` and ${wave}` : wave;
  },
};

function placesOf(object: Manifest): Place[] {
  const own = listInAnnotation(object, "argocd.argoproj.io/hook");
  const phases =
    own.length > 0
      ? own.flatMap((name) => PHASES.get(name) ?? [])
      : [...helmPlacesOf(object, "install"), ...helmPlacesOf(object, "upgrade")].map(({ phase }) => phase);
  const hasWave = textAt(object.body, "metadata", "annotations", WAVE) !== undefined;
  const weight = weightIn(object, hasWave ? WAVE : "helm.sh/hook-weight");
  return [...new Set(phases)].map((phase) => ({ phase, weight }));
}
