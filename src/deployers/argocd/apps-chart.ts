// Where the chart `argocd-apps` makes Applications that the search would not see. An Application or a command that
// installs it is rendered like any other parent.
import { memoizeWeakly } from "../../collections.js";
import { hasManifestExtension, textOf } from "../../render/files.js";
import { ARGO_APPS, renderArgoApps } from "../../render/helm/argocd-apps.js";
import { lazyDocumentsOf } from "../../render/rendered-document.js";
import type { Tree } from "../../run/context.js";
import type { SourceFile } from "../../source/file.js";
import type { Manifest } from "../../units/unit.js";
import { combineDiscoveries } from "../combine-discoveries.js";
import type { Deployer, DiscoveryResult } from "../deployer.js";
import { helmReleaseSettings } from "../flux/apply-settings.js";
import { HELM_RELEASE } from "../flux/helm-release.js";
import { chartChoiceOf, installsArgoApps } from "../flux/release-chart.js";
import { releaseOf } from "../flux/release-values.js";
import { repositoryIndexOf } from "../repository-index.js";
import { APPLICATION, APPLICATION_SET, discoverApplication } from "./application.js";

/** It is named by a chart that depends on it, by a kustomization, or by a HelmRelease or its source. */
const namesChart = memoizeWeakly((file: SourceFile) => {
  const text = textOf(file);
  return (
    text.includes(ARGO_APPS) &&
    /\b(?:dependencies|helmCharts)"?:|\b(?:HelmRelease|HelmChart\w*|OCIRepository)\b/.test(text)
  );
});

export const ARGO_APPS_CHART: Deployer = {
  name: ARGO_APPS,
  mayBeDeclaredIn: (path, file) => hasManifestExtension(path) && namesChart(file),
  searchedKinds: /^Helm(?:Release|Chart)$/,
  seldomDeclares: true,
  declarationsIn: ({ units }) =>
    units
      .flatMap((unit) => unit.mentioning("HelmRelease", [ARGO_APPS]))
      .filter(({ groupKind }) => groupKind === HELM_RELEASE)
      .map((release) => ({
        file: release.file,
        sourceRoot: release.sourceRoot,
        discover: (tree) => discoverInRelease(release, tree),
      })),
};

/** A HelmRelease is rendered only after the search, but its values are enough. */
function discoverInRelease(manifest: Manifest, tree: Tree): DiscoveryResult {
  const repository = repositoryIndexOf(tree);
  const choice = chartChoiceOf(manifest, repository);
  if (!installsArgoApps(manifest, choice)) return combineDiscoveries([]);
  const { values, namespace } = releaseOf(manifest, repository);
  const { outputs } = renderArgoApps(values, choice.remote?.version);
  const applySettings = tree.applySettingsAt(manifest.file, helmReleaseSettings(manifest, undefined));
  return combineDiscoveries(
    lazyDocumentsOf(outputs, { unit: manifest.unit, sourceRoot: manifest.sourceRoot, namespace }, applySettings)
      .flatMap((document) => document.manifests())
      .filter(({ groupKind }) => groupKind === APPLICATION || groupKind === APPLICATION_SET)
      .map((application) => discoverApplication(application, tree)),
  );
}
