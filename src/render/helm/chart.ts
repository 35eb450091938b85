// Reads a chart from the repository: its metadata, files, dependencies and subcharts.
import { posix } from "node:path";
import { memoize } from "../../collections.js";
import { itemsOf, type TracedValue, tracedValueIn } from "../../manifest/traced-value.js";
import { mappingAt, textAt } from "../../manifest/value.js";
import type { SourceFile } from "../../source/file.js";
import type { PathSet } from "../../source/path-set.js";
import type { Revision } from "../../source/revision.js";
import { type LocalCopy, localCopyOf } from "./local-copies.js";
import { lockedVersionOf, versionIn } from "./versions.js";

export interface Dependency {
  readonly declaration: TracedValue;
  readonly name: string;
  /** Its name in the values and in Helm's output. */
  readonly alias: string;
  readonly repository: string;
  /** The locked version, or else the declared range. */
  readonly version?: string;
  /** The version of its source or its archive in the repository. */
  readonly versionAtHand?: string;
  /** Its source, if that is in the repository. */
  readonly chart?: Chart;
  /** Present if it is declared as remote, and `chart` is a chart of the same name elsewhere in the repository. */
  readonly localCopy?: LocalCopy;
  /** It is in `charts/` as an archive. */
  readonly isPacked: boolean;
}

export interface Chart {
  readonly folder: string;
  readonly name: string;
  readonly metadata: TracedValue;
  /** The file that lists the dependencies: `Chart.yaml` or `requirements.yaml`. */
  readonly listName: string;
  readonly dependencies: readonly Dependency[];
  /** The charts in `charts/`, listed or not, and the other dependencies with a source, by their names in Helm's output. */
  readonly subcharts: ReadonlyMap<string, Chart>;
  /** The chart's files by their paths inside it, without the files of its subcharts. */
  readonly files: ReadonlyMap<string, SourceFile>;
  /** Values that a deployer has put in place of its `values.yaml`. Later ones override earlier ones. */
  readonly defaults?: readonly TracedValue[];
}

export function hasChart(revision: Revision, folder: string): boolean {
  return revision.files.has(folder === "." ? "Chart.yaml" : `${folder}/Chart.yaml`);
}

/** Gives the chart in a folder of the revision, if there is one. */
export function chartsOf(revision: Revision): (folder: string) => Chart | undefined {
  return revision.once(chartReader);
}

function chartReader(revision: Revision): (folder: string) => Chart | undefined {
  const open = new Set<string>();
  const chartAt = memoize((folder: string): Chart | undefined => {
    const metadataFile = revision.files.get(posix.join(folder, "Chart.yaml"));
    if (!metadataFile) return undefined;
    open.add(folder);
    // In a dependency cycle, the dependency that closes the cycle is treated as missing.
    const subchartAt = (path: string): Chart | undefined => (open.has(path) ? undefined : chartAt(path));
    const contents = revision.filesIn(folder);
    const metadata = tracedValueIn(metadataFile);
    const vendored = [...contents.keys()].flatMap((path) =>
      /^charts\/[^/]+\/Chart\.yaml$/.test(path) ? (subchartAt(posix.join(folder, path, "..")) ?? []) : [],
    );
    const requirements = contents.get("requirements.yaml");
    const declarations = itemsOf(requirements ? tracedValueIn(requirements) : metadata, "dependencies");
    const dependent = {
      folder,
      name: textAt(metadata.value, "name") ?? "",
      declarations: declarations.map(({ value }) => value),
    };
    const dependencies = declarations.map((declaration): Dependency => {
      const [name = "", alias, repository = ""] = ["name", "alias", "repository"].map((key) =>
        textAt(declaration.value, key),
      );
      const local = repository.startsWith("file://")
        ? subchartAt(posix.join(folder, repository.slice("file://".length), ".").replace(/\/$/, ""))
        : undefined;
      const archives = [...contents.keys()].filter((path) => isArchiveOf(name, path));
      const named = vendored.find((chart) => chart.name === name) ?? local;
      const isRemote = !named && archives.length === 0 && !repository.startsWith("file://");
      const localCopy = isRemote ? localCopyOf(declaration.value, dependent, revision) : undefined;
      const chart = named ?? (localCopy && subchartAt(localCopy.folder));
      // Helm builds a `file://` dependency from its folder, whatever the lock says.
      const locked = local ? undefined : lockedVersionOf(declaration.value, contents);
      const packed = archives.length === 1 ? archives[0]?.slice(`charts/${name}-`.length, -".tgz".length) : undefined;
      return {
        declaration,
        name,
        alias: alias ?? name,
        repository,
        version: locked ?? versionIn(declaration.value),
        versionAtHand: chart ? versionIn(chart.metadata.value) : packed || undefined,
        chart,
        localCopy: chart && localCopy,
        isPacked: archives.length > 0,
      };
    });
    open.delete(folder);
    const unlisted = vendored.filter((chart) => !dependencies.some((dependency) => dependency.chart === chart));
    // Leave out the archive of a dependency whose source is in the repository, because the archive may be stale.
    const isOwn = (path: string): boolean =>
      !/^charts\/[^/]+\//.test(path) && !dependencies.some(({ name, chart }) => chart && isArchiveOf(name, path));
    return {
      folder,
      name: dependent.name,
      metadata,
      listName: requirements ? "requirements.yaml" : "Chart.yaml",
      dependencies,
      subcharts: new Map([
        ...unlisted.map((chart) => [chart.name, chart] as const),
        ...dependencies.flatMap(({ alias, chart }) => (chart ? [[alias, chart] as const] : [])),
      ]),
      files: new Map([...contents].filter(([path]) => isOwn(path))),
    };
  });
  return chartAt;
}

function isArchiveOf(name: string, path: string): boolean {
  return path.startsWith(`charts/${name}`) && /^(?:-v?\d[^/]*)?\.tgz$/.test(path.slice(`charts/${name}`.length));
}

/** A chart and its subcharts at any depth. `prefix` is the path of each one's values in the top chart's values. */
export function withSubcharts(
  chart: Chart,
  prefix: readonly string[] = [],
): { chart: Chart; prefix: readonly string[] }[] {
  return [
    { chart, prefix },
    ...[...chart.subcharts].flatMap(([alias, subchart]) => withSubcharts(subchart, [...prefix, alias])),
  ];
}

export function chartDependsOn(chart: Chart, pathSet: PathSet): boolean {
  return withSubcharts(chart).some((member) => pathSet.hasFileIn(member.chart.folder));
}

/** The template that a `# Source:` comment or an error names, such as `web/charts/cache/templates/a.yaml`. */
export function resolveSource(
  top: Chart,
  source: string,
): { chart: Chart; prefix: readonly string[]; file?: SourceFile } {
  let [chart, steps] = [top, source.split("/").slice(1)];
  const prefix: string[] = [];
  for (let subchart; steps[0] === "charts" && (subchart = chart.subcharts.get(steps[1] ?? ""));) {
    prefix.push(steps[1] ?? "");
    [chart, steps] = [subchart, steps.slice(2)];
  }
  const alias = steps[0] === "charts" ? steps[1] : undefined;
  return { chart, prefix: alias ? [...prefix, alias] : prefix, file: chart.files.get(steps.join("/")) };
}

/** Only a chart's readers need these fields, and `helm create` writes none of them. */
export function looksPublished({ metadata }: Chart): boolean {
  return (
    ["home", "sources", "icon", "maintainers", "keywords"].some((key) => key in mappingAt(metadata.value)) ||
    Object.keys(mappingAt(metadata.value, "annotations")).some((key) => key.startsWith("artifacthub.io/"))
  );
}
