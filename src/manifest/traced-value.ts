import { SourceFile, UnreadableFile } from "../source/file.js";
import { Document, documentsOf } from "./document.js";
import { type Origin, originAt, originIn } from "./origin.js";
import { type Path, textAt, type Value, valueAt } from "./value.js";

/** Settings for a renderer, and the way back to where each was written. */
export interface TracedValue {
  readonly value: Value;
  readonly trace: (path: Path) => Origin;
}

export function tracedValueOf(document: Document): TracedValue {
  return { value: document.value, trace: (path) => originIn(document, path) };
}

/** Empty for a file that cannot be read: the renderer will say why. */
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

export function itemsOf(declaration: TracedValue, ...prefix: Path): TracedValue[] {
  const list = valueAt(declaration.value, prefix);
  return Array.isArray(list) ? list.map((_, index) => partOf(declaration, ...prefix, index)) : [];
}

/** YAML inside a string. In a block scalar it stands in the file as it is, so its own lines can be pointed at. */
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
