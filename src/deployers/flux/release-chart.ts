// Which chart a HelmRelease installs.
import { posix } from "node:path";
import type { Origin } from "../../manifest/origin.js";
import { partOf, type TracedValue } from "../../manifest/traced-value.js";
import { textAt } from "../../manifest/value.js";
import { type Chart, chartsOf } from "../../render/helm/chart.js";
import { scalarAt } from "../../render/helm/release.js";
import type { ChartAddress } from "../../run/remote/fetcher.js";
import { folderOf } from "../../source/folders.js";
import type { Manifest } from "../../units/unit.js";
import type { RepositoryIndex } from "../repository-index.js";
import { foldersIn, sourceObject } from "./sources.js";

/** With neither `local` nor `remote`, the chart is out of sight. */
export interface ChartChoice {
  readonly local?: Chart;
  readonly remote?: ChartAddress;
  /** The line that picks the version. */
  readonly chosenAt: () => Origin;
  /** The release's `chart.spec`, or the `spec` of the HelmChart that it refers to. */
  readonly spec: TracedValue;
  /** The other objects that have a say. */
  readonly objects: readonly Manifest[];
}

export function specOf({ body, trace }: Manifest): TracedValue {
  return partOf({ value: body, trace }, "spec");
}

export function chartChoiceOf(release: Manifest, repository: RepositoryIndex): ChartChoice {
  const direct = partOf(specOf(release), "chartRef");
  const template =
    textAt(direct.value, "kind") === "HelmChart" ? sourceObject(direct.value, release, repository) : undefined;
  const spec = template ? specOf(template) : partOf(specOf(release), "chart", "spec");
  const reference = direct.value && !template ? direct : partOf(spec, "sourceRef");
  const source = sourceObject(reference.value, template ?? release, repository);
  const [kind, url] = [textAt(reference.value, "kind"), textAt(source?.body, "spec", "url")];
  const [name, version] = [textAt(spec.value, "chart"), scalarAt(spec.value, "version")];
  const choice = {
    spec,
    objects: [template ?? [], source ?? []].flat(),
    chosenAt: () => (spec.value ? spec.trace([version ? "version" : "chart"]) : direct.trace([])),
  };
  if (kind === "HelmRepository")
    return { ...choice, ...(url && name && { remote: { repository: url, name, version } }) };
  if (kind === "OCIRepository") {
    if (!source || !url) return choice;
    const ref = partOf(specOf(source), "ref");
    const pin = ["digest", "semver", "tag"].find((key) => scalarAt(ref.value, key)) ?? "tag";
    // A tag cannot hold a plus, so Helm pushes an underscore for it.
    const pinned = scalarAt(ref.value, pin)?.replace("_", "+");
    const remote = { repository: url.replace(/\/[^/]*$/, ""), name: posix.basename(url), version: pinned };
    return { ...choice, remote, chosenAt: () => ref.trace([pin]) };
  }
  const folders = kind ? foldersIn(reference.value, folderOf(name ?? "."), template ?? release, repository) : [];
  return { ...choice, local: folders.map(chartsOf(repository.tree.revision)).find(Boolean) };
}
