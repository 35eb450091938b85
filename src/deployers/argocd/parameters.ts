// Fills an ApplicationSet's template with parameters, in both the plain `{{name}}` syntax and simple Go templates.
import { createHash } from "node:crypto";
import { memoize } from "../../collections.js";
import { childrenOf, mapText, type Value } from "../../manifest/value.js";

/** Nested parameters are stored under dotted names, such as `path.basename`, so both syntaxes can look them up. */
export type Parameters = Readonly<Record<string, string>>;

/** Stands for a parameter that only the cluster knows. It needs no quotes, and rules treat it as a placeholder. */
export const UNKNOWN = /UNKNOWN_\d{6}/g;

const ACTION = /\{\{-?([^{}]*?)-?\}\}/g;

const FILTERS: Readonly<Record<string, (text: string, argument: string) => string>> = {
  default: (text, fallback) => text || fallback,
  lower: (text) => text.toLowerCase(),
  upper: (text) => text.toUpperCase(),
  normalize,
  quote: (text) => JSON.stringify(text),
  toString: (text: string) => text,
  trim: (text) => text.trim(),
};

export function normalize(text: string): string {
  return text.toLowerCase().replace(/[^a-z\d.-]/g, "-");
}

export function flatten(value: Value, prefix = "", flat: Record<string, string> = {}): Parameters {
  for (const [key, child] of childrenOf(value)) {
    flat[`${prefix}${key}`] = typeof child === "object" ? JSON.stringify(child) : String(child);
    flatten(child, `${prefix}${key}.`, flat);
  }
  return flat;
}

export function fill(value: Value, parameters: Parameters): Value {
  return mapText(value, (text) => fillText(text, parameters));
}

export function fillText(text: string, parameters: Parameters): string {
  if (!text.includes("{{")) return text;
  return text.replace(ACTION, (_, expression: string) => evaluate(expression, parameters) ?? unknownFor(expression));
}

/** Evaluates `if` blocks. An unknown condition counts as true, because that branch usually adds the settings. */
export function withoutConditions(text: string, parameters: Parameters): string {
  const open: boolean[] = [];
  const parts = text.split(/\{\{-?\s*(if\s[^{}]*?|else|end)\s*-?\}\}/).map((part, index) => {
    if (index % 2 === 0) return open.every(Boolean) ? part : "";
    const wasTaken = part.startsWith("if") || open.pop();
    if (part !== "end") open.push(part === "else" ? !wasTaken : (holds(part.slice(2).trim(), parameters) ?? true));
    return "";
  });
  return parts.join("");
}

/** Whether every condition and every action that makes whole lines, such as `range` or `toYaml`, is understood. */
export function canEvaluate(text: string, parameters: Parameters): boolean {
  const conditions = Array.from(text.matchAll(/\{\{-?\s*if\s([^{}]*?)\s*-?\}\}/g), ([, condition = ""]) => condition);
  return (
    conditions.every((condition) => holds(condition.trim(), parameters) !== undefined) &&
    !hasUnknownLine(fillText(withoutConditions(text, parameters), parameters))
  );
}

/** Whether a line of filled-in text has nothing but expressions whose results are unknown. */
export function hasUnknownLine(text: string): boolean {
  return text.split("\n").some((line) => line.trim() !== "" && line.replace(UNKNOWN, "").trim() === "");
}

function holds(condition: string, parameters: Parameters): boolean | undefined {
  const [, operator, reference = condition, literal] = /^(eq|ne|not) +(\S+)(?: +"(.*)")?$/.exec(condition) ?? [];
  const text = evaluate(reference, parameters);
  if (text === undefined) return undefined;
  if (operator === "eq" || operator === "ne") return (text === literal) === (operator === "eq");
  return ["", "false", "null"].includes(text) === (operator === "not");
}

function evaluate(expression: string, parameters: Parameters): string | undefined {
  const { name, filters } = pipelineOf(expression);
  let text = Object.hasOwn(parameters, name) ? parameters[name] : undefined;
  for (const { filter, argument } of filters)
    text = text !== undefined && Object.hasOwn(FILTERS, filter) ? FILTERS[filter]?.(text, argument) : undefined;
  return text;
}

const pipelineOf = memoize((expression: string) => {
  const [reference = "", ...calls] = expression.split("|").map((part) => part.trim());
  const name = reference
    .replace(/^index\s+/, "")
    .replace(/["\]]/g, "")
    .replace(/\s+|\[/g, ".")
    .replace(/^\$?\.+/, "");
  const filters = calls
    .filter((call) => call !== "toJson")
    .map((call) => {
      const [, filter = "", argument = ""] = /^(\w+)(?: +"([^"]*)")?$/.exec(call) ?? [];
      return { filter, argument };
    });
  return { name, filters };
});

/** Each use of a parameter gets the same placeholder, so a value that is found through a path fills all of them. */
const unknownFor = memoize((expression: string): string => {
  const number = createHash("sha256").update(expression.trim()).digest().readUInt32BE() % 1_000_000;
  return `UNKNOWN_${String(number).padStart(6, "0")}`;
});
