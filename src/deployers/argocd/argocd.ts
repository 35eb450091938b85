// Argo CD's entry in DEPLOYERS.
import { memoize } from "../../collections.js";
import { hasManifestExtension } from "../../render/files.js";
import { pathSetOf } from "../../source/path-set.js";
import { toolOf } from "../../units/apply-settings.js";
import type { Deployer } from "../deployer.js";
import { kindMatcher, objectsOf } from "../repository-index.js";
import { APPLICATION, APPLICATION_SET, discoverApplication } from "./application.js";
import { readsGit } from "./application-set.js";
import { mentionsArgoSetting } from "./argocd-cm.js";

const mayHoldApplication = kindMatcher("argoproj.io", ["Application", "ApplicationSet"]);

export const ARGO_CD: Deployer = {
  mayBeDeclaredIn: (path, file) => hasManifestExtension(path) && mayHoldApplication(file),
  declarationsIn: ({ units }) =>
    units
      .flatMap((unit) => [...objectsOf(unit, APPLICATION), ...objectsOf(unit, APPLICATION_SET)])
      .map((application) => ({
        file: application.file,
        sourceRoot: application.sourceRoot,
        get readsAnyFile() {
          return readsGit(application.body);
        },
        discover: (tree) => discoverApplication(application, tree),
      })),
  hasGlobalSettingsIn: mentionsArgoSetting,

  // Helm 3's advice uses `lookup`, which finds nothing when Argo CD renders the same template.
  withRepositorySettings(applySettingsAt, { jobs }) {
    const isSyncedByArgo = memoize((path: string): boolean => {
      const paths = pathSetOf([path]);
      return jobs().some(({ detected, dependsOn }) => toolOf(detected) === "argocd" && dependsOn(paths));
    });
    return (path, detected) => {
      const settings = applySettingsAt(path, detected);
      return settings.applier === "helm3" ? { ...settings, isSyncedByArgo } : settings;
    };
  },
};
