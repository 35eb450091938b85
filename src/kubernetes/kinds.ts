import { type Mapping, textAt } from "../manifest/value.js";
import table from "./kinds.generated.json" with { type: "json" };

export interface KindTraits {
  readonly namespaced: boolean;
  readonly scalable: boolean;
  /** A PUT without a resourceVersion is accepted. */
  readonly unconditionalUpdate: boolean;
  /** A PUT creates the object when it is missing. */
  readonly createOnUpdate: boolean;
}

export const CRD = "CustomResourceDefinition.apiextensions.k8s.io";
export const API_SERVICE = "APIService.apiregistration.k8s.io";

const KINDS = new Map<string, KindTraits>(Object.entries(table.kinds));

/** Returns "Deployment.apps", or just "Service" in the core group. The version is not part of an object's identity. */
export function groupKindOf(apiVersion: string, kind: string): string {
  const slash = apiVersion.indexOf("/");
  return slash <= 0 ? kind : `${kind}.${apiVersion.slice(0, slash)}`;
}

export function kindOf(groupKind: string): string {
  const dot = groupKind.indexOf(".");
  return dot < 0 ? groupKind : groupKind.slice(0, dot);
}

export function groupOf(groupKind: string): string {
  return groupKind.slice(kindOf(groupKind).length + 1);
}

/** Returns the group and kind that a CRD defines, unless SOPS has encrypted it. */
export function definedKindOf(crd: Mapping): string | undefined {
  const [kind, group] = [textAt(crd, "spec", "names", "kind"), textAt(crd, "spec", "group")];
  return kind && group && crd.sops === undefined ? `${kind}.${group}` : undefined;
}

const GROUPS = new Set([...KINDS.keys()].map(groupOf));

const KIND_NAMES = new Set([...KINDS.keys()].map(kindOf));

/** Whether some built-in API group has a kind of this name. */
export function isBuiltInKindName(kind: string): boolean {
  return KIND_NAMES.has(kind);
}

export function builtInTraits(groupKind: string): KindTraits | undefined {
  return KINDS.get(groupKind);
}

/**
 * An unknown kind in a built-in API group is not custom. It belongs to a newer or older Kubernetes than the table does.
 */
export function isCustomKind(groupKind: string): boolean {
  const group = groupOf(groupKind);
  return group.includes(".") && !GROUPS.has(group);
}
