// The render job for a chart without a deployer's values. It renders the chart as its users might install it: with its
// defaults, with each set of values, and with optional features such as autoscaling turned on.
import { posix } from "node:path";
import { lazy } from "../../collections.js";
import type { Config } from "../../config/schema.js";
import { SetupError } from "../../errors.js";
import { LIMITS } from "../../limits.js";
import type { UnitRef } from "../../manifest/origin.js";
import type { TracedValue } from "../../manifest/traced-value.js";
import { type Mapping, type Path, textAt, valueAt } from "../../manifest/value.js";
import type { Tree } from "../../run/context.js";
import type { SourceFile } from "../../source/file.js";
import { matcherOf } from "../../source/globs.js";
import { CHART } from "../../units/apply-settings.js";
import { type NotChecked, notCheckedFrom } from "../../units/not-checked.js";
import type { Manifest, Unit } from "../../units/unit.js";
import { code, listOf } from "../../words.js";
import { combine, type RenderJob, type RenderResult } from "../job.js";
import { type RenderedDocument, unitOf } from "../rendered-document.js";
import { type Chart, chartDependsOn } from "./chart.js";
import { chartCoverageOf, type CompletedRender, reachedIn } from "./coverage.js";
import { isDeliberate } from "./failure.js";
import { renderChart } from "./render-chart.js";
import { defaultsOf, effectiveValues, generatedValues, valuesIn } from "./values.js";
import { overridesOf, type ValuesOverride } from "./values-overrides.js";

interface ValueSet {
  /** Empty for the defaults. */
  readonly name: string;
  readonly files: readonly SourceFile[];
  readonly values?: Mapping;
  readonly isFromCi?: boolean;
}

/** The `variant` of a chart that is rendered with no other values. */
export const DEFAULT_VALUES = "its default values";

const RELEASE_NAME = /^[a-z\d](?:[a-z\d-]{0,51}[a-z\d])?$/;

/** The chart's entry under `charts` in the configuration. */
export function configurationOf(folder: string, config: Config): Config["charts"][number] | undefined {
  return config.charts.findLast(({ path }) => matcherOf([path])(folder));
}

export function chartJob(chart: Chart, tree: Tree): RenderJob {
  const { folder } = chart;
  const settings = configurationOf(folder, tree.config);
  const configured = settings?.valueSets ?? [];
  const release = {
    name: settings?.releaseName ?? (RELEASE_NAME.test(chart.name) ? chart.name : "release"),
    namespace: settings?.namespace ?? "default",
    isUpgrade: true,
    tracksBranches: true,
  };
  const siblings: Unit[] = [];
  const renders: CompletedRender[] = [];
  const othersOf = (path: string): UnitRef[] => tree.usersOf(path).filter(({ id }) => id !== `${folder}:`);

  function valueSets(): ValueSet[] {
    const find = (path: string): SourceFile | [] => {
      const file = tree.revision.files.get(posix.normalize(path));
      if (!file && tree.isHead)
        throw new SetupError(`the values file "${path}", which the configuration names, does not exist.`);
      return file ?? [];
    };
    return [
      { name: "", files: [] },
      ...configured.map(({ name, files, values }, index) => ({
        name: name ?? (files.join(", ") || `value set ${index + 1}`),
        files: files.flatMap(find),
        values,
      })),
      ...[...chart.files].flatMap(([name, file]) =>
        /^ci\/[^/]*-values\.ya?ml$/.test(name) ? { name, files: [file], isFromCi: true } : [],
      ),
    ];
  }

  function layersOf({ files, values }: ValueSet, override?: ValuesOverride): TracedValue[] {
    const extras = [values, override?.values].flatMap((extra) => (extra ? generatedValues(chart, extra) : []));
    return [...files.flatMap(valuesIn), ...extras];
  }

  async function renderSet(set: ValueSet, override?: ValuesOverride): Promise<RenderResult> {
    const parts = [set.name, override?.label ?? ""].filter(Boolean);
    const variant = parts.map(code).join(" and ") || DEFAULT_VALUES;
    const [id, label] = [`${folder}:${parts.join(" ")}`, code(folder)];
    try {
      const { outputs, notChecked, ...render } = await renderChart(
        chart,
        { ...release, values: layersOf(set, override) },
        tree.sandbox,
      );
      const unit = unitOf(
        {
          id,
          label,
          variant,
          chartName: chart.name,
          type: "helm",
          namespace: release.namespace,
          valuesOverride: override?.label,
          isSpeculative: override?.isSpeculative,
        },
        folder,
        outputs.map((output) => withChartUsedBy(output, siblings, othersOf)),
        tree.applySettingsAt(folder, CHART),
      );
      siblings.push(unit);
      renders.push({ ...render, files: set.files });
      for (const branch of render.reached) tree.once(reachedIn).add(branch);
      return { units: [unit], notChecked };
    } catch (error) {
      const unit = { id, label: `${label} with ${variant}` };
      return { units: [], notChecked: [notCheckedFrom(error, chart.metadata.trace(["name"]), unit)] };
    }
  }

  async function tryOverrides(working: ValueSet): Promise<RenderResult> {
    const overrides = overridesOf(
      chart,
      effectiveValues([...defaultsOf(chart), ...layersOf(working)]),
      tree.templatePatterns,
    );
    const results = await Promise.all(
      overrides.slice(0, LIMITS.trials).map((override) => renderSet(working, override)),
    );
    const unrendered = overrides.filter(({ isSpeculative }, index) => !isSpeculative && !results[index]?.units.length);
    const labels = listOf(
      unrendered.map(({ label }) => code(label)),
      3,
      "or",
    );
    const cause = unrendered.flatMap((override) => results[overrides.indexOf(override)]?.notChecked ?? [])[0]?.reason;
    const reason = cause
      ? `${code(folder)} does not render with ${labels}: ${code(cause)}`
      : `${labels} would take ${code(folder)} past the limit of ${LIMITS.trials} renders with optional features turned on`;
    const origin = chart.metadata.trace(["version"]);
    return {
      units: combine(results).units,
      notChecked: unrendered.length > 0 ? [{ type: "unresolved", origin, reason }] : [],
    };
  }

  /** Decides how to report what one set of values left unchecked, given that the set `working` renders. */
  function entriesToReport(entry: NotChecked, set: ValueSet, working: ValueSet): NotChecked[] {
    if (entry.type === "failed")
      return [set.name === "" && isDeliberate(entry.reason) ? { ...entry, type: "defaults" } : entry];
    // Report a missing dependency that only a `ci/` values file enables only when that file changes.
    const isChanged = tree.hasBase && set.files.some(({ path }) => tree.isInScope(path));
    return set.isFromCi && set !== working && !isChanged ? [] : [entry];
  }

  return {
    id: `${folder}:`,
    dependsOn: (pathSet) =>
      chartDependsOn(chart, pathSet) ||
      configured.some(({ files }) => files.some((path) => pathSet.hasFile(posix.normalize(path)))),
    render: lazy(async () => {
      const rendered = await Promise.all(valueSets().map(async (set) => ({ set, ...(await renderSet(set)) })));
      const working = rendered.find(({ units }) => units.length > 0)?.set;
      if (!working) return combine(rendered);
      const sets = rendered.map(({ set, units, notChecked }) => ({
        units,
        notChecked: notChecked.flatMap((entry) => entriesToReport(entry, set, working)),
      }));
      return combine([...sets, await tryOverrides(working)]);
    }),
    coverageOf: (paths) => Promise.resolve(chartCoverageOf(chart, tree, renders, paths)),
  };
}

/**
 * Adds `usedBy` to each traced field: the chart's renders that have the field, and other units that use the template.
 */
export function withChartUsedBy(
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
