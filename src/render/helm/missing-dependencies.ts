// Helps to render a chart without one of its dependencies. The chart's own templates may still use that dependency's
// default values or named templates.
import { type TracedValue, tracedValueIn } from "../../manifest/traced-value.js";
import {
  listAt,
  textAt,
  type Mapping,
  mappingAt,
  type Path,
  startsWith,
  type Value,
  valueAt,
  withValue,
} from "../../manifest/value.js";
import type { SourceFile } from "../../source/file.js";
import type { NotChecked } from "../../units/not-checked.js";
import type { Chart } from "./chart.js";
import type { Package } from "./package.js";
import { valuesReadBy } from "./references.js";
import { actionsIn, guardsAt, templatesOf } from "./templates.js";
import { LOCK_FILES } from "./versions.js";

/**
 * Empty maps for the parents of the values that templates read below `roots`. With `{ redis: { auth: {} } }`,
 * `.Values.redis.auth.password` is empty and no longer a nil pointer error.
 */
export function parentsOfValues(chart: Chart, roots: readonly Path[], values: Mapping): Mapping {
  const names = roots.map((root) => String(root.at(-1)));
  const read = templatesOf(chart)
    .filter(({ file }) => names.some((name) => file.text.includes(name)))
    .flatMap((template) =>
      actionsIn(template.file).flatMap((action) => valuesReadBy(action, { template, offset: action.start, values })),
    );
  const parents = read
    .filter((path) => roots.some((root) => startsWith(path, root)) && path.every((step) => typeof step === "string"))
    .map((path) => path.slice(0, -1))
    .filter((path) => valueAt(values, path) === undefined);
  return mappingAt(parents.reduce<Value>((made, path) => withValue(made, path, valueAt(made, path) ?? {}), {}));
}

/** The files that use, directly or indirectly, a named template that the chart does not define. */
export function filesNeedingHelpers(chart: Chart): Set<SourceFile> {
  const defined = new Set<string>();
  const uses: { name: string; user: string | SourceFile }[] = [];
  for (const { file } of templatesOf(chart)) {
    for (const { start, text } of actionsIn(file)) {
      const [, keyword, name] = /\b(define|block|include|template)\s+("[^"]*")/.exec(text) ?? [];
      if (name === undefined) continue;
      if (keyword === "define" || keyword === "block") defined.add(name);
      const user = guardsAt(file, start).find((guard) => guard.keyword === "define")?.expression ?? file;
      for (const [, used = ""] of text.matchAll(/\b(?:include|template)\s+("[^"]*")/g)) uses.push({ name: used, user });
    }
  }
  const broken = new Set<string | SourceFile>(uses.map(({ name }) => name).filter((name) => !defined.has(name)));
  for (const member of broken) for (const { name, user } of uses) if (name === member) broken.add(user);
  return new Set([...broken].filter((member) => typeof member !== "string"));
}

/** The entry for a missing dependency, with what would have configured it: its values, the global ones and the lock. */
export function withInputs(
  { dependency, prefix, gap }: Package["missing"][number],
  chart: Chart,
  layers: readonly TracedValue[],
): NotChecked {
  const inputs = (): Map<string, string> => {
    const given = layers.flatMap(({ value, trace }) => {
      const parts = [valueAt(value, [...prefix, dependency.alias]), valueAt(value, ["global"])];
      return parts.some((part) => part !== undefined) ? [[trace([]).file.path, JSON.stringify(parts)] as const] : [];
    });
    const locks = LOCK_FILES.flatMap((name) => chart.files.get(name) ?? []);
    const lockedIn = (lock: SourceFile): Value[] =>
      listAt(tracedValueIn(lock).value, "dependencies").filter((entry) => textAt(entry, "name") === dependency.name);
    return new Map([...given, ...locks.map((lock) => [lock.path, JSON.stringify(lockedIn(lock))] as const)]);
  };
  return { ...gap, inputs };
}
