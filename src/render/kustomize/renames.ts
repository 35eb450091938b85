// Finds what can change an object's name or kind in one kustomization, apart from `namePrefix` and `nameSuffix`.
import { itemsOf } from "../../manifest/traced-value.js";
import { childrenOf, listAt, textAt, type Value, valueAt } from "../../manifest/value.js";
import { contentsOf } from "./field-setters.js";
import type { Kustomization, KustomizationGraph } from "./graph.js";

export interface Rename {
  readonly target: Value | undefined;
  /** The new name. Absent if it cannot be known without running Kustomize, or if the kind may change. */
  readonly name?: string;
}

/** Matches a JSON pointer to the name, the kind, or a map that contains either. */
const IDENTITY_POINTER = /^(?:|\/kind|\/metadata(?:\/name)?)$/;
const IDENTITY_FIELD = /^\.?(?:kind|metadata(?:\.\[?name\]?)?)$/;

export function renamesIn(kustomization: Kustomization, graph: KustomizationGraph): Rename[] {
  const namespace = textAt(kustomization.declaration.value, "namespace");
  return [
    ...byPatches(kustomization, graph),
    ...byReplacements(kustomization, graph),
    ...(namespace ? [{ target: { kind: "Namespace" }, name: namespace }] : []),
  ];
}

function byPatches(kustomization: Kustomization, graph: KustomizationGraph): Rename[] {
  const entries = ["patches", "patchesJson6902"].flatMap((key) => itemsOf(kustomization.declaration, key));
  return entries.flatMap((entry): Rename[] => {
    const target = valueAt(entry.value, ["target"]);
    if (!target) return [];
    // The only options are `allowNameChange` and `allowKindChange`.
    if (childrenOf(valueAt(entry.value, ["options"])).some(([, isOn]) => isOn)) return [{ target }];
    return contentsOf(entry, kustomization, graph)
      .flatMap(({ value }) => listAt(value))
      .flatMap((operation) => {
        const path = textAt(operation, "path") ?? "";
        if (!IDENTITY_POINTER.test(path) || textAt(operation, "op") === "test") return [];
        return { target, name: path === "/metadata/name" ? textAt(operation, "value") : undefined };
      });
  });
}

function byReplacements(kustomization: Kustomization, graph: KustomizationGraph): Rename[] {
  return itemsOf(kustomization.declaration, "replacements")
    .flatMap((entry) => (textAt(entry.value, "path") ? contentsOf(entry, kustomization, graph) : entry))
    .flatMap(({ value }) => [value].flat())
    .flatMap((replacement) => listAt(replacement, "targets"))
    .flatMap((target) => {
      const fields = listAt(target, "fieldPaths");
      // Without `fieldPaths`, a replacement sets `metadata.name`.
      const isRename = fields.length === 0 || fields.some((field) => IDENTITY_FIELD.test(textAt(field) ?? ""));
      return isRename ? { target: valueAt(target, ["select"]) } : [];
    });
}
