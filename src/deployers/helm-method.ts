// Helm sends a release client-side or server-side, and an upgrade keeps the last release's method unless it is told one.
import type { HelmMethod } from "../appliers/appliers.js";
import { applierOf } from "../units/apply-settings.js";
import type { Manifest } from "../units/unit.js";
import type { ManagedRelease } from "./deployer.js";
import { deployerOf } from "./deployers.js";

export function managedReleaseOf(manifest: Manifest): ManagedRelease | undefined {
  return deployerOf(manifest)?.managedReleaseOf?.(manifest);
}

/** How the next upgrade sends the object. Nothing if Helm does not deploy it. */
export function helmMethodOf(manifest: Manifest): HelmMethod | undefined {
  return applierOf(manifest).helmMethod ?? managedReleaseOf(manifest)?.method;
}

export function helmFieldManagerOf(manifest: Manifest): string {
  return (managedReleaseOf(manifest) ?? manifest.applySettings).fieldManager;
}

/** A client-side upgrade patches as Helm 3 does, whichever version runs it. */
export function asClientSide(manifest: Manifest): Manifest {
  const fieldManager = helmFieldManagerOf(manifest);
  return { ...manifest, applySettings: { ...manifest.applySettings, applier: "helm3", fieldManager, title: "Helm" } };
}
