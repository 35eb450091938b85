// Makes up the values that turn on a part of a chart.
import { listAt, type Path, startsWith, type Value, valueAt } from "../../manifest/value.js";
import { literalOf, pathsOf, type TemplatePosition, valuesReadBy } from "./references.js";
import { actionsIn, isControl, type Term } from "./templates.js";

/** A value that a condition needs. One that is already right is listed too, so that no later setting overrides it. */
export interface ValueSetting {
  readonly path: Path;
  readonly value: Value | undefined;
  readonly isChange: boolean;
}

/** A made-up value of the type that its name suggests. */
function exampleFor(path: Path): Value {
  const name = String(path.at(-1));
  if (/^enabled?$|^create$/i.test(name)) return true;
  return /max/i.test(name) ? 10 : /min|replica|count|port|cpu|percent|utili[sz]ation/i.test(name) ? 2 : "example";
}

export function addToList([item, list]: readonly Term[], place: TemplatePosition): ValueSetting[] {
  const value = literalOf(item);
  if (value === undefined) return [];
  return pathsOf(list, place).map((path) => {
    const items = listAt(place.values, ...path);
    return items.includes(value)
      ? { path, value: items, isChange: false }
      : { path, value: [...items, value], isChange: true };
  });
}

/** Makes an empty map truthy, by giving it the keys that this template prints. */
export function membersOf(map: Path, { template, values }: TemplatePosition): ValueSetting[] {
  return actionsIn(template.file)
    .filter((action) => !isControl(action))
    .flatMap((action) => valuesReadBy(action, { template, offset: action.start, values }))
    .filter((path) => path.length === map.length + 1 && startsWith(path, map) && exampleFor(path) !== "example")
    .map((path) => ({ path, value: exampleFor(path), isChange: true }));
}

/** Made-up values for those that the template marks as `required`, and that were left unset while it was turned off. */
export function requiredValuesOf({ template, values }: TemplatePosition): ValueSetting[] {
  return actionsIn(template.file)
    .filter(({ text }) => /\brequired\b/.test(text))
    .flatMap((action) => valuesReadBy(action, { template, offset: action.start, values }).slice(0, 1))
    .filter((path) => (valueAt(values, path) ?? "") === "")
    .map((path) => ({ path, value: exampleFor(path), isChange: true }));
}
