// The plan as the report has it: identities and reasons, and never a manifest.
import { compareText, groupBy } from "../collections.js";
import type { Definitions } from "../units/definitions.js";
import { hasKnownNamespace } from "../units/destination.js";
import { ACTIONS, type PlanStep } from "../units/plan.js";
import { nameOfCluster } from "./clusters.js";
import { isClusterScoped } from "./identity.js";
import type { Step } from "./step.js";

/** Merges the steps that several clusters or sets of values share. */
export function publicSteps(steps: readonly Step[], definitionOf: Definitions): PlanStep[] {
  const keyOf = ({ action, object, inventory }: Step): string =>
    [action, object.groupKind, object.namespace, object.name, inventory.folder].join("\n");
  const merged = [...groupBy(steps, keyOf).values()].map((group): PlanStep => {
    const [{ action, object, inventory, reason, doubt }] = group;
    const { apiVersion, kind, name } = object;
    const hasNamespace = hasKnownNamespace(object) && !isClusterScoped(object, definitionOf);
    const declared = group.filter((step) => step.inventory.type === "declared");
    const clusters = [...new Set(declared.map((step) => nameOfCluster(step.inventory.cluster)))].sort(compareText);
    return {
      action,
      object: { apiVersion, kind, name, namespace: hasNamespace ? object.namespace : undefined },
      unit: inventory.folder,
      reason: doubt && action !== "orphan" ? `${reason} ${doubt}` : reason,
      clusters: clusters.length > 0 ? clusters : undefined,
    };
  });
  return merged.sort(
    (a, b) =>
      ACTIONS.indexOf(a.action) - ACTIONS.indexOf(b.action) ||
      compareText(a.unit, b.unit) ||
      compareText(a.object.kind, b.object.kind) ||
      compareText(a.object.name, b.object.name),
  );
}
