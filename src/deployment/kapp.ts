// https://carvel.dev/kapp/docs/latest/config/
import { groupOf, isCustomKind } from "../kubernetes/kinds.js";
import { childrenOf, isMapping, listAt, type Path, textAt, type Value, valueAt } from "../manifest/value.js";
import type { Treatment } from "./deployer.js";
import type { Manifest } from "./unit.js";

/** `configs` are the repository's documents of kapp's kind `Config`. The last rule for a field decides. */
export function kappTreatment(configs: readonly Value[], manifest: Manifest, path: Path): Treatment | undefined {
  const rule = configs
    .flatMap((config) => listAt(config, "rebaseRules"))
    .findLast(
      (candidate) =>
        [listAt(candidate, "path"), ...listAt(candidate, "paths")].some((steps) => covers(listAt(steps), path)) &&
        listAt(candidate, "resourceMatchers").some((matcher) => matches(matcher, manifest)),
    );
  const position = listAt(rule, "sources").indexOf("existing");
  return position < 0 ? undefined : position === 0 ? "kept" : "kept-if-omitted";
}

function covers(steps: readonly Value[], path: Path): boolean {
  const fits = (step: Value, depth: number): boolean =>
    isMapping(step) ? step.allIndexes === true || step.index === path[depth] : step === path[depth];
  return steps.length > 0 && steps.length <= path.length && steps.every(fits);
}

function matches(matcher: Value | undefined, manifest: Manifest): boolean {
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
      default:
        return true;
    }
  });
}
