// Finds a chart that lets a value choose the update strategy, but always prints the settings of a rolling update.
// No condition reads that value, so the search for values has no reason to try another.
import { type Path, textAt, valueAt } from "../manifest/value.js";
import { code } from "../words.js";
import { type ObjectCheck, problemAt } from "./problem.js";

/** Each kind's strategy, and the type beside which the server refuses `rollingUpdate`. */
const STRATEGIES: Readonly<Record<string, { readonly path: Path; readonly other: string }>> = {
  "Deployment.apps": { path: ["spec", "strategy"], other: "Recreate" },
  "StatefulSet.apps": { path: ["spec", "updateStrategy"], other: "OnDelete" },
};

/** The two keys with no condition between them, and then all that is indented under the second. */
const UNCONDITIONAL =
  /^type: *"?\{\{-? *\$?\.Values\.(?<parent>(?:\w+\.)*)(?<key>\w+)[^{}\n]*\}\}"?\r?\n(?<indent> +)rollingUpdate:(?<settings>.*(?:\r?\n(?:\k<indent> +| *\{\{).*)*)/;

export const checkChartStrategy: ObjectCheck = (manifest, { rules }) => {
  const { unit, body, groupKind, applySettings } = manifest;
  const strategy = STRATEGIES[groupKind];
  // A deployer's values are known, and the object is judged as they render it.
  if (!strategy || unit.type !== "helm" || unit.valuesOverride || applySettings.declaredBy) return [];
  const [type, settings] = [
    [...strategy.path, "type"],
    [...strategy.path, "rollingUpdate"],
  ];
  if (textAt(body, ...type) !== "RollingUpdate" || !valueAt(body, settings)) return [];
  const { file, start, isGuess } = manifest.trace(type);
  const groups = isGuess ? undefined : UNCONDITIONAL.exec(file.text.slice(start))?.groups;
  const { parent = "", key = "", settings: text = "" } = groups ?? {};
  // Settings that lie beside the type in the values, or that a condition guards, can be emptied along with it.
  if (!groups || text.includes(`.Values.${parent}`) || /\{\{-? *(?:if|with)\b/.test(text)) return [];
  return [
    problemAt(rules.get("inconsistent-fields"), manifest, settings, {
      severity: "warning",
      says: "strategy",
      snippet: "strategy",
      bindings: { setting: code(`${parent}${key}=${strategy.other}`) },
    }),
  ];
};
