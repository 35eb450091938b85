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

/** Appends the values that `--set name=value` gives, or `--set-string` if `isLiteral`. */
export function withAssignment(
  layers: readonly TracedValue[],
  name: string,
  written: TracedValue,
  isLiteral: boolean,
): TracedValue[] {
  const text = scalarAt(written.value) ?? "";
  const typed = (item: string): Value => (/^(?:true|false|null|0|-?[1-9]\d*)$/.test(item) ? resolveScalar(item) : item);
  const items = /^\{(.*)\}$/.exec(text)?.[1]?.split(",");
  const value = isLiteral ? text : (items?.map(typed) ?? typed(text));
  const path = Array.from(name.matchAll(/\[(\d{1,4})\]|(?:\\.|[^.[\\])+/g), ([key, index]) =>
    index === undefined ? key.replace(/\\(.)/g, "$1") : Number(index),
  );
  return [...layers, { value: assigned(effectiveValues(layers), path, value, false), trace: () => written.trace([]) }];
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
