// Many charts have features such as autoscaling or cert-manager off by default. This finds the values that turn them
// on.
import { groupBy } from "../../collections.js";
import {
  isSamePath,
  type Mapping,
  mappingAt,
  startsWith,
  textAt,
  type Value,
  valueAt,
  withValue,
} from "../../manifest/value.js";
import type { TemplatePatterns } from "../../rules/template-patterns.js";
import { type Chart, withSubcharts } from "./chart.js";
import { Solver } from "./conditions.js";
import { isEnabled } from "./package.js";
import type { TemplatePosition } from "./references.js";
import { requiredValuesOf, type ValueSetting } from "./settings.js";
import { guardsAt, templatesOf } from "./templates.js";
import { LIMITS } from "../../limits.js";
import { notCheckedFrom } from "../../units/not-checked.js";
import { code, listOf } from "../../words.js";
import { combine, type RenderResult } from "../job.js";
import type { ReleaseRenderer, ValueSet } from "./release-renderer.js";
import { defaultsOf, effectiveValues, generatedValues } from "./values.js";

export interface ValuesOverride {
  /** The values in the syntax of `--set`. */
  readonly label: string;
  readonly values: Mapping;
  /** It also turns on a second object, which may be unrelated to the feature. */
  readonly isSpeculative?: boolean;
}

const MAX_SPECULATIVE = 2;

/** The overrides to try, with the speculative ones last. */
export function overridesOf(chart: Chart, values: Mapping, patterns: readonly TemplatePatterns[]): ValuesOverride[] {
  const templates = templatesOf(chart);
  const solver = new Solver(templates);
  const placesOf = (pattern: RegExp): TemplatePosition[] =>
    templates.flatMap((template) =>
      Array.from(template.file.text.matchAll(pattern), ({ index }) => ({ template, offset: index, values })),
    );

  function overridesFor(trigger: TemplatePosition, fields: readonly TemplatePosition[]): ValuesOverride[] {
    // The object that has the field may be turned off too. Solve the conditions around that object, but never one
    // around the field alone, which may be how the chart avoids the conflict.
    const objects = fields.some((field) => isSameDocument(field, trigger)) ? [] : fields;
    const companions = objects
      .filter(({ template }) => isSamePath(template.prefix, trigger.template.prefix))
      .toSorted((a, b) => likeness(b, trigger) - likeness(a, trigger))
      .map((place) => solver.satisfy(guardsAt(place.template.file, objectStart(place)), place));
    return solver.settingsToRender(trigger).flatMap((way) => {
      const own = [...subchartSettings(chart, trigger, values), ...way];
      const isRelated = ({ path }: ValueSetting): boolean =>
        path.length > 1 && own.some((other) => other.path.length > 2 && startsWith(other.path, path.slice(0, -1)));
      const related = companions.find((settings) => settings.some(isRelated));
      const wanted = [...own, ...(related ?? [])];
      const settings = [...wanted, ...(wanted.some(({ isChange }) => isChange) ? requiredValuesOf(trigger) : [])];
      const speculative = (related ? [] : companions)
        .filter((companion) => companion.some(({ isChange }) => isChange))
        .slice(0, MAX_SPECULATIVE)
        .flatMap((companion) => overrideOf([...settings, ...companion], values) ?? []);
      return [
        overrideOf(settings, values) ?? [],
        speculative.map((override) => ({ ...override, isSpeculative: true })),
      ].flat();
    });
  }

  const overrides = patterns
    .flatMap(({ evidence, field }) => {
      const triggers = placesOf(evidence);
      const fields = triggers.length > 0 ? placesOf(field) : [];
      // If no template sets the field, turning the feature on cannot reveal a conflict.
      return fields.length > 0 ? triggers.flatMap((trigger) => overridesFor(trigger, fields)) : [];
    })
    .toSorted((a, b) => Number(a.isSpeculative ?? false) - Number(b.isSpeculative ?? false));
  return [...groupBy(overrides, ({ label }) => label).values()].map(([first]) => first);
}

function isSameDocument(a: TemplatePosition, b: TemplatePosition): boolean {
  const startOf = ({ template, offset }: TemplatePosition): number => template.file.text.lastIndexOf("\n---", offset);
  return a.template === b.template && startOf(a) === startOf(b);
}

/** Counts the words that two templates' paths share, so that `worker-hpa.yaml` goes with `worker-deployment.yaml`. */
function likeness(a: TemplatePosition, b: TemplatePosition): number {
  const words = new Set(a.template.file.path.split(/\W/));
  return b.template.file.path.split(/\W/).filter((word) => words.has(word)).length;
}

/** The offset of the `apiVersion` or `kind` line that starts the object around a position. */
function objectStart({ template: { file }, offset }: TemplatePosition): number {
  const start = file.text.lastIndexOf("\nkind:", offset);
  // Prefer `apiVersion`: `kind` may be inside an `if` that only chooses between kinds, such as Deployment and
  // DaemonSet.
  const header = file.text.lastIndexOf("apiVersion:", start);
  return Math.max(0, header > file.text.lastIndexOf("\n---", start) ? header : start);
}

function subchartSettings(top: Chart, { template }: TemplatePosition, values: Mapping): ValueSetting[] {
  return withSubcharts(top).flatMap(({ chart, prefix }) =>
    chart.dependencies.flatMap((dependency) => {
      const condition = textAt(dependency.declaration.value, "condition")?.split(",", 1).join("").trim();
      const isDisabled =
        startsWith(template.prefix, [...prefix, dependency.alias]) && !isEnabled(dependency, values, prefix);
      const tag = textAt(dependency.declaration.value, "tags", 0);
      const path = condition ? [...prefix, ...condition.split(".")] : ["tags", tag ?? ""];
      return isDisabled ? { path, value: true, isChange: true } : [];
    }),
  );
}

function overrideOf(settings: readonly ValueSetting[], current: Mapping): ValuesOverride | undefined {
  const firstByPath = [...groupBy(settings, ({ path }) => path.join(".")).values()].map(([first]) => first);
  // Drop a setting for a map if another sets a key inside it, which makes the map truthy anyway.
  const changes = firstByPath.filter(
    (setting) =>
      setting.isChange &&
      setting.path.length > 0 &&
      !firstByPath.some((other) => other !== setting && startsWith(other.path, setting.path)),
  );
  if (changes.length === 0) return undefined;
  const values = changes.reduce<Value>((overrides, { path, value = null }) => {
    // Helm replaces a list whole, so its other items have to be repeated.
    const list = path.findIndex((step) => typeof step === "number");
    const listPath = path.slice(0, Math.max(list, 0));
    const start =
      list < 0
        ? overrides
        : withValue(overrides, listPath, valueAt(overrides, listPath) ?? valueAt(current, listPath) ?? []);
    return withValue(start, path, value);
  }, {});
  return { label: changes.map(asFlag).sort().join(","), values: mappingAt(values) };
}

function asFlag({ path, value }: ValueSetting): string {
  const word = (item: Value | undefined): string => textAt(item) ?? JSON.stringify(item);
  const name = path.join(".").replace(/\.(\d+)(?=\.|$)/g, "[$1]");
  return `${name}=${Array.isArray(value) ? `{${value.map(word).join(",")}}` : word(value)}`;
}

export async function tryOverrides(renderer: ReleaseRenderer, working: ValueSet): Promise<RenderResult> {
  const { chart, tree } = renderer;
  const release = renderer.releaseWith(working);
  const overrides = overridesOf(
    chart,
    effectiveValues([...defaultsOf(chart), ...release.values]),
    tree.templatePatterns,
  );
  const results = await Promise.all(
    overrides.slice(0, LIMITS.trials).map(async ({ label, values, isSpeculative }): Promise<RenderResult> => {
      try {
        const output = await renderer.run({ ...release, values: [...release.values, generatedValues(chart, values)] });
        return { units: [renderer.unitOf(output, working, { valuesOverride: label, isSpeculative })], notChecked: [] };
      } catch (error) {
        return { units: [], notChecked: [notCheckedFrom(error, chart.metadata.trace(["name"]), undefined)] };
      }
    }),
  );
  const unrendered = overrides.filter(({ isSpeculative }, index) => !isSpeculative && !results[index]?.units.length);
  const labels = listOf(
    unrendered.map(({ label }) => code(label)),
    3,
    "or",
  );
  const cause = unrendered.flatMap((override) => results[overrides.indexOf(override)]?.notChecked ?? [])[0]?.reason;
  const reason = cause
    ? `${code(chart.folder)} does not render with ${labels}: ${code(cause)}`
    : `${labels} would take ${code(chart.folder)} past the limit of ${LIMITS.trials} renders with optional features turned on`;
  const origin = chart.metadata.trace(["version"]);
  return {
    units: combine(results).units,
    notChecked: unrendered.length > 0 ? [{ type: "unresolved", origin, reason }] : [],
  };
}
