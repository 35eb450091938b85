// Finds the values that a chart's `values.schema.json` demands and its defaults leave unset.
import { tracedValueIn } from "../../../manifest/traced-value.js";
import {
  isMapping,
  isTruthy,
  listAt,
  type Mapping,
  mappingAt,
  type Path,
  textAt,
  type Value,
  valueAt,
} from "../../../manifest/value.js";
import { type Chart, withSubcharts } from "../chart.js";
import type { Setting } from "../values.js";
import { choicesIn, countFor, textFor, textMatching, typeIn, wordFor } from "./examples.js";

/** References can form a cycle, or multiply a small schema many times over. */
const MAX_STEPS = 20_000;
const MAX_DEPTH = 12;

/**
 * Helm's `message` tells which of the demands apply, so that `if` and the like need not be evaluated here. `alternative`
 * is the position to take in each `anyOf` and `oneOf`.
 */
export function demandsOfSchemas(top: Chart, values: Mapping, message: string, alternative: number): Setting[] {
  const named = new Set(message.match(/[\w-]+/g));
  return withSubcharts(top).flatMap(({ chart, prefix }) => {
    const file = chart.files.get("values.schema.json");
    if (!file || !named.has(prefix.at(-1) ?? chart.name)) return [];
    const root = tracedValueIn(file).value;
    let steps = 0;

    /** A schema and all that it refers to or combines. */
    function partsOf(schema: Value | undefined, depth = 0): Mapping[] {
      if (!isMapping(schema) || depth > MAX_DEPTH || ++steps > MAX_STEPS) return [];
      const reference = textAt(schema, "$ref");
      const pick = (key: string): Value | undefined => listAt(schema, key)[alternative] ?? listAt(schema, key)[0];
      const inner = [
        reference?.startsWith("#/") ? valueAt(root, reference.split("/").slice(1)) : undefined,
        ...listAt(schema, "allOf"),
        ...[pick("anyOf"), pick("oneOf"), schema.then, schema.else],
      ];
      return [schema, ...inner.flatMap((part) => partsOf(part, depth + 1))];
    }
    const requiredIn = (parts: readonly Mapping[]): string[] =>
      parts.flatMap((part) => listAt(part, "required").flatMap((key) => textAt(key) ?? []));
    const partsAt = (parts: readonly Mapping[], ...path: Path): Mapping[] =>
      parts.flatMap((part) => partsOf(valueAt(part, path)));

    function exampleOf(parts: readonly Mapping[], path: Path): Value {
      const schema = Object.fromEntries(parts.toReversed().flatMap((part) => Object.entries(part)));
      const [choice] = choicesIn(schema);
      if (choice !== undefined || path.length > MAX_DEPTH) return choice ?? null;
      const type = typeIn(schema) ?? ((schema.properties ?? schema.required) ? "object" : "string");
      if (type === "object") {
        const keys = requiredIn(parts);
        if (keys.length === 0 && schema.minProperties) return { [wordFor(path)]: wordFor(path) };
        return Object.fromEntries(
          keys.map((key) => [key, exampleOf(partsAt(parts, "properties", key), [...path, key])]),
        );
      }
      if (type === "array") return [exampleOf(partsAt(parts, "items"), [...path, 0])];
      return type === "boolean" ? true : scalarOf(type, schema, path);
    }

    function demandsAt(parts: readonly Mapping[], path: Path): Setting[] {
      const required = requiredIn(parts);
      const keys = new Set([...required, ...parts.flatMap((part) => Object.keys(mappingAt(part, "properties")))]);
      return [...keys].flatMap((key) => {
        const [own, place] = [partsAt(parts, "properties", key), [...path, key]];
        const value = valueAt(values, place);
        const isDemanded = value === undefined ? required.includes(key) : own.some((part) => refuses(part, value));
        if (!isTruthy(value) && isDemanded && named.has(key)) return { path: place, value: exampleOf(own, place) };
        return isMapping(value) ? demandsAt(own, place) : [];
      });
    }
    return demandsAt(partsOf(root), prefix);
  });
}

/** Whether the schema may refuse this empty value. */
function refuses(schema: Mapping, value: Value): boolean {
  if (value === null) return true;
  if (Array.isArray(schema.enum)) return !schema.enum.includes(value);
  if ("const" in schema) return schema.const !== value;
  const limits = ["minLength", "minItems", "minProperties", "minimum", "pattern", "format", "not"];
  return limits.some((key) => schema[key]) || (value === "" && (typeIn(schema) ?? "string") !== "string");
}

function scalarOf(type: string, schema: Mapping, path: Path): Value {
  const limit = (key: string, otherwise: number): number => (typeof schema[key] === "number" ? schema[key] : otherwise);
  if (type !== "string") {
    const least = Math.max(limit("minimum", -Infinity), limit("exclusiveMinimum", -Infinity) + 1);
    const most = Math.min(limit("maximum", Infinity), limit("exclusiveMaximum", Infinity) - 1);
    return Math.min(Math.max(countFor(path), least), most);
  }
  const pattern = textAt(schema, "pattern");
  const text = pattern ? textMatching(pattern) : textFor(path, textAt(schema, "format"));
  return text.padEnd(Math.min(limit("minLength", 0), 256), text.at(-1)).slice(0, limit("maxLength", Infinity));
}
