// Parses YAML as helmfile does, which differs from Helm and kubectl in what an unquoted scalar means.
import { parseValue } from "../../manifest/parse.js";
import { resolveScalar } from "../../manifest/scalars.js";
import { type Path, type Value, valueAt } from "../../manifest/value.js";
import { mapScalars } from "./unknown.js";

/** helmfile's library reads `yes`, `no`, `on` and `off` as text. */
export function parseValues(text: string): Value {
  return parseValue(text, 1, resolveTyped);
}

function resolveTyped(text: string): ReturnType<typeof resolveScalar> {
  const value = resolveScalar(text);
  return typeof value === "boolean" && !/^(?:true|false)$/i.test(text) ? text : value;
}

function resolveText(text: string): string | null {
  return resolveScalar(text) === null ? null : text;
}

/** These keys hold anything. helmfile's other settings are read as they are written, so that version 1.10 is not 1.1. */
const UNTYPED = new Set<Path[number]>(["values", "valuesTemplate", "jsonPatches", "strategicMergePatches"]);

export function parseState(text: string): Value {
  const written = parseValue(text, 1, resolveText);
  return mapScalars(parseValues(text), (scalar, path) =>
    path.some((step) => UNTYPED.has(step)) ? scalar : (valueAt(written, path) ?? scalar),
  );
}

/** Whether a setting of a state is switched on. Nothing is returned if it is absent or unknown. */
export function switchIn(value: Value | undefined): boolean | undefined {
  const resolved = typeof value === "string" ? resolveScalar(value.trim()) : value;
  return typeof resolved === "boolean" ? resolved : undefined;
}
