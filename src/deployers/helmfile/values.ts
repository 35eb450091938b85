// Reads the entries of a `values` or `secrets` list, for an environment or a release.
import { posix } from "node:path";
import { parseValue } from "../../manifest/parse.js";
import type { TracedValue } from "../../manifest/traced-value.js";
import { textAt, type Value } from "../../manifest/value.js";
import type { SourceFile } from "../../source/file.js";
import { code } from "../../words.js";
import { type Inputs, pathFrom } from "./inputs.js";
import { withKeys } from "./layers.js";
import { documentsFrom, type Scope } from "./template/evaluate.js";
import { causeIn, mapScalars, MissingFile, placeholder, unresolvedAt } from "./unknown.js";
import { parseValues } from "./yaml.js";

export interface ValuesScope extends Scope {
  /** `missingFileHandler`. Anything but `Error` skips a file that is missing. */
  readonly handler: string;
  /** Helm parses a release's files itself. */
  readonly isForHelm?: boolean;
}

/** An entry is a map, or the path or glob of files. One layer is returned for each map and document. */
export async function valuesFrom(entries: readonly TracedValue[], scope: ValuesScope): Promise<TracedValue[]> {
  const layersOf = async (entry: TracedValue): Promise<TracedValue[]> => {
    if (typeof entry.value !== "string") return [entry];
    const parse = scope.isForHelm ? parseValue : parseValues;
    const read = ([path, file]: [string, SourceFile]): Promise<TracedValue[]> => {
      if (path.endsWith(".hcl")) throw unresolvedAt(entry.trace([]), "values in HCL are not read");
      const own = path.endsWith(".gotmpl") ? { ...scope, folder: posix.dirname(path) } : undefined;
      return documentsFrom({ file, start: 0, text: file.text }, parse, own);
    };
    return (await Promise.all(filesOf(entry, scope).map(read))).flat();
  };
  const layers = (await inOrder(entries.map(layersOf))).flat();
  return layers.map(({ value, trace }) => ({ value: withoutReferences(value), trace }));
}

/** SOPS leaves a file's keys readable, so it is known which values a secret sets, though never to what. */
export async function secretsFrom(entries: readonly TracedValue[], scope: ValuesScope): Promise<TracedValue[]> {
  const layersOf = async (entry: TracedValue): Promise<TracedValue[]> => {
    const read = ([, file]: [string, SourceFile]): Promise<TracedValue[]> =>
      documentsFrom({ file, start: 0, text: file.text }, parseValues);
    const documents =
      typeof entry.value === "string" ? (await Promise.all(filesOf(entry, scope).map(read))).flat() : [entry];
    return documents.map((document) => ({
      value: mapScalars(withKeys(document, (key) => key !== "sops").value, (_, at) => placeholder("secret", at.join())),
      trace: () => entry.trace([]),
    }));
  };
  return (await inOrder(entries.map(layersOf))).flat();
}

/** Like `Promise.all`, but the error is that of the first item that fails, however long each one takes. */
export async function inOrder<Result>(pending: readonly Promise<Result>[]): Promise<Result[]> {
  return (await Promise.allSettled(pending)).map((result) => {
    if (result.status === "rejected") throw result.reason;
    return result.value;
  });
}

/** The files that an entry names. */
export function filesOf(
  entry: TracedValue,
  { folder, inputs, handler }: { folder: string; inputs: Inputs; handler: string },
): [string, SourceFile][] {
  const written = textAt(entry.value) ?? "";
  const cause = causeIn(written);
  if (cause) throw unresolvedAt(entry.trace([]), `this entry ${cause}`);
  const pattern = pathFrom(folder, written);
  if (pattern === undefined) throw unresolvedAt(entry.trace([]), "this entry names a file outside the repository");
  const paths = inputs.glob(pattern);
  if (paths.length === 0 && (handler || "Error") === "Error") throw new MissingFile(pattern, entry.trace([]));
  return paths.map((path) => {
    const file = inputs.read(path);
    if (!file) throw unresolvedAt(entry.trace([]), `${code(path)} cannot be read`);
    return [path, file];
  });
}

/** A reference for https://github.com/helmfile/vals, which ends at a `+` or with the text. */
const REFERENCE = /(?:secret)?ref\+[\w-]+:\/\/[^+\n]*\+?/g;

export function withoutReferences(value: Value): Value {
  return mapScalars(value, (scalar) =>
    typeof scalar === "string" ? scalar.replace(REFERENCE, (reference) => placeholder("secret", reference)) : scalar,
  );
}
