// The charts and git repositories that Applications fetch from.
import { posix } from "node:path";
import { partOf, type TracedValue } from "../../manifest/traced-value.js";
import { textAt, type Value } from "../../manifest/value.js";
import { scalarAt } from "../../render/helm/release.js";
import { type ChartAddress, type RemoteSource, sourceOfChart } from "../../run/remote-source.js";
import { sourcesOf } from "./application-sources.js";

/** Undefined if the source is a git repository. */
export function chartAddressOf(source: Value): ChartAddress | undefined {
  const [url = "", chart, version] = ["repoURL", "chart", "targetRevision"].map((key) => scalarAt(source, key));
  if (!textAt(source, "chart") && !url.startsWith("oci://")) return undefined;
  // Argo CD writes a registry's address without a scheme.
  const location = /^\w+:\/\//.test(url) ? url : `oci://${url}`;
  const urlNamesChart = !chart || (url.startsWith("oci://") && url.endsWith(`/${chart}`));
  return urlNamesChart
    ? { repository: location.replace(/\/[^/]*$/, ""), name: posix.basename(location), version }
    : { repository: location, name: chart, version };
}

export function remoteSourcesOf(application: TracedValue): RemoteSource[] {
  return sourcesOf(partOf(application, "spec")).map(({ value }) => {
    const chart = chartAddressOf(value);
    return chart ? sourceOfChart(chart) : { type: "git", url: textAt(value, "repoURL") ?? "" };
  });
}
