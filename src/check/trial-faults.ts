// Tells a chart's own faults from those that lie in the values which the search gave it.
import { valueAt } from "../manifest/value.js";
import { MADE_UP, type Trial, type ValueSetting, wordsIn } from "../render/trial.js";
import type { Problem } from "./problem.js";

export interface Fault extends Problem {
  /** It is in the step from the base's object, and not in the object itself. */
  readonly isOfChange: boolean;
}

/** Identifies a fault across renders. Other values can move a list's items and rename them, so those are left out. */
export function keyOfFault({ rule, manifest, path = [], item }: Problem, name = manifest?.name): string {
  const keys = path.filter((step) => typeof step === "string");
  return [rule.id, manifest?.file, manifest?.kind, keys.join("."), item, name].join("\n");
}

export function isSameFault(wanted: Problem, other: Problem): boolean {
  const name = wanted.manifest?.name.includes(MADE_UP.word) ? other.manifest?.name : wanted.manifest?.name;
  return keyOfFault(wanted, name) === keyOfFault(other);
}

const MADE_UP_TEXT = new RegExp(
  `${MADE_UP.word.replace("-", ".?")}|${btoa(MADE_UP.word).slice(0, 8)}|\\b${MADE_UP.number}(?!\\d)`,
  "i",
);

/** The keys and scalars that the chart itself does not have. */
function suppliedWordsOf(settings: readonly ValueSetting[]): Set<string> {
  return new Set(
    settings
      .filter(({ source, isDeclared }) => source !== "cluster" && (source !== "switch" || !isDeclared))
      .flatMap(({ path, value, isDeclared }) => [...(isDeclared ? [] : [String(path.at(-1))]), ...wordsIn(value)]),
  );
}

/** A test that needs no further render. It holds however many settings there are. */
export function isPlainlyInValues(fault: Fault, settings: readonly ValueSetting[]): boolean {
  const { rule, manifest, path = [], item = "" } = fault;
  const value = valueAt(manifest?.body, path);
  const isSupplied = (word: string): boolean => MADE_UP_TEXT.test(word) || suppliedWordsOf(settings).has(word);
  if (rule.id === "undeclared-field" || rule.id === "repeated-map-key") return isSupplied(String(path.at(-1)));
  // An empty map or list has no words, and is nearly always a part of an example.
  if (rule.id === "wrong-type")
    return wordsIn(value).some((word) => MADE_UP_TEXT.test(word)) || wordsIn(value).every(isSupplied);
  if (rule.id === "forbidden-null")
    return wordsIn(valueAt(manifest?.body, path.slice(0, -1))).some((word) => MADE_UP_TEXT.test(word));
  return MADE_UP_TEXT.test([item, ...path, typeof value === "object" ? "" : value].join(" "));
}

/** The test for a trial of which no setting can be left out. */
export function isInValues(fault: Fault, { settings, newSettings }: Trial): boolean {
  const { rule, manifest, path = [], isOfChange, outcome } = fault;
  const from = (source: ValueSetting["source"]): ValueSetting[] =>
    settings.filter((setting) => setting.source === source);
  const supplied = [...from("madeUp"), ...from("example")];
  if (isPlainlyInValues(fault, settings) || from("emptied").length > 0) return true;
  // No release has a value that the base does not read, and a first install is no upgrade.
  if (isOfChange && (newSettings.length > 0 || from("cluster").length > 0)) return true;
  // Two examples are not meant to be used together, and one may repeat a key within itself only by a slip of the pen.
  if (rule.id === "repeated-list-key") return from("example").length > 1;
  // The schemas and the rules describe an upgrade on a current cluster.
  if (from("cluster").some(({ value }) => value !== true) || (from("cluster").length > 0 && outcome !== "rejected"))
    return true;
  if (rule.id === "undeclared-field" || rule.id === "repeated-map-key") return false;
  // A value that names a version, or that has to be turned on for a kind that is gone, is there for old clusters.
  if (rule.id === "removed-api")
    return (
      from("cluster").length > 0 ||
      manifest?.kind === "PodSecurityPolicy" ||
      settings.some((setting) => /version|legacy|beta/i.test(setting.path.join(".")))
    );
  // Whoever turns a feature on is expected to fill in its empty values.
  if (valueAt(manifest?.body, path) === "" && fault.origin().via) return true;
  // What is made up or copied from a comment may be incomplete.
  if (rule.id === "forbidden-null" || path.length === 0) return supplied.length > 0;
  const words = suppliedWordsOf(supplied);
  return wordsIn(valueAt(manifest?.body, path)).some((word) => MADE_UP_TEXT.test(word) || words.has(word));
}

/** Whether a user who follows the chart's `values.yaml` can arrive at these values. */
export function areDocumented(settings: readonly ValueSetting[]): boolean {
  return settings.every(({ source, isDeclared }) => source === "example" || (source === "switch" && isDeclared));
}
