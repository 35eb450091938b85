// The value of a Terraform expression, with the place that each part of it comes from.
import { type Origin, originAt } from "../../manifest/origin.js";
import { partOf, type TracedValue, tracedValueIn } from "../../manifest/traced-value.js";
import { childrenOf, isMapping, type Value, valueAt } from "../../manifest/value.js";
import { scalarAt } from "../../render/helm/release.js";
import { isKnown, UNKNOWN, unknown } from "../../shell/words.js";
import { SourceFile } from "../../source/file.js";
import type { Syntax } from "./hcl.js";

export interface Result extends TracedValue {
  /** The value is the text of this file, as it is written or with its template filled in. */
  readonly text?: { readonly path: string; readonly isTemplate: boolean };
  /** The value is this one, as YAML or JSON. */
  readonly encoded?: TracedValue;
  /** The parts of a list or a map that was written out. */
  readonly parts?: ReadonlyMap<string | number, Result>;
}

/** A line of Terraform may set a password, so it is never quoted. */
export function originOf({ file, start }: Syntax): Origin {
  return originAt(file, start, true);
}

export function resultAt(syntax: Syntax, value: Value): Result {
  return { value, trace: () => originOf(syntax) };
}

export function entriesOf(result: Result): [key: string | number, part: Result][] {
  return childrenOf(result.value).map(([key]) => [key, memberOf(result, key)]);
}

export function memberOf(result: Result, key: string | number): Result {
  return (
    result.parts?.get(key) ??
    (valueAt(result.value, [key]) === undefined
      ? { ...partOf(result), value: unknown(String(key)) }
      : partOf(result, key))
  );
}

export function collectionOf(
  syntax: Syntax,
  entries: readonly (readonly [string | number, Result])[],
  isList: boolean,
): Result {
  const parts = new Map(entries);
  return {
    parts,
    value: isList
      ? entries.map(([, { value }]) => value)
      : Object.fromEntries(entries.map(([key, { value }]) => [key, value])),
    trace: ([key, ...rest]) => parts.get(key ?? -1)?.trace(rest) ?? originOf(syntax),
  };
}

/** The YAML in a text. Each field is traced to its line in the file or the here-document that the text came from. */
export function decoded(result: Result): TracedValue {
  if (result.encoded) return result.encoded;
  const text = scalarAt(result.value) ?? "";
  const parsed = tracedValueIn(SourceFile.fromText("", text));
  const outer = result.trace([]);
  const { file } = outer;
  const first = result.text
    ? 0
    : file.text.startsWith("<<", outer.start)
      ? file.positionAt(outer.start).line
      : undefined;
  return {
    value: isMapping(parsed.value) || isKnown(text) ? parsed.value : UNKNOWN,
    trace(path) {
      if (first === undefined) return outer;
      const inner = parsed.trace(path);
      return originAt(file, file.offsetOfLine(first + inner.file.positionAt(inner.start).line), true);
    },
  };
}
