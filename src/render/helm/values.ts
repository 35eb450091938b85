// Merges a chart's values files, and finds the file that set a value.
import { asValue, type Origin } from "../../manifest/origin.js";
import { type TracedValue, tracedValueIn, tracedValuesIn } from "../../manifest/traced-value.js";
import { isMapping, type Mapping, mappingAt, type Path, type Value, valueAt, withValue } from "../../manifest/value.js";
import type { SourceFile } from "../../source/file.js";
import { requireParsable } from "../files.js";
import { type Chart, withSubcharts } from "./chart.js";

/** One value at its path, as `--set` gives it. */
export interface Setting {
  readonly path: Path;
  readonly value: Value;
}

/** Merges maps key by key, as Helm does. Any other value replaces the earlier one. */
export function mergeValues(base: Value | undefined, override: Value): Value {
  if (!isMapping(base) || !isMapping(override)) return override;
  return {
    ...base,
    ...Object.fromEntries(
      Object.entries(override).map(([key, value]) => [key, mergeValues(valueAt(base, [key]), value)]),
    ),
  };
}

/**
 * The default values of a chart and its subcharts, lowest priority first. A subchart's values are nested under its
 * name.
 */
export function defaultsOf(top: Chart): TracedValue[] {
  return withSubcharts(top)
    .reverse()
    .flatMap(({ chart, prefix }) => {
      if (chart === top && top.defaults) return top.defaults;
      const file = chart.files.get("values.yaml");
      if (!file) return [];
      const { value, trace } = tracedValueIn(file);
      return {
        value: withValue({}, prefix, mappingAt(value)),
        trace: (path: Path) => trace(path.slice(prefix.length)),
      };
    });
}

export function valuesIn(file: SourceFile): TracedValue[] {
  return tracedValuesIn(requireParsable(file));
}

/** Wraps values that are in no file. They are traced to the chart's `name`. */
export function generatedValues(chart: Chart, value: Value): TracedValue {
  return { value, trace: () => chart.metadata.trace(["name"]) };
}

export function effectiveValues(layers: readonly TracedValue[]): Mapping {
  return mappingAt(layers.reduce<Value>((merged, { value }) => mergeValues(merged, mappingAt(value)), {}));
}

/** Where the effective value is written: in the last of the layers that sets it. */
export function traceValue(layers: readonly TracedValue[], path: Path): Origin | undefined {
  const origin = layers.findLast(({ value }) => valueAt(value, path) !== undefined)?.trace(path);
  return origin && asValue(origin);
}
