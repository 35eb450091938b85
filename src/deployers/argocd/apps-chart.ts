// Where the chart `argocd-apps` makes Applications that the search would not see. An Application or a command that
// installs it is rendered like any other parent.
import { memoizeWeakly } from "../../collections.js";
import { tracedValuesIn } from "../../manifest/traced-value.js";
import { listAt, textAt, type Value } from "../../manifest/value.js";
import { hasManifestExtension, textOf } from "../../render/files.js";
import { ARGO_APPS, isArgoApps, renderArgoApps } from "../../render/helm/argocd-apps.js";
import { lazyDocumentsOf, type RenderedDocument, unitOf } from "../../render/rendered-document.js";
import type { Tree } from "../../run/context.js";
import type { SourceFile } from "../../source/file.js";
import { folderOf } from "../../source/folders.js";
import type { LazyDocument, Manifest } from "../../units/unit.js";
import { combineDiscoveries } from "../combine-discoveries.js";
import type { Declaration, Deployer, DiscoveryResult } from "../deployer.js";
import { helmReleaseSettings } from "../flux/apply-settings.js";
import { HELM_RELEASE } from "../flux/helm-release.js";
import { chartChoiceOf, installsArgoApps } from "../flux/release-chart.js";
import { releaseOf } from "../flux/release-values.js";
import { repositoryIndexOf } from "../repository-index.js";
import { APPLICATION, APPLICATION_SET, discoverApplication } from "./application.js";

/** A chart that depends on it, a kustomization, or a HelmRelease or its source. */
const INSTALLER = /\b(?:dependencies|helmCharts)"?:|\b(?:HelmRelease|HelmChart\w*|OCIRepository)\b/;
const VALUES = /^applications:/m;

const namesChart = memoizeWeakly((file: SourceFile) => {
  const text = textOf(file);
  return text.includes(ARGO_APPS) && (INSTALLER.test(text) || VALUES.test(text));
});

export const ARGO_APPS_CHART: Deployer = {
  name: ARGO_APPS,
  mayBeDeclaredIn: (path, file) => hasManifestExtension(path) && namesChart(file),
  searchedKinds: /^Helm(?:Release|Chart)$/,
  seldomDeclares: true,
  declarationsIn: ({ files, units }) => [
    ...units
      .flatMap((unit) => unit.mentioning("HelmRelease", [ARGO_APPS]))
      .filter(({ groupKind }) => groupKind === HELM_RELEASE)
      .map((release): Declaration => ({
        file: release.file,
        sourceRoot: release.sourceRoot,
        discover: (tree) => discoverInRelease(release, tree),
      })),
    ...files
      .filter((file) => VALUES.test(file.text) && selfInstallersIn(file).length > 0)
      .map((file): Declaration => ({
        file: file.path,
        sourceRoot: file.path,
        discover: (tree) => discoverInValues(file, tree),
      })),
  ],
};

/** The chart is often installed once by hand, with an Application that from then on installs it from the same file. */
function selfInstallersIn(file: SourceFile): RenderedDocument[] {
  return renderArgoApps(tracedValuesIn(file)).outputs.filter(({ document }) => {
    const sources = listAt(document.value, "spec", "sources");
    const namesFile = (entry: Value): boolean => folderOf(textAt(entry)?.replace(/^\$[^/]*/, "") ?? "") === file.path;
    return sources.some(
      (source) =>
        isArgoApps({ name: textAt(source, "chart") ?? "" }) && listAt(source, "helm", "valueFiles").some(namesFile),
    );
  });
}

function discoverInValues(file: SourceFile, tree: Tree): DiscoveryResult {
  const info = { id: file.path, type: "stream", namespace: "default" } as const;
  return discoverAmong(
    unitOf(info, file.path, selfInstallersIn(file), tree.applySettingsAt(file.path)).documents(),
    tree,
  );
}

/** A HelmRelease is rendered only after the search, but its values are enough. */
function discoverInRelease(manifest: Manifest, tree: Tree): DiscoveryResult {
  const repository = repositoryIndexOf(tree);
  const choice = chartChoiceOf(manifest, repository);
  if (!installsArgoApps(manifest, choice)) return combineDiscoveries([]);
  const { values, namespace } = releaseOf(manifest, repository);
  const { outputs } = renderArgoApps(values, choice.remote?.version);
  const applySettings = tree.applySettingsAt(manifest.file, helmReleaseSettings(manifest, undefined));
  const { unit, sourceRoot } = manifest;
  return discoverAmong(lazyDocumentsOf(outputs, { unit, sourceRoot, namespace }, applySettings), tree);
}

function discoverAmong(documents: readonly LazyDocument[], tree: Tree): DiscoveryResult {
  return combineDiscoveries(
    documents
      .flatMap((document) => document.manifests())
      .filter(({ groupKind }) => groupKind === APPLICATION || groupKind === APPLICATION_SET)
      .map((application) => discoverApplication(application, tree)),
  );
}
