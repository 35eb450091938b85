import { type Manifest, titleOf } from "../deployment/unit.js";
import { groupOf } from "../kubernetes/kinds.js";
import { mappingAt, textAt } from "../manifest/value.js";
import type { Bindings } from "./expression.js";

/** Advice is pasted into shells, so a name that is not plainly a name gives way to a placeholder. */
function pasteable(text: string, placeholder: string): string {
  return /^\w[\w.:/-]*$/.test(text) ? text : placeholder;
}

/** What a rule's expressions and messages may say about the object at hand. */
export function bindingsOf(manifest: Manifest): Bindings {
  const name = pasteable(manifest.name, "NAME");
  const kind = pasteable(manifest.kind, "KIND");
  const group = pasteable(groupOf(manifest.groupKind), "");
  const isNamespaceKnown = textAt(manifest.body, "metadata", "namespace") || manifest.namespace !== "default";
  return {
    object: manifest.body,
    annotations: mappingAt(manifest.body, "metadata", "annotations"),
    labels: mappingAt(manifest.body, "metadata", "labels"),
    applierIsAssumed: manifest.deployer.isAssumed,
    title: titleOf(manifest),
    target: {
      apiVersion: pasteable(manifest.apiVersion, "API_VERSION"),
      kind,
      name,
      namespace: pasteable(manifest.namespace, "NAMESPACE"),
      resource: `${kind.toLowerCase()}${group && `.${group}`}/${name}`,
      namespaceFlag: manifest.namespace && isNamespaceKnown ? ` -n ${pasteable(manifest.namespace, "NAMESPACE")}` : "",
    },
  };
}
