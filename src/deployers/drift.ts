// Which deployers keep comparing the cluster with the manifests, and how.
import { mappingAt } from "../manifest/value.js";
import { applierOf } from "../units/apply-settings.js";
import { isChartOnItsOwn } from "../units/destination.js";
import type { Manifest } from "../units/unit.js";
import { isArgoHook, isDeployedByArgo } from "./argocd/annotations.js";
import { deployerOf } from "./deployers.js";
import { managedReleaseOf } from "./helm-method.js";

/**
 * How Argo CD predicts what a sync would make of an object, when it does not ask the server. Its documentation calls the
 * two strategies "legacy" and "structured-merge diff". `either` is for a chart that anyone may deploy.
 */
export type LocalDiff = "legacy" | "structured-merge" | "either";

/** Nothing says who installs the chart, so Argo CD or Flux may. Neither watches a hook. */
function hasUnknownDeployer(manifest: Manifest): boolean {
  const { body, applySettings } = manifest;
  if (!isChartOnItsOwn(manifest) || applySettings.isNamed) return false;
  return !isArgoHook({ body, annotations: mappingAt(body, "metadata", "annotations"), labels: {}, isFromChart: true });
}

/** A hook is created and then forgotten. An object that is replaced by force is created too, but still watched. */
function isWatched(manifest: Manifest): boolean {
  return applierOf(manifest).mode !== "create" || manifest.applySettings.recreates === true;
}

/** Flux always asks the server, and so does Argo CD with `ServerSideDiff=true`. Both then see no drift. */
export function localDiffOf(manifest: Manifest): LocalDiff | undefined {
  const { applySettings } = manifest;
  if (!isDeployedByArgo(applySettings)) return hasUnknownDeployer(manifest) ? "either" : undefined;
  if (applySettings.diffsOnServer || !isWatched(manifest)) return undefined;
  return applySettings.applier === "argocd-ssa" ? "structured-merge" : "legacy";
}

/** Who notices that the object is gone from the cluster, and creates it again although no manifest has changed. */
export function restorerOf(manifest: Manifest): "argocd" | "flux" | "unknown" | undefined {
  const { applySettings } = manifest;
  if (hasUnknownDeployer(manifest)) return "unknown";
  if (!isWatched(manifest)) return undefined;
  if (isDeployedByArgo(applySettings)) return "argocd";
  if (!managedReleaseOf(manifest)) return deployerOf(manifest)?.name === "flux" ? "flux" : undefined;
  return applySettings.correctsDrift && !applySettings.ignoreModeOf?.(manifest, []) ? "flux" : undefined;
}
