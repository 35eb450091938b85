// A value that only the cluster has goes through a template as a word that needs no quotes in YAML.
import { isMapping, type Mapping, mapText, type Value } from "../../manifest/value.js";

const UNKNOWN = /__unknown_(\w*?)_end__/g;

/** The key under which a map says that it may have more keys than those that are known. */
const MORE_KEYS = "ssa-lint: more keys";

export function unknownValue(name: string): string {
  return `__unknown_${name.replace(/\W/g, "_")}_end__`;
}

export function withUnknownKeys(known: Mapping, name: string): Mapping {
  return { ...known, [MORE_KEYS]: unknownValue(name) };
}

/** A variable that Flux has not filled in is just as unknown. */
export function hasUnknownPart(text: string): boolean {
  return text.includes("__unknown_") || text.includes("${");
}

export function isUnknown(value: Value): value is string {
  return typeof value === "string" && /^(?:__unknown_\w*|\$\{[^}]*\})$/.test(value);
}

export function hasUnknownKeys(value: Value): value is Mapping {
  return isMapping(value) && MORE_KEYS in value;
}

/** What a key gives that the value is not known to have. Nothing if it surely lacks the key. */
export function unknownMemberOf(owner: Value, key: string): string | undefined {
  const whole = hasUnknownKeys(owner) ? (owner[MORE_KEYS] ?? null) : owner;
  return isUnknown(whole) ? unknownValue(`${whole.replace(UNKNOWN, "$1")}_${key}`) : undefined;
}

/** Gives each unknown value the form in which checks and reports know a placeholder. */
export function withPlaceholders(value: Value): Value {
  return mapText(value, (text) => text.replace(UNKNOWN, "$($1)"));
}
