// https://argo-cd.readthedocs.io/en/stable/user-guide/sync-options/ and .../diffing/
import { minimatch } from "minimatch";
import { groupOf } from "../../kubernetes/kinds.js";
import { isPlaceholder } from "../../manifest/placeholders.js";
import { listAt, type Path, textAt, type Value, valueAt } from "../../manifest/value.js";
import { DEFAULT_VALUES } from "../../render/helm/release-renderer.js";
import type { DeclaredBy, DetectedSettings, IgnoreMode } from "../../units/apply-settings.js";
import type { KubernetesObject } from "../../units/object.js";
import type { Manifest } from "../../units/unit.js";
import { declaredByObject, OWN_CLUSTER } from "../declared-by.js";
import { jqCovers, pointerCovers } from "../field-selectors.js";
import type { ArgoSettings } from "./argocd-cm.js";

/** `isSet` is true for an ApplicationSet, which may serve any number of clusters. */
export function declaredByArgo(object: Manifest, isSet: boolean): DeclaredBy {
  const destination = valueAt(object.body, ["spec", "destination"]);
  const cluster = textAt(destination, "server") ?? textAt(destination, "name") ?? OWN_CLUSTER;
  const declaredBy = declaredByObject(object, isSet ? undefined : cluster);
  const { unit, applySettings } = object;
  // One chart often makes Applications of the same names for each environment. Its values, or the Application that
  // deploys it, tell them apart.
  const release = unit.type === "helm" ? (unit.variant ?? applySettings.keys?.[0]) : undefined;
  return {
    ...declaredBy,
    scope: release ? `${declaredBy.scope} ${release}` : declaredBy.scope,
    fromDefaultsOf: unit.variant === DEFAULT_VALUES ? object.sourceRoot : applySettings.declaredBy?.fromDefaultsOf,
    namespace: textAt(destination, "namespace"),
    isTemplate: isSet,
    // The cluster generator serves whichever clusters Argo CD knows.
    servesAllClusters: JSON.stringify(listAt(object.body, "spec", "generators")).includes('"clusters":'),
  };
}

/** An Application's own compare option wins over the controller's setting. */
export function diffsOnServer(application: Value, settings: ArgoSettings): boolean {
  const options = textAt(application, "metadata", "annotations", "argocd.argoproj.io/compare-options") ?? "";
  return (
    !options.includes("ServerSideDiff=false") && (settings.diffsOnServer || options.includes("ServerSideDiff=true"))
  );
}

/** How an Application with this `spec` applies its objects. */
export function applicationSettings(spec: Value, declaredBy: DeclaredBy, settings: ArgoSettings): DetectedSettings {
  const has = (option: string): boolean => listAt(spec, "syncPolicy", "syncOptions").includes(option);
  const entries = [...listAt(spec, "ignoreDifferences"), ...settings.ignores];
  const ignoreModeOf = (manifest: KubernetesObject, path: Path, manager?: string): IgnoreMode | undefined => {
    if (entries.some((entry) => selects(entry, manifest) && covers(entry, manifest, path, manager)))
      return has("RespectIgnoreDifferences=true") ? "kept" : "hidden";
    return settings.hidesAggregatedRules && manifest.body.aggregationRule && path[0] === "rules" ? "hidden" : undefined;
  };
  return {
    applier: has("Replace=true") ? "replace" : has("ServerSideApply=true") ? "argocd-ssa" : "argocd",
    deployer: "argocd",
    fieldManager: "argocd-controller",
    reason: `Argo CD's ${declaredBy.title}`,
    declaredBy,
    ignoreModeOf,
    skipsMigration: has("ClientSideApplyMigration=false"),
  };
}

/** Whether an `ignoreDifferences` entry is about the object. Its group and kind are globs; its other fields are not. */
function selects(entry: Value, { groupKind, kind, name, namespace }: KubernetesObject): boolean {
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

function covers(entry: Value, { body }: KubernetesObject, path: Path, manager: string | undefined): boolean {
  return (
    listAt(entry, "jsonPointers").some((pointer) => pointerCovers(pointer, path)) ||
    listAt(entry, "jqPathExpressions").some((expression) => jqCovers(textAt(expression) ?? "", body, path)) ||
    (manager !== undefined && listAt(entry, "managedFieldsManagers").includes(manager))
  );
}
