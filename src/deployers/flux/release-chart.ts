// Which chart a HelmRelease installs.
import { posix } from "node:path";
import type { Origin } from "../../manifest/origin.js";
import { itemsOf, partOf, type TracedValue } from "../../manifest/traced-value.js";
import { textAt } from "../../manifest/value.js";
import { isArgoApps } from "../../render/helm/argocd-apps.js";
import { type Chart, chartsOf } from "../../render/helm/chart.js";
import { scalarAt } from "../../render/helm/release.js";
import type { ChartAddress } from "../../run/remote-source.js";
import { folderOf } from "../../source/folders.js";
import type { Manifest } from "../../units/unit.js";
import type { RepositoryIndex } from "../repository-index.js";
import { foldersIn, sourceObject } from "./sources.js";

/** If neither `local` nor `remote` is set, the chart cannot be read, as when it is in another git repository. */
export interface ChartChoice {
  readonly local?: Chart;
  readonly remote?: ChartAddress;
  /** The line that picks the version. */
  readonly chosenAt: () => Origin;
  /** The release's `chart.spec`, or the `spec` of the HelmChart that it refers to. */
  readonly spec: TracedValue;
  /** The HelmChart and the source object that the release refers to, where they are in this repository. */
  readonly objects: readonly Manifest[];
  readonly source?: Manifest;
}

export function specOf({ body, trace }: Manifest): TracedValue {
  return partOf({ value: body, trace }, "spec");
}

export function chartChoiceOf(release: Manifest, repository: RepositoryIndex): ChartChoice {
  const chartRef = partOf(specOf(release), "chartRef");
  const helmChart =
    textAt(chartRef.value, "kind") === "HelmChart" ? sourceObject(chartRef.value, release, repository) : undefined;
  const spec = helmChart ? specOf(helmChart) : partOf(specOf(release), "chart", "spec");
  const reference = chartRef.value && !helmChart ? chartRef : partOf(spec, "sourceRef");
  const source = sourceObject(reference.value, helmChart ?? release, repository);
  const [kind, url] = [textAt(reference.value, "kind"), textAt(source?.body, "spec", "url")];
  const [name, version] = [textAt(spec.value, "chart"), scalarAt(spec.value, "version")];
  const choice = {
    spec,
    source,
    objects: [helmChart ?? [], source ?? []].flat(),
    chosenAt: () => (spec.value ? spec.trace([version ? "version" : "chart"]) : chartRef.trace([])),
  };
  if (kind === "HelmRepository")
    return { ...choice, ...(url && name && { remote: { repository: url, name, version, refusesOciInIndex: true } }) };
  if (kind === "OCIRepository") {
    if (!source || !url) return choice;
    const ref = partOf(specOf(source), "ref");
    const versionField = ["digest", "semver", "tag"].find((key) => scalarAt(ref.value, key)) ?? "tag";
    // An OCI tag cannot contain `+`, so Helm writes `_` in its place when it pushes a chart.
    const refVersion = scalarAt(ref.value, versionField)?.replace("_", "+");
    const remote = { repository: url.replace(/\/[^/]*$/, ""), name: posix.basename(url), version: refVersion };
    return { ...choice, remote, chosenAt: () => ref.trace([versionField]) };
  }
  const folders = kind ? foldersIn(reference.value, folderOf(name ?? "."), helmChart ?? release, repository) : [];
  return { ...choice, local: folders.map(chartsOf(repository.tree.revision)).find(Boolean) };
}

/** A post-renderer could change the Applications, which are then not known before the release is rendered. */
export function installsArgoApps(release: Manifest, { remote }: ChartChoice): boolean {
  return remote !== undefined && isArgoApps(remote) && itemsOf(specOf(release), "postRenderers").length === 0;
}
