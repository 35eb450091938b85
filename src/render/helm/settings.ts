// Values that are made up to turn something on.
import { listAt, type Path, startsWith, type Value, valueAt } from "../../manifest/value.js";
import { literalOf, pathsOf, type TemplatePosition, valuesReadBy } from "./references.js";
import { actionsIn, isControl, type Term } from "./templates.js";

/** A value that must be so. One that is so already is listed too, so that no later wish undoes it. */
export interface Setting {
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

export function addToList([item, list]: readonly Term[], place: TemplatePosition): Setting[] {
  const value = literalOf(item);
  if (value === undefined) return [];
  return pathsOf(list, place).map((path) => {
    const items = listAt(place.values, ...path);
    return items.includes(value)
      ? { path, value: items, isChange: false }
      : { path, value: [...items, value], isChange: true };
  });
}

/** An empty map is made true by giving it the keys that this template prints. */
export function membersOf(map: Path, { template, values }: TemplatePosition): Setting[] {
  return actionsIn(template.file)
    .filter((action) => !isControl(action))
    .flatMap((action) => valuesReadBy(action, { template, offset: action.start, values }))
    .filter((path) => path.length === map.length + 1 && startsWith(path, map) && exampleFor(path) !== "example")
    .map((path) => ({ path, value: exampleFor(path), isChange: true }));
}

/** Values that the switched template insists on, and that nobody has set while it was off. */
export function requiredValuesOf({ template, values }: TemplatePosition): Setting[] {
  return actionsIn(template.file)
    .filter(({ text }) => /\brequired\b/.test(text))
    .flatMap((action) => valuesReadBy(action, { template, offset: action.start, values }).slice(0, 1))
    .filter((path) => (valueAt(values, path) ?? "") === "")
    .map((path) => ({ path, value: exampleFor(path), isChange: true }));
}
