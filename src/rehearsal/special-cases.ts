import { APPLIERS } from "../kubernetes/appliers.js";
import { isPlaceholder } from "../manifest/placeholders.js";
import type { Manifest } from "../manifest/unit.js";
import type { Path } from "../manifest/value.js";
import type { Claim } from "../rules/claims.js";

/** Why the object is not what will reach the cluster, if so. */
export function reasonToSkip({ body, name, namespace }: Manifest): string | undefined {
  if (body.sops !== undefined) return "it is encrypted with SOPS";
  const isStandingIn = (text: string): boolean => isPlaceholder(text) || /^[A-Z][A-Z\d-]+$/.test(text);
  return isStandingIn(name) || isStandingIn(namespace) ? "it holds a placeholder for another tool" : undefined;
}

/** Helm never upgrades a chart's CRD, so a person does it with kubectl. */
export function byHand(manifest: Manifest): Manifest {
  return {
    ...manifest,
    deployer: { ...manifest.deployer, applier: "kubectl-ssa", fieldManager: APPLIERS["kubectl-ssa"].fieldManager },
  };
}

/** The live fields that kapp's default rules carry over, beyond those that the server keeps by itself. */
export function rebasedFields({ deployer, groupKind }: Manifest, claims: readonly Claim[]): Path[] {
  if (deployer.applier !== "kapp") return [];
  const binding = groupKind === "PersistentVolumeClaim" ? ["storageClassName", "volumeMode", "volumeName"] : [];
  return [...claims.flatMap(({ spec, path }) => (spec.kapp ? [path] : [])), ...binding.map((name) => ["spec", name])];
}
