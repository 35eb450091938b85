// Flux's two entries in DEPLOYERS. A Kustomization makes a unit of its own, and a HelmRelease joins the unit that holds it.
import { HELM_CONTROLLER } from "../../appliers/adoption.js";
import { listAt, textAt } from "../../manifest/value.js";
import { hasManifestExtension } from "../../render/files.js";
import type { Tree } from "../../run/context.js";
import type { Manifest } from "../../units/unit.js";
import type { Deployer, DiscoveryResult, ManagedRelease } from "../deployer.js";
import { isHelmHook } from "../helm.js";
import { HELM_ORDER } from "../helm-order.js";
import { kindMatcher, objectsOf, repositoryIndexOf } from "../repository-index.js";
import { driftIgnoreAdvice, kustomizationIgnoreAdvice, postRendererAdvice, suspendCommands } from "./advice.js";
import { fluxSettingsFor } from "./annotations.js";
import { remoteClusterOf } from "./apply-settings.js";
import { addReleases, helmReleasesIn } from "./helm-release.js";
import { FLUX_INSTANCE, kustomizationOfInstance } from "./instance.js";
import { discoverKustomization, KUSTOMIZATION } from "./kustomization.js";
import { normalizationFor } from "./normalize.js";
import { pathsOfKustomization } from "./paths.js";
import { kustomizationPruning, releasePruning } from "./pruning.js";
import { fluxRemoteSources } from "./remote-sources.js";

const mayHoldKustomization = kindMatcher("kustomize.toolkit.fluxcd.io", ["Kustomization"]);
const mayHoldInstance = kindMatcher("fluxcd.controlplane.io", ["FluxInstance"]);

export function discoverFlux(object: Manifest, tree: Tree): DiscoveryResult {
  const repository = repositoryIndexOf(tree);
  const kustomization = object.groupKind === FLUX_INSTANCE ? kustomizationOfInstance(object, repository) : object;
  if (!kustomization) return { jobs: [], paths: [], notChecked: () => [] };
  const found = discoverKustomization(kustomization, tree);
  return {
    ...found,
    deployerPaths: () => pathsOfKustomization(kustomization, repository),
    inventories: () => [
      { declaration: kustomization, jobId: found.jobs[0]?.id, destination: remoteClusterOf(kustomization) },
    ],
  };
}

export const FLUX: Deployer = {
  name: "flux",
  mayBeDeclaredIn: (path, file) => hasManifestExtension(path) && (mayHoldKustomization(file) || mayHoldInstance(file)),
  searchedKinds: /^(?:Kustomization|FluxInstance|ConfigMap|Secret|Bucket|(?:Git|OCI|Helm)Repository|\w*Artifact\w*)$/,
  declarationsIn: ({ units }) =>
    units
      .flatMap((unit) => [...objectsOf(unit, KUSTOMIZATION), ...objectsOf(unit, FLUX_INSTANCE)])
      .map((object) => ({
        file: object.file,
        sourceRoot: object.sourceRoot,
        patchedKinds: listAt(object.body, "spec", "patches").flatMap((patch) =>
          textAt(patch, "target", "name") ? [] : (textAt(patch, "target", "kind") ?? []),
        ),
        discover: (tree) => discoverFlux(object, tree),
      })),
  remoteSourcesIn: fluxRemoteSources,
  pruningOf: (declaration, { tree, isChart }) =>
    isChart && !declaration ? releasePruning(undefined, tree) : kustomizationPruning(declaration, tree),
  settingsFor: fluxSettingsFor,
  normalizationFor,
  ignoresOnlyWrittenFields: true,
  ignoreAdvice: kustomizationIgnoreAdvice,
  pauseWordsFor: (manifest) =>
    suspendCommands(FLUX.managedReleaseOf?.(manifest) ? "helmrelease" : "kustomization", manifest),

  // If the user names Flux as a chart's applier, a HelmRelease must deploy it, even if none is in this repository.
  isHook: (object, { declaredBy }) => object.isFromChart && !declaredBy && isHelmHook(object),
  managedReleaseOf: (manifest) =>
    manifest.unit.type === "helm" && !manifest.applySettings.declaredBy ? releaseOf(manifest) : undefined,
};

export const FLUX_HELM_RELEASE: Deployer = {
  name: "helm-release",
  releasesIn: helmReleasesIn,
  addReleases,
  pruningOf: (declaration, { tree }) => releasePruning(declaration, tree),
  order: HELM_ORDER,
  isHook: isHelmHook,
  managedReleaseOf: releaseOf,
  deploy: "upgrade",
  ignoreAdvice: driftIgnoreAdvice,
  pauseWordsFor: (manifest) => suspendCommands("helmrelease", manifest),
  postRendererAdvice,
  hiddenDrift: {
    says: "Flux is told not to correct the drift, so this happens only when the release is upgraded.",
    atMost: "notice",
  },
};

function releaseOf({ applySettings: { applier, helmMethod = "inherited" } }: Manifest): ManagedRelease {
  return {
    fieldManager: HELM_CONTROLLER,
    method: applier === "flux" ? helmMethod : undefined,
    adviceKey: "helm-release",
    stepBeforeDeleting:
      "If the release is client-side, as one that helm-controller installed before 1.5 is, the upgrade deletes the live value too. To keep it, set `spec.upgrade.serverSideApply: enabled` on the HelmRelease in the same commit (helm-controller 1.5 or later).",
  };
}
