import { childrenOf, listAt, mappingAt, type Value, valueAt } from "../../manifest/value.js";
import { contentsOf } from "./field-setters.js";
import type { Kustomization, KustomizationGraph } from "./graph.js";
import { selectorOf } from "./selectors.js";

/**
 * Gives every patch a `target`, for a build in which something such as a remote base was left out. A patch that matches
 * no object is an error in Kustomize, unless it has a `target`.
 */
export function withLenientPatches(content: Value, kustomization: Kustomization, graph: KustomizationGraph): Value {
  const { patches, patchesStrategicMerge, ...rest } = mappingAt(content);
  const entries = [...listAt(patchesStrategicMerge), ...listAt(patches)].flatMap((value): Value[] => {
    if (valueAt(value, ["target"])) return [value];
    const contents = contentsOf({ value, trace: kustomization.declaration.trace }, kustomization, graph);
    return contents
      .filter((patch) => childrenOf(patch.value).length > 0)
      .map((patch) => ({ target: selectorOf(patch.value), patch: JSON.stringify(patch.value) }));
  });
  return { ...rest, patches: entries, resources: listAt(rest, "resources") };
}
