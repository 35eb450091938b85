import { holdsPlaceholder } from "../manifest/placeholders.js";
import { listAt, mappingAt, textAt, type Value, valueAt } from "../manifest/value.js";

/** Whether a label selector is sure not to select these labels, whatever their placeholders become. */
export function missesLabels(selector: Value, labels: Value): boolean {
  const requirements = [
    // An empty value may be a null, and a client-side apply drops such a label.
    ...Object.entries(mappingAt(selector, "matchLabels")).flatMap(([key, value]) =>
      value === null || value === "" ? [] : { key, operator: "In", values: [value] },
    ),
    ...listAt(selector, "matchExpressions"),
  ];
  return requirements.some((requirement) => {
    const label = valueAt(labels, [textAt(requirement, "key") ?? ""]);
    return isUnmet(requirement, label) && !holdsPlaceholder([requirement, label ?? Object.keys(mappingAt(labels))]);
  });
}

function isUnmet(requirement: Value, label: Value | undefined): boolean {
  const isListed = label !== undefined && listAt(requirement, "values").includes(label);
  const operator = textAt(requirement, "operator");
  if (operator === "In" || operator === "NotIn") return isListed === (operator === "NotIn");
  return operator === (label === undefined ? "Exists" : "DoesNotExist");
}
