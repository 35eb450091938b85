// The places that rendering fetches from, and when two addresses name the same one.

/** One place with one owner. `--allow-remote base` allows each as a whole, at any version. */
export interface RemoteSource {
  /** `charts` is a chart repository with an `index.yaml`, and `oci` is one repository in a registry. */
  readonly type: "charts" | "oci" | "git" | "file";
  readonly url: string;
}

export interface ChartAddress {
  readonly repository: string;
  readonly name: string;
  /** A version or a range. If it is absent, the latest version is used. */
  readonly version?: string;
  /** Set for Flux, which unlike Helm cannot follow an index that gives an oci:// address for the chart. */
  readonly refusesOciInIndex?: boolean;
}

export function chartUrlOf({ repository, name }: ChartAddress): string {
  return `${repository.replace(/\/+$/, "")}/${name}`;
}

/** In a registry each chart is a source of its own, because the path above it may be shared by many owners. */
export function sourceOfChart(chart: ChartAddress): RemoteSource {
  return chart.repository.startsWith("oci://")
    ? { type: "oci", url: chartUrlOf(chart) }
    : { type: "charts", url: chart.repository.replace(/\/+$/, "") };
}

/** On a shared host such as GitHub, the first two folders of a path name the owner and the repository. */
const FILE_URL = /^(\w+:\/\/[^/?]+\/[^/?]+\/[^/?]+\/)([^?]*)(.*)$/s;
const VERSION_OR_COMMIT = /\d+(?:\.\d+)+|\b[\da-f]{40}\b/;

/**
 * Equal for two addresses of one source. They are compared as they are written and never as parsed URLs, because git,
 * Helm and servers do not agree on how to parse an unusual one.
 */
export function identityOf({ type, url }: RemoteSource): string {
  if (type !== "file") return JSON.stringify([type, url.replace(type === "git" ? /(?:\.git)?\/*$/ : /\/*$/, "")]);
  const [, repository = url, path = "", query = ""] = FILE_URL.exec(url) ?? [];
  return JSON.stringify([type, repository, path.split(VERSION_OR_COMMIT), query]);
}
