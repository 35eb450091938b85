// Finds the values that turn a `lookup` on. The search for values cannot follow a chart that passes its values from
// helper to helper as JSON, as a generated one does, and would never reach the `lookup`.
import { groupBy } from "../../../collections.js";
import { type Mapping, valueAt } from "../../../manifest/value.js";
import type { ValueSetting } from "../../trial.js";
import type { Chart } from "../chart.js";
import { templatesOf } from "../templates.js";
import { LOOKUP, nameOf, partsOf } from "./template-calls.js";

/** The switches that are off, in the conditions of each template that calls `lookup` itself or through one helper. */
export function switchesNearLookup(chart: Chart, values: Mapping): ValueSetting[] {
  const parts = templatesOf(chart).flatMap(({ file, prefix }) => partsOf(file).map((text) => ({ text, prefix })));
  const helpers = parts.flatMap(({ text }) => (LOOKUP.test(text) && nameOf(text)) || []);
  const paths = parts
    .filter(({ text }) => LOOKUP.test(text) || helpers.some((name) => text.includes(name)))
    .flatMap(({ text, prefix }) =>
      (text.match(/^(?:else\s+)?if\s.*/gm) ?? [])
        .flatMap((condition) => condition.match(/(?<=\.Values\.)[\w.]+/g) ?? [])
        .map((path) => [...prefix, ...path.split(".")]),
    )
    .filter((path) => valueAt(values, path) === false);
  return [...groupBy(paths, String).values()].map(([path]) => ({
    path,
    value: true,
    source: "switch",
    isDeclared: true,
  }));
}
