// Renders a chart that no deployer configures with one set of values, and makes a unit of the output.
import { APPLIERS } from "../../appliers/appliers.js";
import type { Config } from "../../config/schema.js";
import type { UnitRef } from "../../manifest/origin.js";
import type { TracedValue } from "../../manifest/traced-value.js";
import { type Mapping, type Path, textAt, valueAt } from "../../manifest/value.js";
import type { Tree } from "../../run/context.js";
import type { SourceFile } from "../../source/file.js";
import { matcherOf } from "../../source/globs.js";
import { CHART } from "../../units/apply-settings.js";
import { type NotChecked, notCheckedFrom } from "../../units/not-checked.js";
import type { Manifest, Unit, UnitInfo } from "../../units/unit.js";
import { code, listOf } from "../../words.js";
import type { RenderResult } from "../job.js";
import { type RenderedDocument, unitOf } from "../rendered-document.js";
import type { Branch } from "./branches.js";
import type { Chart } from "./chart.js";
import { type ChartOutput, type Release, renderChart } from "./render-chart.js";
import { generatedValues, type Setting, valuesIn } from "./values.js";

/** Values to render a chart with, on top of its defaults. */
export interface ValueSet {
  /** Empty for the defaults. */
  readonly name: string;
  readonly files: readonly SourceFile[];
  /** They override the files. */
  readonly values?: Mapping;
  readonly isFromCi?: boolean;
  /** Its file was only found beside the chart, and may be a layer on another. */
  readonly isBeside?: boolean;
  /** What `values` holds, if ssa-lint made it up because the chart demands it. */
  readonly madeUp?: readonly Setting[];
  /** The values in its files that are meant to be replaced before use. */
  readonly placeholders?: readonly Setting[];
}

/** What one set of values gave. It has no unit if the chart did not render. */
export interface RenderedSet extends RenderResult {
  readonly set: ValueSet;
}

/** The `variant` of a chart that is rendered with no other values. */
export const DEFAULT_VALUES = "its default values";

const RELEASE_NAME = /^[a-z\d](?:[a-z\d-]{0,51}[a-z\d])?$/;

/** The chart's entry under `charts` in the configuration. */
export function configurationOf(folder: string, config: Config): Config["charts"][number] | undefined {
  return config.charts.findLast(({ path }) => matcherOf([path])(folder));
}

export class ReleaseRenderer {
  /** The branches that any of the renders ran. */
  readonly reached = new Set<Branch>();
  private readonly units: Unit[] = [];

  constructor(
    readonly chart: Chart,
    readonly tree: Tree,
  ) {}

  async render(set: ValueSet): Promise<RenderedSet> {
    try {
      const output = await this.run(this.releaseWith(set));
      return { set, units: [this.unitOf(output, set)], notChecked: output.notChecked };
    } catch (error) {
      const { id, label, variant } = this.namesOf(set);
      const unit = { id, label: `${label} with ${variant}` };
      return { set, units: [], notChecked: [notCheckedFrom(error, this.chart.metadata.trace(["name"]), unit)] };
    }
  }

  /** Why the chart does not render with these values, if it does not. It makes no unit, and counts no line as reached. */
  async failureWith(set: ValueSet): Promise<NotChecked | undefined> {
    try {
      await renderChart(this.chart, { ...this.releaseWith(set), tracksBranches: false }, this.tree.sandbox);
      return undefined;
    } catch (error) {
      return notCheckedFrom(error, this.chart.metadata.trace(["name"]), undefined);
    }
  }

  /** Throws a `RenderError` if a values file does not parse. */
  releaseWith({ files, values }: ValueSet): Release {
    const { chart, tree } = this;
    const settings = configurationOf(chart.folder, tree.config);
    const layers: TracedValue[] = [...files.flatMap(valuesIn), ...(values ? [generatedValues(chart, values)] : [])];
    return {
      name: settings?.releaseName ?? (RELEASE_NAME.test(chart.name) ? chart.name : "release"),
      namespace: settings?.namespace ?? "default",
      isUpgrade: true,
      upgrades: APPLIERS[tree.applySettingsAt(chart.folder, CHART).applier].rendersOffline ? "offline" : "in-cluster",
      // Only the head's lines are reported on.
      tracksBranches: tree.isHead,
      values: layers,
      sources: files,
    };
  }

  /** Throws a `RenderError` if the chart does not render. */
  async run(release: Release): Promise<ChartOutput> {
    const output = await renderChart(this.chart, release, this.tree.sandbox);
    for (const branch of output.reached) this.reached.add(branch);
    return output;
  }

  unitOf({ outputs }: ChartOutput, set: ValueSet, info: Partial<UnitInfo> = {}): Unit {
    const { chart, tree } = this;
    const othersOf = (path: string): UnitRef[] => tree.usersOf(path).filter(({ id }) => id !== `${chart.folder}:`);
    const madeUpValues = [...(set.madeUp ?? []), ...(set.placeholders ?? [])].map(({ value }) => value);
    const unit = unitOf(
      {
        ...this.namesOf(set, info.valuesOverride),
        chartName: chart.name,
        valuesFiles: set.files.map(({ path }) => path),
        type: "helm",
        namespace: this.releaseWith(set).namespace,
        ...(madeUpValues.length > 0 && { madeUpValues }),
        ...info,
      },
      chart.folder,
      outputs.map((output) => withChartUsedBy(output, this.units, othersOf)),
      tree.applySettingsAt(chart.folder, CHART),
    );
    if (!info.valuesOverride) this.units.push(unit);
    return unit;
  }

  private namesOf({ name, madeUp }: ValueSet, override = ""): Record<"id" | "label" | "variant", string> {
    const { folder } = this.chart;
    const parts = [name, override].filter(Boolean);
    const demanded = madeUp ? [`made-up values for ${listOf(madeUp.map(({ path }) => code(path.join("."))))}`] : [];
    const variant = [...parts.map(code), ...demanded].join(" and ") || DEFAULT_VALUES;
    return { id: `${folder}:${parts.join(" ")}`, label: code(folder), variant };
  }
}

/**
 * Adds `usedBy` to each traced field: the chart's renders that have the field, and other units that use the template.
 */
function withChartUsedBy(
  output: RenderedDocument,
  siblings: readonly Unit[],
  othersOf: Tree["usersOf"],
): RenderedDocument {
  return {
    document: output.document,
    sourceOf(written, index) {
      const source = output.sourceOf(written, index);
      const hasSameField = (other: Manifest, path: Path): boolean =>
        other.file === source.file && valueAt(other.body, path) !== undefined;
      const usersOf = (file: SourceFile, path: Path): UnitRef[] => [
        ...siblings.filter((unit) =>
          unit.ofKind(textAt(written, "kind") ?? "").some((other) => hasSameField(other, path)),
        ),
        ...othersOf(file.path),
      ];
      return {
        ...source,
        trace(path) {
          const origin = source.trace(path);
          return { ...origin, usedBy: () => usersOf(origin.file, path) };
        },
      };
    },
  };
}
