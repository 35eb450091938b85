// Renders HelmReleases. A chart's objects join the unit that holds its HelmRelease, so that an autoscaler that is
// deployed beside the HelmRelease is matched with the chart's workloads.
import { embeddedIn, itemsOf, partOf, type TracedValue } from "../../manifest/traced-value.js";
import { textAt, type Value, valueAt } from "../../manifest/value.js";
import { chartDependsOn, withSubcharts } from "../../render/helm/chart.js";
import { platformApisOf } from "../../render/helm/command.js";
import { releaseNameOf, withAssignment } from "../../render/helm/release.js";
import { renderRemoteChart, valuesInChart } from "../../render/helm/remote.js";
import { type Release, renderChart } from "../../render/helm/render-chart.js";
import { valuesIn } from "../../render/helm/values.js";
import { postRender } from "../../render/kustomize/post-render.js";
import { lazyDocumentsOf, type RenderOutput, withUsedBy } from "../../render/rendered-document.js";
import { roleOf } from "../../render/renderers.js";
import type { Tree } from "../../run/context.js";
import { folderOf } from "../../source/folders.js";
import { type NotChecked, notCheckedFrom, RenderError } from "../../units/not-checked.js";
import type { LazyDocument, Manifest, Unit } from "../../units/unit.js";
import { code } from "../../words.js";
import type { AddedReleases, DeclaredRelease } from "../deployer.js";
import { objectsOf, type RepositoryIndex, repositoryIndexOf } from "../repository-index.js";
import { helmReleaseSettings } from "./apply-settings.js";
import { withCommonMetadata } from "./common-metadata.js";
import { type ChartChoice, chartChoiceOf, specOf } from "./release-chart.js";

const HELM_RELEASE = "HelmRelease.helm.toolkit.fluxcd.io";

const FIELDS_THAT_AFFECT_OUTPUT = [
  "chart",
  "chartRef",
  "values",
  "valuesFrom",
  "postRenderers",
  "releaseName",
  "targetNamespace",
];

export function helmReleasesIn(tree: Tree): DeclaredRelease[] {
  const repository = repositoryIndexOf(tree);
  return repository
    .written(HELM_RELEASE)
    .filter(({ file }) => roleOf(file, tree).type !== "unlisted")
    .map((release) => {
      const choice = chartChoiceOf(release, repository);
      const { local } = choice;
      return {
        file: release.file,
        dependsOn: (paths) =>
          (local !== undefined && chartDependsOn(local, paths)) ||
          inputsOf(release, choice, repository).some(paths.hasFile),
        covers: () =>
          (local ? withSubcharts(local) : []).map(({ chart }) => [chart.folder, helmReleaseSettings(release)]),
      };
    });
}

/** The files that the release depends on, apart from its own file and those of a local chart. */
function inputsOf(release: Manifest, choice: ChartChoice, repository: RepositoryIndex): string[] {
  const valueFiles = choice.local
    ? itemsOf(choice.spec, "valuesFiles").map(({ value }) => folderOf(textAt(value) ?? ""))
    : [];
  return [...referencedObjects(release, choice, repository).map(({ file }) => file), ...valueFiles];
}

function referencedObjects(release: Manifest, choice: ChartChoice, repository: RepositoryIndex): Manifest[] {
  const references = itemsOf(specOf(release), "valuesFrom");
  return [...choice.objects, ...references.flatMap(({ value }) => valuesObject(release, value, repository) ?? [])];
}

function valuesObject(release: Manifest, reference: Value, repository: RepositoryIndex): Manifest | undefined {
  return repository.resolve(release, textAt(reference, "kind") ?? "", textAt(reference, "name") ?? "");
}

/** Renders the unit's HelmReleases, and adds their objects to the unit. */
export async function addReleases(
  unit: Unit,
  isWanted: (release: Manifest) => boolean,
  tree: Tree,
): Promise<AddedReleases> {
  const manifests = objectsOf(unit, HELM_RELEASE).filter(isWanted);
  const results = await Promise.all(manifests.map((manifest) => renderRelease(manifest, tree)));
  unit.add(results.flatMap(({ documents }) => documents));
  return {
    notChecked: results.flatMap(({ notChecked }) => notChecked),
    releases: results.flatMap(({ releases }) => releases),
  };
}

async function renderRelease(manifest: Manifest, tree: Tree): Promise<AddedReleases & { documents: LazyDocument[] }> {
  const { unit, sourceRoot, name } = manifest;
  const repository = repositoryIndexOf(tree);
  const [spec, choice] = [specOf(manifest), chartChoiceOf(manifest, repository)];
  const unitRef = { id: `${sourceRoot} ${manifest.namespace}/${name}`, label: `HelmRelease ${code(name)}` };
  const content = JSON.stringify([
    FIELDS_THAT_AFFECT_OUTPUT.map((key) => valueAt(spec.value, [key])),
    referencedObjects(manifest, choice, repository).map(({ body }) => [body.spec, body.data, body.stringData]),
  ]);
  const unknownValues = unknownValuesOf(manifest, repository);
  try {
    const { outputs, notChecked } = await renderChartOf(manifest, choice, tree);
    const patched = await postRender(outputs, itemsOf(spec, "postRenderers"), tree.sandbox);
    const shared = withUsedBy(withCommonMetadata(patched, partOf(spec, "commonMetadata")), tree.usersOf);
    const applySettings = tree.applySettingsAt(manifest.file, helmReleaseSettings(manifest));
    const documents = lazyDocumentsOf(shared, { unit, sourceRoot, namespace: namespaceOf(manifest) }, applySettings);
    return { documents, notChecked: [...notChecked, ...unknownValues], releases: [unitRef.id] };
  } catch (error) {
    const entry = notCheckedFrom(error, choice.chosenAt(), unitRef);
    // The chart may have failed only for lack of the values that are not known here, so report those instead.
    const notChecked = entry.type === "failed" && unknownValues.length > 0 ? unknownValues : [entry];
    const isChartUnavailable = ({ type }: NotChecked): boolean => type === "remoteChart" || type === "elsewhere";
    return {
      documents: [],
      notChecked: notChecked.map((entry) => (isChartUnavailable(entry) ? { ...entry, content } : entry)),
      releases: [],
    };
  }
}

function namespaceOf({ body, namespace }: Manifest): string {
  return textAt(body, "spec", "targetNamespace") ?? namespace;
}

/** Reports the `valuesFrom` entries that are not read. A Secret is never read, because findings could show its values. */
function unknownValuesOf(release: Manifest, repository: RepositoryIndex): NotChecked[] {
  return itemsOf(specOf(release), "valuesFrom").flatMap((reference): NotChecked[] => {
    const [kind = "", name = ""] = ["kind", "name"].map((key) => textAt(reference.value, key));
    const object = valuesObject(release, reference.value, repository);
    if (object ? kind === "ConfigMap" : valueAt(reference.value, ["optional"]) === true) return [];
    const reason = `the values in ${kind === "Secret" ? kind : "ConfigMap"} ${code(name)} are not known here`;
    const content = JSON.stringify([object?.body.data, object?.body.stringData]);
    return [{ type: "elsewhere", origin: reference.trace([]), reason, content }];
  });
}

async function renderChartOf(manifest: Manifest, choice: ChartChoice, tree: Tree): Promise<RenderOutput> {
  const { local, remote, chosenAt, spec } = choice;
  const { revision, sandbox } = tree;
  const files = itemsOf(spec, "valuesFiles");
  if (local) {
    const values = files
      .flatMap(({ value }) => revision.files.get(folderOf(textAt(value) ?? "")) ?? [])
      .flatMap(valuesIn);
    return renderChart(local, releaseOf(manifest, values, repositoryIndexOf(tree)), sandbox);
  }
  if (!remote || /\$\{/.test(JSON.stringify(remote))) {
    const cause = remote
      ? "is named by a variable that is not known"
      : "comes from a source that is not in this repository";
    throw new RenderError(`the chart of HelmRelease ${code(manifest.name)} ${cause}`, "elsewhere");
  }
  const packed = await valuesInChart(remote, sandbox);
  const release = releaseOf(
    manifest,
    files.flatMap((entry) => packed(entry) ?? []),
    repositoryIndexOf(tree),
  );
  const includesCrds = textAt(manifest.body, "spec", "upgrade", "crds") === "CreateReplace";
  return renderRemoteChart(remote, chosenAt, { ...release, includesCrds }, sandbox);
}

/** Values are merged in this order, and later ones win: `valuesFiles`, `valuesFrom`, `values`, entries with a `targetPath`. */
function releaseOf(manifest: Manifest, fromFiles: readonly TracedValue[], repository: RepositoryIndex): Release {
  const spec = specOf(manifest);
  const references = itemsOf(spec, "valuesFrom").flatMap(({ value }) => {
    const object = textAt(value, "kind") === "ConfigMap" ? valuesObject(manifest, value, repository) : undefined;
    if (!object) return [];
    const text = partOf(
      { value: object.body, trace: object.trace },
      "data",
      textAt(value, "valuesKey") ?? "values.yaml",
    );
    return { text, target: textAt(value, "targetPath"), isLiteral: valueAt(value, ["literal"]) === true };
  });
  const values = references.reduce(
    (layers, { text, target, isLiteral }) => (target ? withAssignment(layers, target, text, isLiteral) : layers),
    [
      ...fromFiles,
      ...references.flatMap(({ text, target }) => (target ? [] : embeddedIn(text))),
      partOf(spec, "values"),
    ],
  );
  const fallback = [textAt(spec.value, "targetNamespace"), manifest.name].filter(Boolean).join("-");
  const name = releaseNameOf(textAt(spec.value, "releaseName") ?? fallback);
  return {
    name,
    namespace: namespaceOf(manifest),
    values,
    apiVersions: platformApisOf(repository.tree.revision),
    isUpgrade: true,
  };
}
