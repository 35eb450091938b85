// Which kustomization uses which file, read without running anything.
import { posix } from "node:path";
import { lazy, memoize, memoizeWeakly } from "../../collections.js";
import {
  type Declaration,
  declarationIn,
  declarationsIn,
  embeddedIn,
  itemsOf,
  partOf,
} from "../../manifest/traced-value.js";
import { textAt } from "../../manifest/value.js";
import type { SourceFile } from "../../source/file.js";
import type { Interest } from "../../source/path-set.js";
import type { Revision } from "../../source/revision.js";
import { chartDependsOn, chartsOf, hasChart } from "../helm/chart.js";
import { isInline, isRemote, type Reference, referencesIn, referencesInPlugin } from "./references.js";

export const KUSTOMIZATION_NAMES = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/** One kustomization. A deployer's own settings make a layer too, which is in no file of that name. */
export interface Layer {
  readonly folder: string;
  readonly declaration: Declaration;
}

/** An entry of `helmCharts`, or a HelmChartInflationGenerator. */
export interface ChartUse {
  readonly declaration: Declaration;
  /** Where Kustomize looks for the chart before it pulls it. */
  readonly folder: string;
  readonly valuesFiles: readonly string[];
}

interface Links {
  readonly layers: readonly Layer[];
  /** Named files, whether or not they exist. */
  readonly files: readonly string[];
  readonly plugins: readonly Declaration[];
  readonly charts: readonly ChartUse[];
}

export function pathFrom(folder: string, target: string): string {
  return posix.isAbsolute(target) ? target : posix.join(folder, target, ".").replace(/\/$/, "");
}

/** Revisions share the layer when they share the file, and with it all that is worked out from the layer alone. */
const layersOf = memoizeWeakly((file: SourceFile) =>
  memoize((folder: string): Layer => ({ folder, declaration: declarationIn(file) })),
);

const localPathsOf = memoizeWeakly(({ folder, declaration }: Layer) =>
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

export class Graph {
  constructor(readonly revision: Revision) {}

  readonly layerAt = memoize((folder: string): Layer | undefined => {
    const file = this.revision.files.has(folder) ? undefined : this.fileOf(folder);
    return file && layersOf(file)(folder);
  });

  readonly layers = lazy(() =>
    [...new Set(this.revision.pathsNamed(KUSTOMIZATION_NAMES).map((path) => posix.dirname(path)))]
      .map(this.layerAt)
      .filter((layer) => layer !== undefined)
      // Flux has a Kustomization too, and its file often has this name.
      .filter(({ declaration }) => !textAt(declaration.value, "apiVersion")?.includes("fluxcd.io")),
  );

  fileOf(folder: string): SourceFile | undefined {
    return kustomizationPathsIn(folder)
      .map((path) => this.revision.files.get(path))
      .find(Boolean);
  }

  readonly linksOf = memoize((layer: Layer): Links => {
    const { folder, declaration } = layer;
    const references = referencesIn(declaration.value).filter(({ role }) => role === "plugin");
    const plugins = references.flatMap(({ at, target }) => {
      if (isRemote(target)) return [];
      return isInline(target) ? embeddedIn(partOf(declaration, ...at)) : this.pluginsAt(pathFrom(folder, target), 0);
    });
    const home = textAt(declaration.value, "helmGlobals", "chartHome");
    const charts = [
      ...itemsOf(declaration, "helmCharts").map((entry) => chartUse(entry, folder, this.revision, home)),
      ...plugins
        .filter(isChartPlugin)
        .map((plugin) => chartUse(plugin, folder, this.revision, textAt(plugin.value, "chartHome"))),
    ];
    const paths = [
      ...localPathsOf(layer),
      ...plugins.flatMap(({ value }) => localPaths(folder, referencesInPlugin(value))),
      ...charts.flatMap(({ valuesFiles }) => valuesFiles),
    ];
    return {
      layers: paths.map(this.layerAt).filter((child) => child !== undefined),
      files: paths.filter((path) => !this.layerAt(path)),
      plugins,
      charts,
    };
  });

  /** The layer and all that it builds on. */
  readonly closureOf = memoize((root: Layer): Layer[] => {
    const found = new Set([root]);
    for (const layer of found) for (const child of this.linksOf(layer).layers) found.add(child);
    return [...found];
  });

  dependsOn(root: Layer, interest: Interest): boolean {
    return this.closureOf(root).some(this.touchedBy(interest));
  }

  pathsOf(layer: Layer): string[] {
    // A missing base is named by its folder, and comes into being with its kustomization.
    return [...kustomizationPathsIn(layer.folder), ...this.linksOf(layer).files];
  }

  private readonly touchedBy = memoize((interest: Interest) =>
    memoize((layer: Layer) => {
      const usesTouchedChart = ({ folder }: ChartUse): boolean => {
        const chart = chartsOf(this.revision)(folder);
        return chart !== undefined && chartDependsOn(chart, interest);
      };
      return (
        this.pathsOf(layer).some((path) => interest.hasFile(path) || interest.hasFileIn(path)) ||
        this.linksOf(layer).charts.some(usesTouchedChart)
      );
    }),
  );

  /** A folder of plugins counts for its resources alone: anything more could build an address that was never checked. */
  private pluginsAt(path: string, depth: number): Declaration[] {
    const file = this.revision.files.get(path);
    if (file) return declarationsIn(file);
    const layer = depth < 5 ? this.layerAt(path) : undefined;
    return (layer ? referencesIn(layer.declaration.value) : []).flatMap(({ role, target }) =>
      role === "resource" ? this.pluginsAt(pathFrom(path, target), depth + 1) : [],
    );
  }
}

export const graphOf = memoize((revision: Revision) => new Graph(revision));

export function isChartPlugin({ value }: Declaration): boolean {
  return textAt(value, "kind") === "HelmChartInflationGenerator";
}

function chartUse(declaration: Declaration, folder: string, revision: Revision, chartHome = "charts"): ChartUse {
  const [name = "", version = ""] = ["name", "version"].map((key) => textAt(declaration.value, key));
  const home = pathFrom(folder, chartHome);
  const pulled = pathFrom(home, `${name}-${version}/${name}`);
  const files = [partOf(declaration, "valuesFile"), ...itemsOf(declaration, "additionalValuesFiles")].flatMap(
    ({ value }) => textAt(value) ?? [],
  );
  return {
    declaration,
    folder: hasChart(revision, pulled) ? pulled : pathFrom(home, name),
    valuesFiles: files.map((file) => (isRemote(file) ? file : pathFrom(folder, file))),
  };
}
