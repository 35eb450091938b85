// Argo CD's entry in DEPLOYERS.
import { APPLIERS } from "../../appliers/appliers.js";
import { memoize } from "../../collections.js";
import { hasManifestExtension } from "../../render/files.js";
import { ARGO_APPS } from "../../render/helm/argocd-apps.js";
import { pathSetOf } from "../../source/path-set.js";
import type { Deployer } from "../deployer.js";
import { kindMatcher, objectsOf, repositoryIndexOf } from "../repository-index.js";
import { ignoreDifferencesAdvice, stepBeforeClientSideSync, syncPolicyOwnerOf } from "./advice.js";
import { argoSettingsFor, isArgoHook, isDeployedByArgo } from "./annotations.js";
import { APPLICATION, APPLICATION_SET, discoverApplication } from "./application.js";
import { applicationsOf, readsGit } from "./application-set.js";
import { mentionsArgoSetting } from "./argocd-cm.js";
import { ARGO_ORDER } from "./order.js";
import { applicationPruning } from "./pruning.js";
import { remoteSourcesOf } from "./remote-sources.js";
import { settingsFromSignsIn } from "./signs.js";

const mayHoldApplication = kindMatcher("argoproj.io", ["Application", "ApplicationSet"]);

export const ARGO_CD: Deployer = {
  name: "argocd",
  mayBeDeclaredIn: (path, file) => hasManifestExtension(path) && mayHoldApplication(file),
  searchedKinds: /^Application(?:Set)?$/,
  declarationsIn: ({ units }) =>
    units
      .flatMap((unit) => [...objectsOf(unit, APPLICATION), ...objectsOf(unit, APPLICATION_SET)])
      .map((application) => ({
        file: application.file,
        sourceRoot: application.sourceRoot,
        get readsAnyFile() {
          return readsGit(application.body) || application.text.includes(ARGO_APPS);
        },
        discover: (tree) => discoverApplication(application, tree),
      })),
  remoteSourcesIn: (deployed, tree) =>
    [
      ...deployed(APPLICATION).map(({ body, trace }) => ({ value: body, trace })),
      ...deployed(APPLICATION_SET).flatMap((set) => applicationsOf(set, repositoryIndexOf(tree))),
    ].flatMap(remoteSourcesOf),
  settingsFromSignsIn,
  hasGlobalSettingsIn: mentionsArgoSetting,
  pruningOf: applicationPruning,
  order: ARGO_ORDER,
  isHook: isArgoHook,
  settingsFor: argoSettingsFor,
  upgradesChartCrds: true,
  copiesIgnoredValues: true,
  ignoreAdvice: ignoreDifferencesAdvice,
  stepBeforeDeleting: (manifest, forgetCommand) => forgetCommand && stepBeforeClientSideSync(manifest, forgetCommand),
  pauseWordsFor: (manifest) => ({ application: syncPolicyOwnerOf(manifest) }),
  hiddenDrift: {
    says: "Argo CD is told to ignore the difference, which only hides it. A sync spares a field only if it is in `ignoreDifferences` and `RespectIgnoreDifferences=true` is set.",
    needsIgnoreRule: true,
  },

  // Helm 3's advice uses `lookup`, which finds nothing when Argo CD renders the same template.
  withRepositorySettings(applySettingsAt, { jobs }) {
    const isSyncedByArgo = memoize((path: string): boolean => {
      const paths = pathSetOf([path]);
      return jobs().some(({ detected, dependsOn }) => isDeployedByArgo(detected) && dependsOn(paths));
    });
    return (path, detected) => {
      const settings = applySettingsAt(path, detected);
      return APPLIERS[settings.applier].helmMethod === "client-side" ? { ...settings, isSyncedByArgo } : settings;
    };
  },
};
