// https://fluxcd.io/flux/components/kustomize/kustomizations/ and .../helm/helmreleases/
import { HELM_CONTROLLER } from "../../appliers/adoption.js";
import { listAt, type Path, textAt, type Value, valueAt } from "../../manifest/value.js";
import { targetSelects } from "../../render/kustomize/selectors.js";
import type { DeclaredBy, DetectedSettings } from "../../units/apply-settings.js";
import type { KubernetesObject } from "../../units/object.js";
import type { Manifest } from "../../units/unit.js";
import { code } from "../../words.js";
import { declaredByObject, OWN_CLUSTER } from "../declared-by.js";
import { pointerCovers } from "../field-selectors.js";
import { missingDecryptionOf } from "./decryption.js";

function ignores(entries: readonly Value[], { body, name, namespace }: KubernetesObject, path: Path): boolean {
  return entries.some(
    (entry) =>
      listAt(entry, "paths").some((pointer) => pointerCovers(pointer, path)) &&
      targetSelects(valueAt(entry, ["target"]), body, [name], namespace),
  );
}

/** Names the cluster that a Kustomization or a HelmRelease deploys to, if that is not its own. */
export function remoteClusterOf({ body }: Manifest): string | undefined {
  const kubeConfig = valueAt(body, ["spec", "kubeConfig"]);
  return textAt(kubeConfig, "secretRef", "name") ?? textAt(kubeConfig, "configMapRef", "name");
}

export function declaredByFlux(object: Manifest): DeclaredBy {
  const kubeConfig = valueAt(object.body, ["spec", "kubeConfig"]);
  return {
    ...declaredByObject(object, kubeConfig == null ? OWN_CLUSTER : JSON.stringify(kubeConfig)),
    namespace: textAt(object.body, "spec", "targetNamespace"),
  };
}

export function kustomizationSettings(kustomization: Manifest): DetectedSettings {
  const { body } = kustomization;
  const declaredBy = declaredByFlux(kustomization);
  return {
    applier: "flux",
    reason: `Flux's ${declaredBy.title}`,
    declaredBy,
    needsNamespace: !textAt(body, "spec", "targetNamespace"),
    lacksDecryption: missingDecryptionOf(kustomization),
    recreates: valueAt(body, ["spec", "force"]) === true,
    ignoreModeOf: (manifest, path) => (ignores(listAt(body, "spec", "ignore"), manifest, path) ? "kept" : undefined),
  };
}

/** helm-controller 1.5 moved to Helm 4 and removed the beta versions of the API, so Helm 3 deploys such a release. */
export function isBetaRelease({ apiVersion }: Manifest): boolean {
  return apiVersion.includes("/v2beta");
}

function upgradeMethodOf({ body }: Manifest): string {
  return textAt(body, "spec", "upgrade", "serverSideApply") ?? "auto";
}

/** By default, an upgrade uses the same method as the install did. */
export function isClientSide(release: Manifest, hasHelm3Defaults: boolean): boolean {
  const method = upgradeMethodOf(release);
  const wasClientSide = (valueAt(release.body, ["spec", "install", "serverSideApply"]) ?? !hasHelm3Defaults) === false;
  return isBetaRelease(release) || method === "disabled" || (method === "auto" && wasClientSide);
}

/** `gate` is the place that turns on `UseHelm3Defaults` for the release's cluster, if one does. */
export function helmReleaseSettings(release: Manifest, gate: string | undefined): DetectedSettings {
  const declaredBy = declaredByFlux(release);
  const applier = isClientSide(release, gate !== undefined) ? "helm3" : "flux";
  const isByGate = gate !== undefined && applier === "helm3" && !isClientSide(release, false);
  const optsOutOfDriftDetection = ({ body }: KubernetesObject): boolean =>
    ["labels", "annotations"].some(
      (map) => textAt(body, "metadata", map, "helm.toolkit.fluxcd.io/driftDetection") === "disabled",
    );
  return {
    applier,
    deployer: "helm-release",
    partOf: "flux",
    fieldManager: HELM_CONTROLLER,
    reason: `Flux's ${declaredBy.title}${isByGate ? `, under \`UseHelm3Defaults\` in ${code(gate)}` : ""}`,
    declaredBy: { ...declaredBy, namespace: declaredBy.namespace ?? textAt(release.body, "metadata", "namespace") },
    helmMethod: upgradeMethodOf(release) === "enabled" ? "server-side" : "inherited",
    upgradesChartCrds: textAt(release.body, "spec", "upgrade", "crds") === "CreateReplace",
    installsNewChartCrds: textAt(release.body, "spec", "upgrade", "crds") === "Create",
    correctsDrift: textAt(release.body, "spec", "driftDetection", "mode") === "enabled",
    // These settings only stop drift correction. An upgrade still writes the whole manifest.
    ignoreModeOf: (manifest, path) =>
      optsOutOfDriftDetection(manifest) ||
      ignores(listAt(release.body, "spec", "driftDetection", "ignore"), manifest, path)
        ? "hidden"
        : undefined,
  };
}
