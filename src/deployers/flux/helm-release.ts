// Renders HelmReleases. A chart's objects join the unit that holds its HelmRelease, so that an autoscaler that is
// deployed beside the HelmRelease is matched with the chart's workloads.
import { lazy } from "../../collections.js";
import { itemsOf, partOf } from "../../manifest/traced-value.js";
import { textAt, valueAt } from "../../manifest/value.js";
import { withSubcharts } from "../../render/helm/chart.js";
import { renderRemoteChart, valuesInChart } from "../../render/helm/remote.js";
import { renderChart } from "../../render/helm/render-chart.js";
import { valuesIn } from "../../render/helm/values.js";
import { postRender } from "../../render/kustomize/post-render.js";
import { lazyDocumentsOf, type RenderOutput, withUsedBy, withDoubt } from "../../render/rendered-document.js";
import { roleOf } from "../../render/renderers.js";
import type { Tree } from "../../run/context.js";
import { folderOf } from "../../source/folders.js";
import { type NotChecked, notCheckedFrom, RenderError } from "../../units/not-checked.js";
import type { LazyDocument, Manifest, Unit } from "../../units/unit.js";
import { code } from "../../words.js";
import type { AddedReleases, DeclaredRelease } from "../deployer.js";
import { objectsOf, repositoryIndexOf } from "../repository-index.js";
import { helmReleaseSettings, remoteClusterOf } from "./apply-settings.js";
import { artifactNotices } from "./artifact.js";
import { optionNotices, replacedDefaults, splitForPostRenderers, withoutValuesSchema } from "./chart-options.js";
import { withCommonMetadata } from "./common-metadata.js";
import { filesWithGate, helm3DefaultsFor } from "./helm3-defaults.js";
import { pathsOfRelease } from "./paths.js";
import { type ChartChoice, chartChoiceOf, installsArgoApps, specOf } from "./release-chart.js";
import { filesOf, referencedObjects } from "./release-inputs.js";
import { namespaceOf, releaseOf, unknownValuesOf } from "./release-values.js";

export const HELM_RELEASE = "HelmRelease.helm.toolkit.fluxcd.io";

const FIELDS_THAT_AFFECT_OUTPUT = [
  "chart",
  "chartRef",
  "values",
  "valuesFrom",
  "postRenderers",
  "postRenderStrategy",
  "commonMetadata",
  "releaseName",
  "targetNamespace",
];

/** The files of a chart that make its objects. A source may well leave out others, such as the README. */
const CHART_CONTENT = /^(?:Chart\.yaml|values\.yaml|(?:templates|crds)\/.*\.(?:ya?ml|tpl))$/;

export function helmReleasesIn(tree: Tree): DeclaredRelease[] {
  return repositoryIndexOf(tree)
    .written(HELM_RELEASE)
    .filter(({ file }) => roleOf(file, tree).type !== "unlisted")
    .map((release) => declaredReleaseOf(release, tree));
}

export function declaredReleaseOf(release: Manifest, tree: Tree): DeclaredRelease {
  const repository = repositoryIndexOf(tree);
  const choice = chartChoiceOf(release, repository);
  const { local } = choice;
  const files = lazy(() => filesOf(release, choice, repository));
  const gateFiles = (): string[] => (local || tree.mayFetch ? tree.once(filesWithGate) : []);
  return {
    file: release.file,
    dependsOn: (paths) =>
      files().dependsOn(paths) || [...files().settingsFiles.slice(1), ...gateFiles()].some(paths.hasFile),
    covers: () =>
      (local ? withSubcharts(local) : []).map(({ chart }) => [
        chart.folder,
        helmReleaseSettings(release, helm3DefaultsFor(release, tree)),
      ]),
  };
}

/** Renders the unit's HelmReleases, and adds their objects to the unit. */
export async function addReleases(
  unit: Unit,
  isWanted: (release: Manifest) => boolean,
  tree: Tree,
): Promise<AddedReleases> {
  const repository = repositoryIndexOf(tree);
  const manifests = objectsOf(unit, HELM_RELEASE).filter(isWanted);
  const results = await Promise.all(manifests.map((manifest) => renderRelease(manifest, tree)));
  unit.add(results.flatMap(({ documents }) => documents));
  return {
    notChecked: results.flatMap(({ notChecked }) => notChecked),
    releases: results.flatMap(({ releases }) => releases),
    deployerPaths: () =>
      manifests.flatMap((release) => pathsOfRelease(release, chartChoiceOf(release, repository), repository)),
    records: results.flatMap(({ records }) => records),
  };
}

interface RenderedRelease extends AddedReleases {
  readonly documents: readonly LazyDocument[];
}

async function renderRelease(manifest: Manifest, tree: Tree): Promise<RenderedRelease> {
  const { unit, sourceRoot, name } = manifest;
  const repository = repositoryIndexOf(tree);
  const [spec, choice] = [specOf(manifest), chartChoiceOf(manifest, repository)];
  const unitRef = { id: `${sourceRoot} ${manifest.namespace}/${name}`, label: `HelmRelease ${code(name)}` };
  const content = JSON.stringify([
    FIELDS_THAT_AFFECT_OUTPUT.map((key) => valueAt(spec.value, [key])),
    referencedObjects(manifest, choice, repository).map(({ body }) => [body.spec, body.data, body.stringData]),
  ]);
  const unknownValues = unknownValuesOf(manifest, repository);
  const doubt = manifest.madeBy && manifest.doubt;
  const gate = helm3DefaultsFor(manifest, tree);
  const applySettings = tree.applySettingsAt(manifest.file, {
    ...helmReleaseSettings(manifest, gate),
    followedKinds: installsArgoApps(manifest, choice) ? ["Application", "ApplicationSet"] : undefined,
  });
  const resultOf = (notChecked: readonly NotChecked[], documents?: LazyDocument[]): RenderedRelease => ({
    documents: documents ?? [],
    notChecked,
    releases: documents ? [unitRef.id] : [],
    records: [
      {
        ...filesOf(manifest, choice, repository),
        root: unitRef.id,
        sourceRoot,
        settings: content,
        name,
        isRendered: documents !== undefined,
        notChecked,
        release: {
          declaration: manifest,
          destination: remoteClusterOf(manifest),
          applySettings,
          documents: documents ?? [],
        },
      },
    ],
  });
  try {
    const { outputs, notChecked } = await renderChartOf(manifest, choice, tree);
    const { postRendered, untouched } = splitForPostRenderers(outputs, manifest, gate !== undefined);
    const patched = await postRender(postRendered, itemsOf(spec, "postRenderers"), tree.sandbox);
    const shared = withUsedBy(
      withDoubt([...withCommonMetadata(patched, partOf(spec, "commonMetadata")), ...untouched], doubt),
      tree.usersOf,
    );
    const documents = lazyDocumentsOf(shared, { unit, sourceRoot, namespace: namespaceOf(manifest) }, applySettings);
    return resultOf(
      [...notChecked, ...unknownValues, ...optionNotices(manifest, choice, gate !== undefined)],
      documents,
    );
  } catch (error) {
    const entry = notCheckedFrom(error, choice.chosenAt(), unitRef);
    // The chart may have failed only for lack of the values that are not known here, so report those instead.
    const reason = `the chart of HelmRelease ${code(name)} does not render without the inputs that only the cluster has`;
    const unknown: NotChecked[] = doubt ? [{ type: "elsewhere", origin: choice.chosenAt(), reason }] : unknownValues;
    const notChecked = entry.type === "failed" && unknown.length > 0 ? unknown : [entry];
    const isChartUnavailable = ({ type }: NotChecked): boolean => type === "remoteChart" || type === "elsewhere";
    return resultOf(notChecked.map((entry) => (isChartUnavailable(entry) ? { ...entry, content } : entry)));
  }
}

async function renderChartOf(manifest: Manifest, choice: ChartChoice, tree: Tree): Promise<RenderOutput> {
  const { local, remote, chosenAt, spec } = choice;
  const { revision, sandbox } = tree;
  const release = releaseOf(manifest, repositoryIndexOf(tree));
  if (local) {
    const defaults = replacedDefaults(spec, ({ value }) => {
      const file = revision.files.get(folderOf(textAt(value) ?? ""));
      return file && valuesIn(file);
    });
    const skipsSchema = valueAt(manifest.body, ["spec", "upgrade", "disableSchemaValidation"]) === true;
    const chart = skipsSchema ? withoutValuesSchema(local) : local;
    const { outputs, notChecked } = await renderChart(defaults ? { ...chart, defaults } : chart, release, sandbox);
    const templates = [...local.files].flatMap(([path, file]) => (CHART_CONTENT.test(path) ? file.path : []));
    const notices = artifactNotices(choice.source, local.folder, templates, manifest, tree);
    return { outputs, notChecked: [...notChecked, ...notices] };
  }
  if (!remote || /\$[{(]/.test(JSON.stringify(remote))) {
    const cause = remote
      ? "is named by a variable that is not known"
      : "comes from a source that is not in this repository";
    throw new RenderError(`the chart of HelmRelease ${code(manifest.name)} ${cause}`, "elsewhere");
  }
  const defaults = replacedDefaults(spec, await valuesInChart(remote, sandbox));
  const includesCrds = textAt(manifest.body, "spec", "upgrade", "crds") === "CreateReplace";
  return renderRemoteChart(remote, chosenAt, { ...release, includesCrds }, sandbox, defaults);
}
