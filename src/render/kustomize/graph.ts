// Which kustomization uses which files and bases. This is read from the files, without running Kustomize.
import { posix } from "node:path";
import { lazy, memoize, memoizeWeakly } from "../../collections.js";
import {
  embeddedIn,
  itemsOf,
  partOf,
  type TracedValue,
  tracedValueIn,
  tracedValuesIn,
} from "../../manifest/traced-value.js";
import { childrenOf, textAt } from "../../manifest/value.js";
import type { SourceFile } from "../../source/file.js";
import type { PathSet } from "../../source/path-set.js";
import type { Revision } from "../../source/revision.js";
import { chartDependsOn, chartsOf, hasChart } from "../helm/chart.js";
import { isBuiltInPlugin, isInline, isRemote, type Reference, referencesIn, referencesInPlugin } from "./references.js";

export const KUSTOMIZATION_NAMES = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/**
 * One kustomization. It may also be made from a deployer's settings, and then has no `kustomization.yaml` of its own.
 */
export interface Kustomization {
  readonly folder: string;
  readonly declaration: TracedValue;
}

/** An entry of `helmCharts`, or a HelmChartInflationGenerator. */
export interface HelmChartsEntry {
  readonly declaration: TracedValue;
  /** Where Kustomize looks for the chart before it pulls it. */
  readonly folder: string;
  readonly valuesFiles: readonly string[];
}

interface Links {
  readonly bases: readonly Kustomization[];
  /** The files that it refers to, whether or not they exist. */
  readonly files: readonly string[];
  readonly plugins: readonly TracedValue[];
  readonly charts: readonly HelmChartsEntry[];
}

export function pathFrom(folder: string, target: string): string {
  return pathsFrom(folder)(target);
}

/** Each build asks again for the paths of all its files. */
const pathsFrom = memoize((folder: string) =>
  memoize((target: string) => (posix.isAbsolute(target) ? target : posix.join(folder, target, ".").replace(/\/$/, ""))),
);

/** The base and the head share a Kustomization object if its file is unchanged, and so share what is cached for it. */
const kustomizationsOf = memoizeWeakly((file: SourceFile) =>
  memoize((folder: string): Kustomization => ({ folder, declaration: tracedValueIn(file) })),
);

const localPathsOf = memoizeWeakly(({ folder, declaration }: Kustomization) =>
  localPaths(folder, referencesIn(declaration.value)),
);

function localPaths(folder: string, references: readonly Reference[]): string[] {
  return references
    .filter(({ target }) => !isRemote(target) && !isInline(target))
    .map(({ target }) => pathFrom(folder, target));
}

const kustomizationPathsIn = memoize((folder: string) => {
  const place = pathFrom(folder, ".");
  return KUSTOMIZATION_NAMES.map((name) => (place === "." ? name : `${place}/${name}`));
});

export class KustomizationGraph {
  constructor(readonly revision: Revision) {}

  readonly kustomizationAt = memoize((folder: string): Kustomization | undefined => {
    const file = this.revision.files.has(folder) ? undefined : this.fileOf(folder);
    return file && kustomizationsOf(file)(folder);
  });

  readonly kustomizations = lazy(() =>
    [...new Set(this.revision.pathsNamed(KUSTOMIZATION_NAMES).map((path) => posix.dirname(path)))]
      .map(this.kustomizationAt)
      .filter((kustomization) => kustomization !== undefined)
      // Skip Flux's Kustomization objects, whose files are often called `kustomization.yaml` too.
      .filter(({ declaration }) => !textAt(declaration.value, "apiVersion")?.includes("fluxcd.io")),
  );

  fileOf(folder: string): SourceFile | undefined {
    return kustomizationPathsIn(folder)
      .map((path) => this.revision.files.get(path))
      .find(Boolean);
  }

  readonly linksOf = memoize((kustomization: Kustomization): Links => {
    const { folder, declaration } = kustomization;
    const references = referencesIn(declaration.value).filter(({ role }) => role === "plugin");
    const plugins = references.flatMap(({ at, target }) => {
      if (isRemote(target)) return [];
      return isInline(target) ? embeddedIn(partOf(declaration, ...at)) : this.pluginsAt(pathFrom(folder, target), 0);
    });
    const chartsFolder = textAt(declaration.value, "helmGlobals", "chartHome");
    const charts = [
      ...itemsOf(declaration, "helmCharts").map((entry) => helmChartsEntry(entry, folder, this.revision, chartsFolder)),
      ...plugins
        .filter(isChartPlugin)
        .map((plugin) => helmChartsEntry(plugin, folder, this.revision, textAt(plugin.value, "chartHome"))),
    ];
    const paths = [
      ...localPathsOf(kustomization),
      ...plugins.flatMap(({ value }) => localPaths(folder, referencesInPlugin(value))),
      ...plugins.flatMap((plugin) => (isBuiltInPlugin(plugin.value) ? [] : this.filesNamedBy(plugin, folder))),
      ...charts.flatMap(({ valuesFiles }) => valuesFiles),
    ];
    return {
      bases: paths.map(this.kustomizationAt).filter((child) => child !== undefined),
      files: paths.filter((path) => !this.kustomizationAt(path)),
      plugins,
      charts,
    };
  });

  /** The files that a plugin's configuration names in any field, as that of KSOPS names encrypted Secrets. */
  filesNamedBy({ value }: Pick<TracedValue, "value">, folder: string): string[] {
    if (typeof value !== "string")
      return childrenOf(value).flatMap(([, child]) => this.filesNamedBy({ value: child }, folder));
    return [pathFrom(folder, value)].filter((path) => this.revision.files.has(path));
  }

  /** The kustomization and all that it builds on, directly or indirectly. */
  readonly closureOf = memoize((root: Kustomization): Kustomization[] => {
    const found = new Set([root]);
    for (const kustomization of found) for (const child of this.linksOf(kustomization).bases) found.add(child);
    return [...found];
  });

  dependsOn(root: Kustomization, pathSet: PathSet): boolean {
    return this.closureOf(root).some(this.touchedBy(pathSet));
  }

  pathsOf(kustomization: Kustomization): string[] {
    // Include all possible names of the kustomization file, so that adding or deleting one counts as a change.
    return [...kustomizationPathsIn(kustomization.folder), ...this.linksOf(kustomization).files];
  }

  private readonly touchedBy = memoize((pathSet: PathSet) =>
    memoize((kustomization: Kustomization) => {
      const usesTouchedChart = ({ folder }: HelmChartsEntry): boolean => {
        const chart = chartsOf(this.revision)(folder);
        return chart !== undefined && chartDependsOn(chart, pathSet);
      };
      return (
        this.pathsOf(kustomization).some((path) => pathSet.hasFile(path) || pathSet.hasFileIn(path)) ||
        this.linksOf(kustomization).charts.some(usesTouchedChart)
      );
    }),
  );

  /**
   * The plugin configurations in a file or a folder. A folder is not built, because that could fetch an unchecked URL.
   * Only its `resources` are read.
   */
  private pluginsAt(path: string, depth: number): TracedValue[] {
    const file = this.revision.files.get(path);
    if (file) return tracedValuesIn(file);
    const kustomization = depth < 5 ? this.kustomizationAt(path) : undefined;
    return (kustomization ? referencesIn(kustomization.declaration.value) : []).flatMap(({ role, target }) =>
      role === "resource" ? this.pluginsAt(pathFrom(path, target), depth + 1) : [],
    );
  }
}

const newGraph = (revision: Revision): KustomizationGraph => new KustomizationGraph(revision);

export function graphOf(revision: Revision): KustomizationGraph {
  return revision.once(newGraph);
}

export function isComponent({ declaration }: Kustomization): boolean {
  return textAt(declaration.value, "kind") === "Component";
}

export function isChartPlugin({ value }: TracedValue): boolean {
  return textAt(value, "kind") === "HelmChartInflationGenerator";
}

function helmChartsEntry(
  declaration: TracedValue,
  folder: string,
  revision: Revision,
  chartHome = "charts",
): HelmChartsEntry {
  const [name = "", version = ""] = ["name", "version"].map((key) => textAt(declaration.value, key));
  const chartsFolder = pathFrom(folder, chartHome);
  const pulled = pathFrom(chartsFolder, `${name}-${version}/${name}`);
  const files = [partOf(declaration, "valuesFile"), ...itemsOf(declaration, "additionalValuesFiles")].flatMap(
    ({ value }) => textAt(value) ?? [],
  );
  return {
    declaration,
    folder: hasChart(revision, pulled) ? pulled : pathFrom(chartsFolder, name),
    valuesFiles: files.map((file) => (isRemote(file) ? file : pathFrom(folder, file))),
  };
}
