// Chooses the step that keeps the pods when a manifest stops setting the replica count.
import { helmMethodOf, managedReleaseOf } from "../deployers/helm-method.js";
import { isRenderedWithoutCluster } from "../deployers/lookup.js";
import { textAt, type Value } from "../manifest/value.js";
import { expressionAt } from "../render/helm/advice.js";
import type { Bindings } from "../rules/expression.js";
import type { Rule } from "../rules/schema.js";
import { hasKnownNamespace } from "../units/destination.js";
import type { Manifest } from "../units/unit.js";
import { adviceOf } from "./problem.js";

export const HANDOVER = "replicas-handover";

/** `count` is what the manifest sets, or set until this change. */
export function handoverAdvice(rule: Rule, manifest: Manifest, words: Bindings, count: Value | undefined): string {
  const method = helmMethodOf(manifest);
  if (method === "client-side") {
    const gap = reasonAgainstLookup(manifest);
    const lookup = gap ? undefined : { ...lookupArguments(manifest), count: typeof count === "number" ? count : 1 };
    return adviceOf(rule, manifest, { ...words, lookup }, gap ?? "renderLiveCount");
  }
  if (method && managedReleaseOf(manifest))
    return adviceOf(rule, manifest, words, method === "inherited" ? "switchRelease" : "serverSideRelease");
  return adviceOf(rule, manifest, words, !method && manifest.applySettings.isAssumed ? "assumedApplier" : undefined);
}

/** The snippet that says why the template cannot render the live count, if it cannot. */
function reasonAgainstLookup(manifest: Manifest): string | undefined {
  const { applySettings, file, trace } = manifest;
  if (applySettings.isSyncedByArgo?.(file)) return "sharedWithArgo";
  if (isRenderedWithoutCluster(manifest)) return "renderedWithoutCluster";
  return trace(["kind"]).isThirdParty ? "foreignChart" : undefined;
}

/** The template's own expressions find the object in every release, where the rendered name fits only one. */
function lookupArguments(manifest: Manifest): { name: string; namespace: string } {
  const argumentFor = (key: string): string | undefined => {
    const rendered = textAt(manifest.body, "metadata", key);
    if (!rendered) return undefined;
    const origin = manifest.trace(["metadata", key]);
    const isGuessed = key === "namespace" && !hasKnownNamespace(manifest);
    const expression = origin.file.path === manifest.file ? expressionAt(origin) : undefined;
    return expression ?? (isGuessed ? undefined : JSON.stringify(rendered));
  };
  return { name: argumentFor("name") ?? '""', namespace: argumentFor("namespace") ?? "$.Release.Namespace" };
}
