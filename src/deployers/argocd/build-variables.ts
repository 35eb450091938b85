// Argo CD expands variables such as `$ARGOCD_APP_NAME` in some of a source's options:
// https://argo-cd.readthedocs.io/en/stable/user-guide/build-environment/
import type { TracedValue } from "../../manifest/traced-value.js";
import { childrenOf, type Path, textAt, type Value, valueAt, withValue } from "../../manifest/value.js";

/** The base and the head get the same made-up commit, so that it does not count as a change to every object. */
const REVISION = "abcdef0123456789abcdef0123456789abcdef01";

/** What Go's `os.Expand` takes for a variable: `${name}`, a one-character name such as `$1`, or `$name`. */
const VARIABLE = /\$(?:\{([^}]*)\}|([*#$@!?\d-]|\w+))/g;

/** `refs` are the names that the Application's sources have in `ref`. A path may start with one, as in `$values/`. */
export function withBuildVariables(source: TracedValue, application: Value, refs: readonly string[]): TracedValue {
  const variables = new Map([
    ["$", "$"],
    ["ARGOCD_APP_NAME", textAt(application, "metadata", "name")],
    ["ARGOCD_APP_NAMESPACE", textAt(application, "spec", "destination", "namespace")],
    ["ARGOCD_APP_PROJECT_NAME", textAt(application, "spec", "project") || "default"],
    ["ARGOCD_APP_REVISION", REVISION],
    ["ARGOCD_APP_REVISION_SHORT", REVISION.slice(0, 7)],
    ["ARGOCD_APP_REVISION_SHORT_8", REVISION.slice(0, 8)],
    ["ARGOCD_APP_SOURCE_PATH", textAt(source.value, "path")],
    ["ARGOCD_APP_SOURCE_REPO_URL", textAt(source.value, "repoURL")],
    ["ARGOCD_APP_SOURCE_TARGET_REVISION", textAt(source.value, "targetRevision")],
  ]);
  const expand = (text: string): string =>
    text.replace(VARIABLE, (_, braced?: string, bare?: string) => variables.get(braced ?? bare ?? "") ?? "");
  const expandPath = (text: string): string => {
    const prefix = refs.map((ref) => `$${ref}/`).find((start) => text.startsWith(start)) ?? "";
    return prefix + expand(text.slice(prefix.length));
  };

  let { value } = source;
  const expandEach = (parent: Path, change: (text: string) => string, ...below: Path): void => {
    for (const [key] of childrenOf(valueAt(value, parent))) {
      const path = [...parent, key, ...below];
      const text = textAt(value, ...path);
      if (text?.includes("$")) value = withValue(value, path, change(text));
    }
  };
  expandEach(["helm", "valueFiles"], expandPath);
  expandEach(["helm", "fileParameters"], expandPath, "path");
  expandEach(["helm", "parameters"], expand, "value");
  expandEach(["kustomize", "images"], expand);
  expandEach(["kustomize", "commonLabels"], expand);
  if (valueAt(value, ["kustomize", "commonAnnotationsEnvsubst"]) === true)
    expandEach(["kustomize", "commonAnnotations"], expand);
  return { ...source, value };
}
