// Builds the variables that a rule's expressions and messages can read.
import { memoizeWeakly } from "../collections.js";
import { groupOf } from "../kubernetes/kinds.js";
import { mappingAt } from "../manifest/value.js";
import { hasKnownNamespace } from "../units/destination.js";
import { type Manifest, titleOf } from "../units/unit.js";
import type { Bindings } from "./expression.js";

/** Users paste advice into a shell, so a name with unusual characters is replaced by a placeholder. */
export function shellSafe(text: string, placeholder: string): string {
  return /^\w[\w.:/-]*$/.test(text) ? text : placeholder;
}

/** Returns the words that identify the object in a kubectl command. */
export function targetOf(
  manifest: Manifest,
): Record<"apiVersion" | "kind" | "name" | "namespace" | "type" | "resource" | "namespaceFlag", string> {
  const name = shellSafe(manifest.name, "NAME");
  const kind = shellSafe(manifest.kind, "KIND");
  const group = shellSafe(groupOf(manifest.groupKind), "");
  const namespace = shellSafe(manifest.namespace, "NAMESPACE");
  const type = `${kind.toLowerCase()}${group && `.${group}`}`;
  return {
    apiVersion: shellSafe(manifest.apiVersion, "API_VERSION"),
    kind,
    name,
    namespace,
    type,
    resource: `${type}/${name}`,
    namespaceFlag: hasKnownNamespace(manifest) ? ` -n ${namespace}` : "",
  };
}

export const bindingsOf = memoizeWeakly((manifest: Manifest): Bindings => {
  return {
    object: manifest.body,
    annotations: mappingAt(manifest.body, "metadata", "annotations"),
    labels: mappingAt(manifest.body, "metadata", "labels"),
    applierIsAssumed: manifest.applySettings.isAssumed,
    title: titleOf(manifest),
    target: targetOf(manifest),
  };
});
