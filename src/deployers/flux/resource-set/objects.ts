// A ResourceSet's objects join the unit that holds it, as those of a HelmRelease do.
import { lazy } from "../../../collections.js";
import { groupOf } from "../../../kubernetes/kinds.js";
import { lazyDocumentsOf, withUsedBy } from "../../../render/rendered-document.js";
import type { Tree } from "../../../run/context.js";
import type { DetectedSettings } from "../../../units/apply-settings.js";
import { type LazyDocument, type Manifest, Unit } from "../../../units/unit.js";
import { declaredByFlux } from "../apply-settings.js";
import { buildSet, operatorAnnotationOf } from "./build.js";

export const RESOURCE_SET = "ResourceSet.fluxcd.controlplane.io";

export function resourceSetSettings(set: Manifest): DetectedSettings {
  const declaredBy = declaredByFlux(set);
  return {
    applier: "flux",
    deployer: "resource-set",
    partOf: "flux",
    // `controllerName` in flux-operator's cmd/operator/main.go.
    fieldManager: "flux-operator",
    reason: `Flux's ${declaredBy.title}`,
    declaredBy,
    needsNamespace: true,
    recreates: operatorAnnotationOf(set.body, "force")?.toLowerCase() === "enabled",
    followedKinds: ["Kustomization", "HelmRelease"],
  };
}

export function documentsOfSet(set: Manifest, tree: Tree, isInScope = true): LazyDocument[] {
  const outputs = withUsedBy(buildSet(set, tree).outputs, tree.usersOf);
  const applySettings = tree.applySettingsAt(set.file, resourceSetSettings(set));
  const { unit, sourceRoot } = set;
  // A Kustomization mostly refers to a source that the same set makes, which no file holds.
  const siblings = new Unit({ id: set.name, type: "stream", namespace: "default" }, () => documents);
  const documents: LazyDocument[] = lazyDocumentsOf(outputs, { unit, sourceRoot }, applySettings).map((document) => ({
    ...document,
    isInScope,
    manifests: lazy(() => document.manifests().map((object) => ({ ...object, isInScope, madeBy: set, siblings }))),
  }));
  return documents;
}

/** The objects of one kind that a set makes. */
export function madeBySet(set: Manifest, groupKind: string, tree: Tree): Manifest[] {
  if (!set.text.includes(groupOf(groupKind))) return [];
  return documentsOfSet(set, tree)
    .flatMap((document) => document.manifests())
    .filter((object) => object.groupKind === groupKind);
}
