// https://argo-cd.readthedocs.io/en/stable/user-guide/sync-options/ and .../diffing/
import { minimatch } from "minimatch";
import { groupOf } from "../../kubernetes/kinds.js";
import { isPlaceholder } from "../../manifest/placeholders.js";
import { listAt, type Path, textAt, type Value } from "../../manifest/value.js";
import type { DetectedSettings, IgnoreMode } from "../../units/apply-settings.js";
import { type Manifest, titleOf } from "../../units/unit.js";
import { jqCovers, pointerCovers } from "../field-selectors.js";
import type { ArgoSettings } from "./argocd-cm.js";

/** `spec` is the Application's. */
export function applicationSettings(spec: Value, declaredBy: Manifest, settings: ArgoSettings): DetectedSettings {
  const has = (option: string): boolean => listAt(spec, "syncPolicy", "syncOptions").includes(option);
  const entries = [...listAt(spec, "ignoreDifferences"), ...settings.ignores];
  const ignoreModeOf = (manifest: Manifest, path: Path, manager?: string): IgnoreMode | undefined => {
    if (entries.some((entry) => selects(entry, manifest) && covers(entry, manifest, path, manager)))
      return has("RespectIgnoreDifferences=true") ? "kept" : "hidden";
    return settings.hidesAggregatedRules && manifest.body.aggregationRule && path[0] === "rules" ? "hidden" : undefined;
  };
  return {
    applier: has("Replace=true") ? "replace" : has("ServerSideApply=true") ? "argocd-ssa" : "argocd",
    tool: "argocd",
    fieldManager: "argocd-controller",
    reason: `Argo CD's ${titleOf(declaredBy)}`,
    declaredBy,
    ignoreModeOf,
  };
}

/** The group and the kind are globs. The name and the namespace are not. */
function selects(entry: Value, { groupKind, kind, name, namespace }: Manifest): boolean {
  const matches = (key: string, text: string): boolean => {
    const pattern = textAt(entry, key) ?? "";
    return pattern === text || pattern === "*" || minimatch(text, pattern);
  };
  const equals = (key: string, text: string): boolean => {
    const wanted = textAt(entry, key);
    return !wanted || wanted === text || isPlaceholder(wanted);
  };
  return (
    matches("group", groupOf(groupKind)) &&
    matches("kind", kind) &&
    equals("name", name) &&
    (namespace === "" || equals("namespace", namespace))
  );
}

function covers(entry: Value, { body }: Manifest, path: Path, manager: string | undefined): boolean {
  return (
    listAt(entry, "jsonPointers").some((pointer) => pointerCovers(pointer, path)) ||
    listAt(entry, "jqPathExpressions").some((expression) => jqCovers(textAt(expression) ?? "", body, path)) ||
    (manager !== undefined && listAt(entry, "managedFieldsManagers").includes(manager))
  );
}
