// Helm sends a release client-side or server-side, and an upgrade keeps the last release's method unless it is told one.
import { textAt } from "../manifest/value.js";
import { isHelmRelease } from "./apply-settings.js";
import type { Manifest } from "./unit.js";

/** `inherited`: it depends on how the release was installed, which the repository does not show. */
export type HelmMethod = "client-side" | "server-side" | "inherited";

/** Flux deploys a chart only through a HelmRelease, even where the repository shows none. */
export function isReleasedByFlux({ applySettings, unit }: Manifest): boolean {
  return (
    isHelmRelease(applySettings) ||
    (applySettings.applier === "flux" && unit.type === "helm" && !applySettings.declaredBy)
  );
}

/** How the next upgrade sends the object. Nothing if Helm does not deploy it. */
export function helmMethodOf(manifest: Manifest): HelmMethod | undefined {
  const { applier, declaredBy } = manifest.applySettings;
  if (applier === "helm3") return "client-side";
  if (applier === "helm4") return "inherited";
  if (applier !== "flux" || !isReleasedByFlux(manifest)) return undefined;
  return textAt(declaredBy?.body, "spec", "upgrade", "serverSideApply") === "enabled" ? "server-side" : "inherited";
}
