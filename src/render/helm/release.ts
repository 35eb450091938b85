// Helpers for deployers that call Helm, such as Flux and Argo CD: release names and `--set` values.
import { resolveScalar } from "../../manifest/scalars.js";
import type { TracedValue } from "../../manifest/traced-value.js";
import { listAt, mappingAt, type Path, type Value, valueAt } from "../../manifest/value.js";
import { effectiveValues } from "./values.js";

const LONGEST_RELEASE_NAME = 53;

/** Turns a name into one that Helm accepts, even if it contains an unresolved variable. */
export function releaseNameOf(written: string): string {
  const name = written.toLowerCase().replace(/[^a-z\d.-]+/g, "");
  return name.slice(0, LONGEST_RELEASE_NAME).replace(/^[.-]+|[.-]+$/g, "") || "release";
}

/** A scalar as a string. This matters for a version such as 1.2, which YAML reads as a number. */
export function scalarAt(root: Value | undefined, ...path: Path): string | undefined {
  const value = valueAt(root, path);
  return value === undefined || typeof value === "object" ? undefined : String(value);
}

/** Helm reads each number in a values file as a float, so the integers that `--set` makes are listed here as well. */
export interface ValuesLayer extends TracedValue {
  readonly integers?: readonly { readonly path: Path; readonly digits: string }[];
}

/** Appends the values that `--set name=value` gives, or `--set-literal` if `isLiteral`. */
export function withAssignment(
  layers: readonly ValuesLayer[],
  name: string,
  written: TracedValue,
  isLiteral: boolean,
): ValuesLayer[] {
  const text = scalarAt(written.value) ?? "";
  const path = pathOfKey(name);
  if (isLiteral) return [...layers, layerOf(layers, path, text, written)];
  const parsed = textOrList(text);
  const items = Array.isArray(parsed)
    ? parsed.map((digits, index) => ({ path: [...path, index], digits }))
    : [{ path, digits: parsed }];
  const layer = layerOf(layers, path, Array.isArray(parsed) ? parsed.map(typed) : typed(parsed), written);
  return [...layers, { ...layer, integers: items.filter(({ digits }) => isInteger(digits)) }];
}

/** Appends the values that `--set-string name=value` gives. */
export function withStringAssignment(
  layers: readonly ValuesLayer[],
  name: string,
  written: TracedValue,
): ValuesLayer[] {
  return [...layers, layerOf(layers, pathOfKey(name), textOrList(scalarAt(written.value) ?? ""), written)];
}

/** The `--set` arguments that restore the type of each integer which no later layer has overridden. */
export function integerArguments(layers: readonly ValuesLayer[]): string[] {
  const integers = layers.flatMap((layer) => layer.integers ?? []);
  const values = integers.length > 0 ? effectiveValues(layers) : {};
  const keyOf = (path: Path): string =>
    path
      .map((step) => (typeof step === "number" ? `[${step}]` : `.${step.replace(/[\\.,=[]/g, "\\$&")}`))
      .join("")
      .slice(1);
  return integers
    .filter(({ path, digits }) => path.length > 0 && valueAt(values, path) === Number(digits))
    .map(({ path, digits }) => `--set=${keyOf(path)}=${digits}`);
}

export function pathOfKey(name: string): Path {
  return Array.from(name.matchAll(/\[(\d{1,4})\]|(?:\\.|[^.[\\])+/g), ([key, index]) =>
    index === undefined ? unescaped(key) : Number(index),
  );
}

function unescaped(text: string): string {
  return text.replace(/\\(.)/gs, "$1");
}

/** `{a,b}` is a list. */
function textOrList(text: string): string | string[] {
  return (
    /^\{(.*)\}$/s
      .exec(text)?.[1]
      ?.split(/(?<!\\),/)
      .map(unescaped) ?? unescaped(text)
  );
}

/** A number with a leading zero, or one that does not fit in 64 bits, stays a string. */
function isInteger(text: string): boolean {
  return /^(?:0|[1-9]\d*|[-+]\d+)$/.test(text) && BigInt.asIntN(64, BigInt(text)) === BigInt(text);
}

function typed(text: string): Value {
  if (/^(?:true|false|null)$/i.test(text)) return resolveScalar(text.toLowerCase());
  return isInteger(text) ? Number(text) : text;
}

function layerOf(layers: readonly TracedValue[], path: Path, value: Value, written: TracedValue): TracedValue {
  return { value: assigned(effectiveValues(layers), path, value, false), trace: () => written.trace([]) };
}

/** The values that set one path. Helm merges maps but replaces lists, so a list must repeat its other items. */
function assigned(current: Value | undefined, [step, ...rest]: Path, value: Value, isInList: boolean): Value {
  if (step === undefined) return value;
  const child = assigned(valueAt(current, [step]), rest, value, isInList || typeof step === "number");
  if (typeof step === "string") return { ...(isInList && mappingAt(current)), [step]: child };
  const items = listAt(current);
  return Array.from({ length: Math.max(items.length, step + 1) }, (_, index) =>
    index === step ? child : (items[index] ?? null),
  );
}
