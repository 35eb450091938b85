// What a deployer's own build does to an object, before any server sees it.
import { builtInTraits, groupOf } from "../kubernetes/kinds.js";
import { textAt, valueAt } from "../manifest/value.js";
import { applierOf } from "../units/apply-settings.js";
import type { Manifest } from "../units/unit.js";
import { code, listOf } from "../words.js";
import { awaitsPatches } from "./partial-objects.js";
import { type ObjectCheck, problemAt } from "./problem.js";

export const checkNamespace: ObjectCheck = (manifest, { rules, definitionOf }) => {
  const { body, applySettings } = manifest;
  if (!applySettings.needsNamespace || textAt(body, "metadata", "namespace")) return [];
  if (awaitsPatches(manifest)) return [];
  const isLeftOut = valueAt(body, ["metadata", "annotations", "config.kubernetes.io/local-config"]) === "true";
  if (isLeftOut || applierOf(manifest).mode === "create" || !isNamespaced(manifest, definitionOf(manifest))) return [];
  const bindings = { declaredBy: applySettings.declaredBy?.title };
  const snippet = manifest.madeBy && "ownFileOnly";
  return [problemAt(rules.get("flux-missing-namespace"), manifest, ["metadata"], { bindings, snippet })];
};

/** All of Flux's own kinds are namespaced. Any other custom kind needs its CRD to tell. */
function isNamespaced({ groupKind }: Manifest, crd: Manifest | undefined): boolean {
  if (crd) return textAt(crd.body, "spec", "scope") === "Namespaced";
  return builtInTraits(groupKind)?.namespaced ?? groupOf(groupKind).endsWith(".toolkit.fluxcd.io");
}

export const checkUnsetVariables: ObjectCheck = (manifest, { rules }) =>
  (manifest.unsetVariables ?? []).map(({ path, names }) =>
    problemAt(rules.get("flux-unset-variable"), manifest, path, {
      bindings: {
        // What looks like a variable in a Secret may be a part of a password.
        names: manifest.kind === "Secret" ? "a variable" : listOf(names.map((name) => code(`\${${name}}`))),
        escaped: code(`$\${${manifest.kind === "Secret" ? "name" : (names[0] ?? "")}}`),
        declaredBy: manifest.applySettings.declaredBy?.title,
      },
    }),
  );
