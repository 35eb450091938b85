// Helm's `lookup` reads the cluster only during a real install or upgrade. Under `helm template` it finds nothing.
import type { Manifest } from "../units/unit.js";
import { isDeployedByArgo } from "./argocd/annotations.js";
import { managedReleaseOf } from "./helm-method.js";

/** Argo CD and Kustomize's `helmCharts` run `helm template`, so they deploy the template's fallback value. */
export function isRenderedWithoutCluster(manifest: Manifest): boolean {
  // A HelmRelease's objects join the unit that declares it, which is often a kustomization.
  if (managedReleaseOf(manifest)) return false;
  return isDeployedByArgo(manifest.applySettings) || manifest.unit.type === "kustomize";
}
