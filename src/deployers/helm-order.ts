// `execHook` in Helm's pkg/action/hooks.go runs the hooks of one event by weight, and then by name.
import { textAt } from "../manifest/value.js";
import type { Manifest } from "../units/unit.js";
import { code } from "../words.js";
import { helmHookOf, listInAnnotation } from "./helm-pruning.js";
import type { DeployOrder, DeployType, Place } from "./order.js";

export const HELM_ORDER: DeployOrder = {
  placesOf: helmPlacesOf,
  resolvesKindsFirst: true,
  isCleanedUp: (object) => listInAnnotation(object, "helm.sh/hook-delete-policy").includes("hook-succeeded"),
  cleansUpEachPhase: true,
  adviceToGoFirst: (hook) =>
    `${code(`helm.sh/hook: ${listInAnnotation(hook, "helm.sh/hook").join(",")}`)} and ` +
    code(`helm.sh/hook-weight: "${weightIn(hook, "helm.sh/hook-weight") - 1}"`),
};

export function weightIn({ body }: Manifest, annotation: string): number {
  const text = textAt(body, "metadata", "annotations", annotation) ?? "";
  return /^[+-]?\d+$/.test(text) ? Number(text) : 0;
}

export function helmPlacesOf(object: Manifest, deploy: DeployType): Place[] {
  if (!helmHookOf(object)) return [{ phase: "main", weight: 0 }];
  const events = listInAnnotation(object, "helm.sh/hook");
  const place = { weight: weightIn(object, "helm.sh/hook-weight"), name: object.name };
  return [
    ...(events.includes(`pre-${deploy}`) ? [{ ...place, phase: "before" as const }] : []),
    ...(events.includes(`post-${deploy}`) ? [{ ...place, phase: "after" as const }] : []),
  ];
}
