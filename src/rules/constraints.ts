// Holds one value against the constraints of one validation. It knows nothing about where the value comes from.
import { type FormatName, FORMATS } from "../kubernetes/formats.js";
import type { Schema } from "../kubernetes/schema.js";
import { isPlaceholder } from "../manifest/placeholders.js";
import { isMapping, type Mapping, type Path, textAt, type Value } from "../manifest/value.js";
import { code } from "../words.js";
import type { Validation } from "./schema.js";

export interface Breach {
  /** The rest of a sentence that starts with the field. */
  readonly says: string;
  /** The same without the value, for a Secret. */
  readonly saysDiscreetly?: string;
  /** The part of the value that is at fault. */
  readonly below?: Path;
  /** It would be no fault if the rest of the object came from elsewhere. */
  readonly needsWholeObject?: boolean;
  readonly isTooLong?: boolean;
}

export interface Place {
  /** An item of a list or a map. Anywhere else, Go reads an empty string as a field that is not set. */
  readonly isEntry: boolean;
  readonly schema: () => Schema | undefined;
}

/** A word in capitals, or in braces or brackets, that a reader is meant to replace: `NAMESPACE`, `{name}`, `[zone]`. */
const TO_BE_REPLACED =
  /^[A-Z][A-Z\d_-]{2,}$|\{[\w.-]*\}|\[[\w -]+\]|%[sd]\b|\b(?:CHANGE|REPLACE|PLACEHOLDER|YOUR|TODO)/;

const NONE: readonly Breach[] = [];

export function breachesOf(spec: Validation, value: Value | undefined, place: Place): readonly Breach[] {
  if (spec.required && isUnset(value))
    return [{ says: value === undefined ? "is missing" : `is ${value === 0 ? "0" : "empty"}`, needsWholeObject: true }];
  if (value == null || (value === "" && !place.isEntry)) return NONE;
  if (isOnlyCondition(spec)) return isPlaceholder(value) ? NONE : [{ says: "", needsWholeObject: true }];
  if (Array.isArray(value)) return spec.unique ? repeatsIn(value, spec.unique) : NONE;
  if (isMapping(value)) return breachesOfMap(spec, value);
  const breach =
    typeof value === "string"
      ? breachOfText(spec, value, place)
      : typeof value === "number" && breachOfRange(spec, value);
  return breach ? [breach] : NONE;
}

function isOnlyCondition(spec: Validation): boolean {
  const { required, format, keys, maxLength, min, max, anyOf, exclusive, unique } = spec;
  return (
    (required ?? spec.enum ?? format ?? keys ?? maxLength ?? min ?? max ?? anyOf ?? exclusive ?? unique) === undefined
  );
}

function isUnset(value: Value | undefined): boolean {
  return value == null || value === "" || value === 0 || (Array.isArray(value) && value.length === 0);
}

function mustBe(value: string | number, wanted: string): Breach {
  return { says: `is ${code(String(value))}, but must be ${wanted}`, saysDiscreetly: `must be ${wanted}` };
}

function wordList(words: readonly string[], conjunction: string): string {
  const quoted = words.map(code);
  return [quoted.slice(0, -1).join(", "), quoted.at(-1)].filter(Boolean).join(` ${conjunction} `);
}

function breachOfText(spec: Validation, text: string, { schema }: Place): Breach | undefined {
  const choices = spec.enum === "openapi" ? schema()?.choices : spec.enum;
  if (!choices || choices.includes(text)) return breachOfFormat(text, spec.format, spec.maxLength);
  return isPlaceholder(text) ? undefined : mustBe(text, wordList(choices.filter(Boolean).map(String), "or"));
}

function breachOfFormat(text: string, name: FormatName | undefined, limit?: number): Breach | undefined {
  const format = name && FORMATS[name];
  const maxLength = limit ?? format?.maxLength ?? Infinity;
  const isTooLong = text.length > maxLength;
  if ((!isTooLong && format?.fits(text) !== false) || isPlaceholder(text)) return undefined;
  // A port that is named `HTTP` is a common mistake, and seldom a placeholder.
  if ((name !== "port-name" || text.includes("PORT")) && TO_BE_REPLACED.test(text)) return undefined;
  return isTooLong
    ? { says: `has ${text.length} characters, but may have at most ${maxLength}`, isTooLong }
    : mustBe(text, format?.wanted ?? "");
}

function breachOfRange({ min = -Infinity, max = Infinity }: Validation, value: number): Breach | undefined {
  if (value >= min && value <= max) return undefined;
  return mustBe(value, value < min ? `at least ${min}` : `at most ${max}`);
}

function breachesOfMap({ keys, anyOf, exclusive }: Validation, map: Mapping): readonly Breach[] {
  if (keys)
    return Object.keys(map).flatMap((key) => {
      const breach = breachOfFormat(key, keys);
      const says = breach?.isTooLong
        ? `has a key that ${breach.says}`
        : `has a key that must be ${FORMATS[keys].wanted}`;
      return breach ? { says, below: [key], isTooLong: breach.isTooLong } : [];
    });
  if (anyOf?.every((key) => isUnset(map[key])))
    return [{ says: `needs ${wordList(anyOf, "or")}`, needsWholeObject: true }];
  const [first, second] = exclusive
    ? Object.keys(map).filter((key) => exclusive.includes(key) && isGiven(map, key))
    : [];
  return first && second ? [{ says: `cannot be set together with ${code(first)}`, below: [second] }] : NONE;
}

/** A placeholder may be filled in with nothing. */
function isGiven(map: Mapping, key: string): boolean {
  const value = map[key];
  // Of the exclusive fields, only a disruption budget's are pointers to numbers, where 0 differs from unset.
  return (!isUnset(value) || (value === 0 && /vailable$/.test(key))) && !(key === "value" && isPlaceholder(value));
}

function repeatsIn(list: readonly Value[], key: string): Breach[] {
  const seen = new Set<string>();
  return list.flatMap((item, index) => {
    const name = textAt(item, key);
    const isRepeat = name && seen.has(name) && !isPlaceholder(name);
    if (name) seen.add(name);
    return isRepeat ? { says: `is ${code(name)}, which an earlier entry has too`, below: [index, key] } : [];
  });
}
