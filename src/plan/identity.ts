// When two manifests stand for the same object in a cluster.
import { builtInTraits } from "../kubernetes/kinds.js";
import { mayBecomeEqual } from "../manifest/placeholders.js";
import { textAt } from "../manifest/value.js";
import type { Definitions } from "../units/definitions.js";
import { hasKnownNamespace } from "../units/destination.js";
import { identityOf, type Manifest } from "../units/unit.js";

export type Identify = (manifest: Manifest) => string;

/**
 * Like `identityOf`, but a custom resource that is cluster-scoped has no namespace, whichever the deployer gives it.
 * Without its CRD, a kind such as ClusterIssuer shows that by its name.
 */
export function identifierWith(definitionOf: Definitions): Identify {
  return (manifest) => identityOf(isClusterScoped(manifest, definitionOf) ? { ...manifest, namespace: "" } : manifest);
}

export function isClusterScoped(manifest: Manifest, definitionOf: Definitions): boolean {
  const traits = builtInTraits(manifest.groupKind);
  if (traits) return !traits.namespaced;
  const scope = textAt(definitionOf(manifest)?.body, "spec", "scope");
  return scope ? scope === "Cluster" : /^Cluster[A-Z]/.test(manifest.kind);
}

/** Two identities that differ here can be equal in the cluster, once a variable or the namespace is filled in. */
export function mayBeSameObject(a: Manifest, b: Manifest): boolean {
  const mayBeEqual = (left: string, right: string): boolean => left === right || mayBecomeEqual(left, right);
  return (
    a.groupKind === b.groupKind &&
    mayBeEqual(a.name, b.name) &&
    (mayBeEqual(a.namespace, b.namespace) || !hasKnownNamespace(a) || !hasKnownNamespace(b))
  );
}
