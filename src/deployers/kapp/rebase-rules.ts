// https://carvel.dev/kapp/docs/latest/config/
import { groupOf, isCustomKind } from "../../kubernetes/kinds.js";
import { childrenOf, isMapping, listAt, type Path, textAt, type Value, valueAt } from "../../manifest/value.js";
import { mayMatch } from "../../patterns.js";
import type { IgnoreMode } from "../../units/apply-settings.js";
import type { KubernetesObject } from "../../units/object.js";

/** `configs` are the repository's kapp `Config` documents. Rules run in order, so a later one can undo an earlier one. */
export function kappIgnoreMode(
  configs: readonly Value[],
  manifest: KubernetesObject,
  path: Path,
): IgnoreMode | undefined {
  let ignoreMode: IgnoreMode | undefined;
  for (const rule of configs.flatMap((config) => listAt(config, "rebaseRules"))) {
    if (!listAt(rule, "resourceMatchers").some((matcher) => matches(matcher, manifest))) continue;
    const sources = listAt(rule, "sources");
    for (const steps of [listAt(rule, "path"), ...listAt(rule, "paths").map((each) => listAt(each))]) {
      if (!covers(steps, path)) continue;
      // A rule for a parent copies the whole parent from the first source that has it. If that is the manifest, the live
      // value of this field is lost.
      const copiesParent =
        steps.length < path.length && valueAt(manifest.body, path.slice(0, steps.length)) !== undefined;
      if (sources[0] === "existing") ignoreMode = "kept";
      else if (textAt(rule, "type") === "remove" || copiesParent) ignoreMode = undefined;
      else if (ignoreMode || sources.includes("existing")) ignoreMode = "kept-if-omitted";
    }
  }
  return ignoreMode;
}

/** kapp refuses a rule whose path ends in a list's item. */
export function canRebase(path: Path): boolean {
  return typeof path.at(-1) === "string";
}

function covers(steps: readonly Value[], path: Path): boolean {
  const fits = (step: Value, depth: number): boolean => {
    const key = path[depth];
    if (!isMapping(step)) return step === key;
    if (typeof key === "number") return step.allIndexes === true || step.index === key;
    return key !== undefined && typeof step.regex === "string" && mayMatch(step.regex, key);
  };
  return canRebase(path.slice(0, steps.length)) && steps.every(fits);
}

/** kapp's `emptyFieldMatcher` matches a missing value, null, `[]` and `{}`, but not an empty string. */
function isEmptyAt(value: Value | undefined, [step, ...rest]: readonly Value[]): boolean {
  if (value === undefined || value === null) return true;
  if (step === undefined) return typeof value === "object" && childrenOf(value).length === 0;
  if (typeof step === "string") return isMapping(value) && isEmptyAt(valueAt(value, [step]), rest);
  const index = valueAt(step, ["index"]);
  if (!Array.isArray(value)) return false;
  return (typeof index === "number" ? [value[index]] : value).every((item) => isEmptyAt(item, rest));
}

function matches(matcher: Value | undefined, manifest: KubernetesObject): boolean {
  const { apiVersion, groupKind, kind, namespace, name, body } = manifest;
  return childrenOf(matcher).some(([type, settings]) => {
    const has = (fields: Record<string, string>): boolean =>
      Object.entries(fields).every(([key, text]) => (textAt(settings, key) ?? "") === text);
    switch (type) {
      case "anyMatcher":
        return listAt(settings, "matchers").some((inner) => matches(inner, manifest));
      case "andMatcher":
        return listAt(settings, "matchers").every((inner) => matches(inner, manifest));
      case "notMatcher":
        return !matches(valueAt(settings, ["matcher"]), manifest);
      case "apiGroupKindMatcher":
        return has({ apiGroup: groupOf(groupKind), kind });
      case "apiVersionKindMatcher":
        return has({ apiVersion, kind });
      case "kindNamespaceNameMatcher":
        // An object with no namespace of its own gets one from the command line.
        return has({ kind, name }) && (has({ namespace }) || !textAt(body, "metadata", "namespace"));
      case "hasAnnotationMatcher":
        return listAt(settings, "keys").every(
          (key) => valueAt(body, ["metadata", "annotations", textAt(key) ?? ""]) !== undefined,
        );
      case "hasNamespaceMatcher":
        return (
          namespace !== "" && (listAt(settings, "names").length === 0 || listAt(settings, "names").includes(namespace))
        );
      case "customResourceMatcher":
        return isCustomKind(groupKind);
      case "emptyFieldMatcher":
        return isEmptyAt(body, listAt(settings, "path"));
      default:
        return true;
    }
  });
}
