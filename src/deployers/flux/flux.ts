// Flux's entry in DEPLOYERS. A Kustomization makes a unit of its own, and a HelmRelease joins the unit that holds it.
import { hasManifestExtension } from "../../render/files.js";
import type { Deployer } from "../deployer.js";
import { kindMatcher, objectsOf } from "../repository-index.js";
import { addReleases, helmReleasesIn } from "./helm-release.js";
import { discoverKustomization } from "./kustomization.js";

const KUSTOMIZATION = "Kustomization.kustomize.toolkit.fluxcd.io";

const mayHoldKustomization = kindMatcher("kustomize.toolkit.fluxcd.io", ["Kustomization"]);

export const FLUX: Deployer = {
  mayBeDeclaredIn: (path, file) => hasManifestExtension(path) && mayHoldKustomization(file),
  declarationsIn: ({ units }) =>
    units
      .flatMap((unit) => objectsOf(unit, KUSTOMIZATION))
      .map((kustomization) => ({
        file: kustomization.file,
        sourceRoot: kustomization.sourceRoot,
        discover: (tree) => discoverKustomization(kustomization, tree),
      })),
  releasesIn: helmReleasesIn,
  addReleases,
};
