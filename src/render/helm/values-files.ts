// Finds the values files that lie beside a chart, such as `values-prod.yaml` or `examples/small.yaml`.
import { memoizeWeakly } from "../../collections.js";
import { tracedValuesIn } from "../../manifest/traced-value.js";
import { childrenOf, mappingAt, type Path, type Value } from "../../manifest/value.js";
import type { SourceFile } from "../../source/file.js";
import type { Chart } from "./chart.js";
import { actionsReading } from "./chart-inputs.js";
import { templatesOf } from "./templates.js";
import { defaultsOf, effectiveValues, type Setting } from "./values.js";

const NOT_VALUES =
  /^(?:templates|crds|charts|tests?|unittests)\/|^(?:Chart|requirements)\.|^values\.yaml$|schema[^/]*$/;
/** A name such as `tempo-values.yaml` is not enough, since it may hold the values of another chart. */
const NAMED_AS_VALUES = /(?:^|\/)values[^/]*$|^(?:values|ci)\//;

/** The top-level keys that the chart has a default for, or that its templates read. */
const knownKeysOf = memoizeWeakly((chart: Chart): Set<string> => {
  const read = templatesOf(chart).flatMap(({ file, prefix }) =>
    prefix.length > 0 ? [] : Array.from(file.text.matchAll(/\.Values\.(\w+)/g), ([, key = ""]) => key),
  );
  const aliases = chart.dependencies.map(({ alias }) => alias);
  return new Set([...Object.keys(effectiveValues(defaultsOf(chart))), ...read, ...aliases, "global", "tags"]);
});

/** `name` is the file's path inside the chart. A file that is named like values and is empty or broken counts too. */
export function holdsValuesFor(chart: Chart, name: string, file: SourceFile): boolean {
  if (!/\.ya?ml$/.test(name) || NOT_VALUES.test(name)) return false;
  const keys = tracedValuesIn(file).flatMap(({ value }) => Object.keys(mappingAt(value)));
  if (keys.includes("apiVersion") && keys.includes("kind")) return false;
  const known = keys.filter((key) => knownKeysOf(chart).has(key));
  if (NAMED_AS_VALUES.test(name)) return known.length > 0 || keys.length === 0;
  return known.length * 2 > keys.length && actionsReading(chart, name).length === 0;
}

/** As in `${REPLICAS}`, `web.<your domain>`, `__PORT__` or `CHANGE_ME`. A text of several lines is a script or a file. */
const PLACEHOLDER =
  /^(?:\$\w+|\$\(\w+\)|#\{.+\}#?|__\w+__|\{\{.+\}\}|\S*(?:\$\{\w[^{}\n]*\}|<[\w ./-]+>|(?:CHANGE|REPLACE)[_-]?(?:ME|WITH)|YOUR[_-])\S*)$/;
const LONGEST_PLACEHOLDER = 200;

/** The values that a pipeline or a reader is meant to replace before the file is used. */
export function placeholdersIn(file: SourceFile): Setting[] {
  const search = (value: Value, path: Path): Setting[] =>
    typeof value === "string" && value.length <= LONGEST_PLACEHOLDER && PLACEHOLDER.test(value)
      ? [{ path, value }]
      : childrenOf(value).flatMap(([key, child]) => search(child, [...path, key]));
  return tracedValuesIn(file).flatMap(({ value }) => search(value, []));
}
