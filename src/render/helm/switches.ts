// Charts ship with autoscaling or cert-manager off. This finds the values that turn such things on.
import { groupBy } from "../../collections.js";
import { LIMITS } from "../../limits.js";
import { type Mapping, mappingAt, startsWith, textAt, type Value, valueAt, withValue } from "../../manifest/value.js";
import type { Clues } from "../../rules/clues.js";
import { type Chart, familyOf } from "./chart.js";
import { type Setting, Solver } from "./conditions.js";
import { isEnabled } from "./package.js";
import type { Place } from "./references.js";
import { guardsAt, templatesOf } from "./templates.js";

export interface Switch {
  /** As `--set` takes it. */
  readonly label: string;
  readonly values: Mapping;
}

export function switchesOf(chart: Chart, values: Mapping, allClues: readonly Clues[]): Switch[] {
  const templates = templatesOf(chart);
  const solver = new Solver(templates);
  const placesOf = (pattern: RegExp): Place[] =>
    templates.flatMap((template) =>
      Array.from(template.file.text.matchAll(pattern), ({ index }) => ({ template, offset: index, values })),
    );

  const wishes = allClues.flatMap(({ evidence, field }) => {
    const triggers = placesOf(evidence);
    const fields = triggers.length > 0 ? placesOf(field) : [];
    // With nothing in the chart to set the field, there is nothing to find.
    return (fields.length > 0 ? triggers : []).flatMap((trigger) =>
      solver.waysTo(trigger).map((way) => {
        const settings = [...subchartSettings(chart, trigger, values), ...way];
        // The object that has the field may be off too. Only its own switch is tried, never a guard around the field.
        const companions = fields.map((place) =>
          solver.satisfy(guardsAt(place.template.file, objectStart(place)), place),
        );
        const related = companions.filter((other) =>
          other.some(({ path }) =>
            settings.some((own) => own.path.length > 2 && startsWith(own.path, path.slice(0, -1)) && path.length > 1),
          ),
        );
        return [...settings, ...(related[0] ?? [])];
      }),
    );
  });
  const switches = wishes.flatMap((settings) => switchOf(settings, values) ?? []);
  return [...groupBy(switches, ({ label }) => label).values()].map(([first]) => first).slice(0, LIMITS.trials);
}

function objectStart({ template, offset }: Place): number {
  return Math.max(0, template.file.text.lastIndexOf("\nkind:", offset));
}

function subchartSettings(top: Chart, { template }: Place, values: Mapping): Setting[] {
  return familyOf(top).flatMap(({ chart, prefix }) =>
    chart.dependencies.flatMap((dependency) => {
      const condition = textAt(dependency.declaration.value, "condition")?.split(",", 1).join("").trim();
      const isInTheWay =
        startsWith(template.prefix, [...prefix, dependency.alias]) && !isEnabled(dependency, values, prefix);
      return condition && isInTheWay ? { path: [...prefix, ...condition.split(".")], value: true, isChange: true } : [];
    }),
  );
}

function switchOf(settings: readonly Setting[], current: Mapping): Switch | undefined {
  const firstWishes = [...groupBy(settings, ({ path }) => path.join(".")).values()].map(([first]) => first);
  // Setting a key inside a map makes the map true as well.
  const changes = firstWishes.filter(
    (setting) =>
      setting.isChange &&
      setting.path.length > 0 &&
      !firstWishes.some((other) => other !== setting && startsWith(other.path, setting.path)),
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
  const label = changes.map(
    ({ path, value }) =>
      `${path.join(".").replace(/\.(\d+)(?=\.|$)/g, "[$1]")}=${JSON.stringify(value).replace(/^"(.*)"$/, "$1")}`,
  );
  return { label: label.sort().join(","), values: mappingAt(values) };
}
