import { SourceFile, UnreadableFile } from "../source/file.js";
import { Document, documentsOf } from "./document.js";
import { type Origin, originAt, originIn } from "./origin.js";
import { type Path, textAt, type Value, valueAt } from "./value.js";

/** A setting for a renderer, with a function that finds the line on which each part of it is written. */
export interface TracedValue {
  readonly value: Value;
  readonly trace: (path: Path) => Origin;
}

function tracedValueOf(document: Document): TracedValue {
  return { value: document.value, trace: (path) => originIn(document, path) };
}

/** Returns nothing for an unreadable file. The renderer reports that error. */
export function tracedValuesIn(file: SourceFile): TracedValue[] {
  try {
    return documentsOf(file)
      .map(tracedValueOf)
      .filter(({ value }) => value !== null);
  } catch (error) {
    if (error instanceof UnreadableFile) return [];
    throw error;
  }
}

export function tracedValueIn(file: SourceFile): TracedValue {
  return tracedValuesIn(file)[0] ?? { value: null, trace: () => ({ ...originAt(file, 0, true), isUnreadable: true }) };
}

export function partOf({ value, trace }: TracedValue, ...prefix: Path): TracedValue {
  return { value: valueAt(value, prefix) ?? null, trace: (path) => trace([...prefix, ...path]) };
}

export function itemsOf(traced: TracedValue, ...prefix: Path): TracedValue[] {
  const list = valueAt(traced.value, prefix);
  return Array.isArray(list) ? list.map((_, index) => partOf(traced, ...prefix, index)) : [];
}

/**
 * Parses YAML that is embedded in a string, such as an inline patch. In a `|` block, each field is traced to its own
 * line.
 */
export function embeddedIn(text: TracedValue): TracedValue[] {
  const values = tracedValuesIn(SourceFile.fromText("", textAt(text.value) ?? "")).map(({ value }) => value);
  return values.map((value) => ({
    value,
    trace(path) {
      const outer = text.trace([]);
      const { file, keyEnd, end } = outer;
      const header = /^(?:\s*:)?\s*\|[-+\d]*[^\n]*\n/.exec(file.text.slice(keyEnd, end))?.[0];
      if (header === undefined || values.length > 1) return { ...outer, field: undefined };
      const start = keyEnd + header.length;
      const inner = originIn(new Document(file, start, file.text.slice(start, end)), path);
      return { ...inner, isSensitive: inner.isSensitive || outer.isSensitive };
    },
  }));
}
