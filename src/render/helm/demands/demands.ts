// Makes up the values that a chart demands with `required`, `fail` or its schema. Real Helm judges each attempt.
import { LIMITS } from "../../../limits.js";
import { type Mapping, mappingAt, type Value, withValue } from "../../../manifest/value.js";
import type { NotChecked } from "../../../units/not-checked.js";
import { isDeliberate, isRefusedBySchema, lacksValue } from "../failure.js";
import type { ReleaseRenderer, RenderedSet, ValueSet } from "../release-renderer.js";
import { defaultsOf, effectiveValues, mergeValues, type Setting } from "../values.js";
import { demandsOfSchemas } from "./schema.js";
import { demandsOfMissingValue, demandsOfTemplates } from "./templates.js";

export function withMadeUp(set: ValueSet, settings: readonly Setting[]): ValueSet {
  const values = settings.reduce<Value>((made, { path, value }) => withValue(made, path, value), {});
  return { ...set, values: mappingAt(values), madeUp: settings };
}

export function failureOf({ units, notChecked }: RenderedSet): NotChecked | undefined {
  return units.length === 0 ? notChecked.find(({ type }) => type === "failed") : undefined;
}

/** The settings with which the chart renders, given how its defaults failed. Undefined if none were found. */
export async function meetDemands(renderer: ReleaseRenderer, failure: NotChecked): Promise<Setting[] | undefined> {
  const { chart } = renderer;
  const defaults = effectiveValues(defaultsOf(chart));
  const tried = new Set<string>();

  function attemptsFor({ reason, origin }: NotChecked, values: Mapping): Setting[][] {
    if (isRefusedBySchema(reason)) return [0, 1, 2].map((choice) => demandsOfSchemas(chart, values, reason, choice));
    if (isDeliberate(reason)) return demandsOfTemplates(chart, values, reason, origin);
    return lacksValue(reason) ? demandsOfMissingValue(chart, values, reason, origin) : [];
  }

  async function solve(given: readonly Setting[], refusal: NotChecked): Promise<Setting[] | undefined> {
    const values = mappingAt(mergeValues(defaults, withMadeUp(NO_VALUES, given).values ?? {}));
    for (const added of attemptsFor(refusal, values)) {
      const settings = [...given, ...added];
      const set = withMadeUp(NO_VALUES, settings);
      const key = JSON.stringify(set.values);
      if (added.length === 0 || tried.has(key) || tried.size >= LIMITS.demandRenders) continue;
      tried.add(key);
      const next = await renderer.failureWith(set);
      if (!next) return settings;
      // The same refusal again means that these values were not the ones that it asks for.
      const solution = next.reason === refusal.reason ? undefined : await solve(settings, next);
      if (solution) return solution;
    }
    return undefined;
  }
  return solve([], failure);
}

export const NO_VALUES: ValueSet = { name: "", files: [] };
