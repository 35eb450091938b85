// Tells a chart's own faults from those that lie in the values which the search gave it.
//
// A few kinds of fault are known to come from a template's text, whatever values reach it. Any other, including that of
// a rule that is added later, is taken to lie in the values unless the tests here show otherwise.
import { childrenOf, isMapping, type Value, valueAt } from "../manifest/value.js";
import { isSupplied, MADE_UP, type Trial, type ValueSetting, wordsIn } from "../render/trial.js";
import type { Fault } from "./trial-faults.js";

const MADE_UP_TEXT = new RegExp(
  `${MADE_UP.word.replace("-", ".?")}|${btoa(MADE_UP.word).slice(0, 8)}|\\b${MADE_UP.number}(?!\\d)`,
  "i",
);

/** The fields in which a chart prints a switch as text, so that it must quote it. */
const FREE_TEXT = /(?:^|\.)(?:value$|(?:data|stringData|annotations|labels|args|command|parameters)\.)/;

/** The rules about the structure that a template prints, or about what it prints differently in the next upgrade. */
const ABOUT_TEMPLATE = new Set([
  "default-in-atomic-list",
  "dropped-value",
  "job-deletes-itself",
  "undeclared-field",
  "wrong-type",
  "repeated-list-key",
  "repeated-map-key",
  "removed-api",
  "version-in-immutable-field",
  "volatile-immutable-field",
  "regenerated-password",
  "live-object-printed",
]);

/** Whether other content in the values may cure it, as with a name that is invalid or a field that is missing. */
export function dependsOnContent({ rule, outcome, isOfChange }: Fault): boolean {
  return !isOfChange && outcome !== "conflict" && outcome !== "reset" && !ABOUT_TEMPLATE.has(rule.id);
}

function isAboutKey({ rule }: Fault): boolean {
  return rule.id === "undeclared-field" || rule.id === "repeated-map-key";
}

/** Returns a test for the keys and scalars that the chart itself does not have. */
function suppliedBy(settings: readonly ValueSetting[]): (word: string) => boolean {
  const words = new Set(
    settings
      .filter(({ source }) => source !== "cluster")
      .filter(({ source, isDeclared, value }) => source !== "switch" || !isDeclared || typeof value === "string")
      .flatMap(({ path, value, isDeclared }) => [...(isDeclared ? [] : [String(path.at(-1))]), ...wordsIn(value)]),
  );
  return (word) => MADE_UP_TEXT.test(word) || words.has(word);
}

/** A test that needs no further render. It holds however many settings there are. */
export function isPlainlyInValues(fault: Fault, settings: readonly ValueSetting[]): boolean {
  const { rule, manifest, path = [], item = "" } = fault;
  const value = valueAt(manifest?.body, path);
  if (isAboutKey(fault)) return suppliedBy(settings)(String(path.at(-1))) && !isMisindented(fault);
  // An empty map or list has no words, and is nearly always a part of an example.
  if (rule.id === "wrong-type")
    return wordsIn(value).some((word) => MADE_UP_TEXT.test(word)) || wordsIn(value).every(suppliedBy(settings));
  if (MADE_UP_TEXT.test([item, ...path, typeof value === "object" ? "" : value].join(" "))) return true;
  const supplied = settings.filter(isSupplied);
  if (!dependsOnContent(fault) || supplied.length === 0) return false;
  // What is made up or copied from a comment may be incomplete.
  return typeof value === "object" || value === undefined || suppliedBy(supplied)(String(value));
}

/** Whether a map is printed beside the key that should hold it, which goes wrong with any keys in the map. */
function isMisindented({ manifest, path = [], origin }: Fault): boolean {
  const siblings = childrenOf(valueAt(manifest?.body, path.slice(0, -1)));
  const [holder, held] = siblings[siblings.findIndex(([key]) => key === path.at(-1)) - 1] ?? [];
  if (held !== null) return false;
  const { file, start, isGuess } = origin();
  const { line } = file.positionAt(start);
  const width = /\btoYaml\b.*\| *n?indent +(\d+) *-?\}\}/.exec(file.lineText(line))?.[1];
  const above = line > 1 ? file.lineText(line - 1).trimEnd() : "";
  return !isGuess && width !== undefined && above === `${" ".repeat(Number(width))}${String(holder)}:`;
}

/** The test for a trial of which no setting can be left out. */
export function isInValues(fault: Fault, { settings, newSettings }: Trial): boolean {
  const { rule, manifest, path = [], isOfChange, outcome } = fault;
  const from = (source: ValueSetting["source"]): ValueSetting[] =>
    settings.filter((setting) => setting.source === source);
  const supplied = settings.filter(isSupplied);
  const value = valueAt(manifest?.body, path);
  const holdsSupplied = (part: Value | undefined): boolean => wordsIn(part, false).some(suppliedBy(supplied));
  if (isPlainlyInValues(fault, settings) || from("emptied").length > 0) return true;
  // No release has a value that the base does not read, and a first install is no upgrade.
  if (isOfChange && (newSettings.length > 0 || from("cluster").length > 0)) return true;
  // The schemas and the rules describe an upgrade on a current cluster.
  if (from("cluster").some((setting) => setting.value !== true)) return true;
  // An example is not meant to be used together with another, or with a made-up value.
  if (rule.id === "repeated-list-key") return from("example").length > 0 && supplied.length > 1;
  if (from("cluster").length > 0 && (outcome !== "rejected" || dependsOnContent(fault))) return true;
  if (isAboutKey(fault)) return false;
  // Some charts write `false` for a number or a name that is not set, and `true` is then no value for it.
  const mayBeSwitch = value === true && settings.some((setting) => setting.value === true);
  if (rule.id === "wrong-type" && mayBeSwitch && !FREE_TEXT.test(path.join(".")) && !isWrittenOut(fault)) return true;
  // A value that names a version, or that has to be turned on for a kind that is gone, is there for old clusters.
  if (rule.id === "removed-api")
    return (
      from("cluster").length > 0 ||
      manifest?.kind === "PodSecurityPolicy" ||
      settings.some((setting) => /version|legacy|beta/i.test(setting.path.join(".")))
    );
  if (dependsOnContent(fault)) {
    if (isLeftToUser(fault)) return true;
    // A word or a number that satisfies a condition need not be one that the field allows.
    const chosen = settings.flatMap((setting) => (typeof setting.value === "boolean" ? [] : wordsIn(setting.value)));
    if (typeof value !== "object" && value !== undefined && chosen.some((word) => String(value).includes(word)))
      return true;
    // Setting a key that `values.yaml` lacks can make the map or the list item around it, with nothing else inside.
    const makesMap = settings.some(({ isDeclared }) => !isDeclared);
    if (makesMap && (value === undefined || typeof value === "object")) return true;
    return supplied.length > 0 && (!isWrittenOut(fault) || holdsSupplied(valueAt(manifest?.body, path.slice(0, -1))));
  }
  // Whoever turns a feature on is expected to fill in its empty values.
  if (value === "" && fault.origin().via) return true;
  // The base had the same values, so it is the change that moves them into or out of a selector.
  if (isOfChange && typeof value === "object") return false;
  return path.length === 0 ? supplied.length > 0 : wordsIn(value).some(suppliedBy(supplied));
}

/** Whether something is missing or empty in a part that the template copies from the values, where a user can add it. */
function isLeftToUser({ manifest, path = [], origin }: Fault): boolean {
  const value = valueAt(manifest?.body, path) ?? "";
  if (value !== "" && typeof value !== "object") return false;
  const { file, start, via } = origin();
  return via !== undefined || /\bto(?:Yaml|Json)\b/.test(file.lineText(file.positionAt(start).line));
}

/** Whether the template has the field's value as plain text. */
function isWrittenOut({ origin }: Fault): boolean {
  const { file, start, isGuess, via } = origin();
  return !isGuess && !via && !file.lineText(file.positionAt(start).line).includes("{{");
}

/** Whether the map that has or lacks the field takes keys from these settings, so that a user can add the field too. */
export function isInSuppliedMap({ manifest, path = [] }: Fault, settings: readonly ValueSetting[]): boolean {
  const maps = settings.filter((setting) => isSupplied(setting) && typeof setting.value === "object");
  const keys = new Set(maps.flatMap(({ value }) => wordsIn(value)));
  const map = [path, path.slice(0, -1)].map((at) => valueAt(manifest?.body, at)).find(isMapping);
  return childrenOf(map).some(
    ([key, child]) =>
      MADE_UP_TEXT.test(String(key)) || (keys.has(String(key)) && typeof child !== "object" && keys.has(String(child))),
  );
}

/** Whether a user who follows the chart's `values.yaml` can arrive at these values. */
export function areDocumented(settings: readonly ValueSetting[]): boolean {
  return settings.every(({ source, isDeclared }) => source === "example" || (source === "switch" && isDeclared));
}
