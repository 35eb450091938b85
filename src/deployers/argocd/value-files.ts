// Finds and reads the files that a chart source names in `valueFiles` and `fileParameters`.
import { posix } from "node:path";
import { Minimatch } from "minimatch";
import { compareText, memoize } from "../../collections.js";
import { itemsOf, partOf, type TracedValue } from "../../manifest/traced-value.js";
import { textAt, valueAt } from "../../manifest/value.js";
import { pathFrom } from "../../render/kustomize/graph.js";
import { withoutCredentials } from "../../run/remote/permission.js";
import { folderOf } from "../../source/folders.js";
import type { PathSet } from "../../source/path-set.js";
import type { Revision } from "../../source/revision.js";
import { RenderError } from "../../units/not-checked.js";
import { code } from "../../words.js";

/** One file to read. */
export interface ValueFile {
  readonly entry: TracedValue;
  readonly path: string;
  /** The path is inside a remote chart, and not in this repository. */
  readonly isInChart: boolean;
}

export interface FileLocations {
  readonly revision: Revision;
  /** Absent for a remote chart. */
  readonly chartFolder?: string;
  /** The files of a remote chart, if it may be downloaded. */
  readonly chartPaths?: readonly string[];
  /** The `ref` names of the sources that are other repositories. */
  readonly externalRefs: readonly string[];
}

const URL_SCHEME = /^[\w+-]+:\/\//;

/** Braces alone do not make a glob for Argo CD. */
const isGlob = (path: string): boolean => /[*?[]/.test(path);

const globOf = memoize((pattern: string) => {
  const glob = new Minimatch(pattern, { dot: true, nocomment: true, nonegate: true, noext: true });
  const start = /^[^*?[{\\]*/.exec(pattern)?.[0] ?? "";
  return (path: string): boolean => path.startsWith(start) && glob.match(path);
});

/** Folders come in lexical order, and a folder's own files come before those of its subfolders. */
function matchesOf(pattern: string, paths: Iterable<string>): string[] {
  const keyOf = (path: string): string => `${path.split("/").slice(0, -1).join("\x01")}\0${posix.basename(path)}`;
  return [...paths].filter(globOf(pattern)).sort((a, b) => compareText(keyOf(a), keyOf(b)));
}

/**
 * The path of a values file in this repository, or nothing if the file is inside a remote chart. `$name/path` starts at
 * the root of the source whose `ref` is `name`.
 */
export function valueFilePath(written: string, chartFolder: string | undefined): string | undefined {
  if (/^\$\w[^/]*\//.test(written) || (written.startsWith("/") && chartFolder !== undefined))
    return folderOf(written.slice(written.indexOf("/")));
  return chartFolder === undefined ? undefined : pathFrom(chartFolder, written);
}

/** The files of this repository that a source reads besides its chart. */
export function inputsOf(
  source: TracedValue,
  revision: Revision,
  chartFolder?: string,
): { paths: () => string[]; dependsOn: (pathSet: PathSet) => boolean } {
  const patterns = [...itemsOf(source, "helm", "valueFiles"), ...fileParametersOf(source)].flatMap(
    ({ value }) => valueFilePath(textAt(value) ?? "", chartFolder) ?? [],
  );
  return {
    paths: () => patterns.flatMap((path) => (isGlob(path) ? matchesOf(path, revision.files.keys()) : path)),
    // A glob is matched against the given paths, because a deleted file is no longer in the revision.
    dependsOn: (pathSet) =>
      patterns.some((path) => (isGlob(path) ? pathSet.hasMatch(globOf(path)) : pathSet.hasFile(path))),
  };
}

function fileParametersOf(source: TracedValue): TracedValue[] {
  return itemsOf(source, "helm", "fileParameters").map((parameter) => partOf(parameter, "path"));
}

/** The files in git that the source fails without. `ref` names the source that has the file, if that is another. */
export function requiredFilesOf(
  source: TracedValue,
  { files }: Revision,
  chartFolder: string | undefined,
): { entry: TracedValue; path: string; exists: boolean; ref?: string }[] {
  const valueFiles = ignoresMissingFiles(source) ? [] : itemsOf(source, "helm", "valueFiles");
  return [...valueFiles, ...fileParametersOf(source)].flatMap((entry) => {
    const written = textAt(entry.value) ?? "";
    const path = written === "" || URL_SCHEME.test(written) ? undefined : valueFilePath(written, chartFolder);
    if (path === undefined) return [];
    const exists = isGlob(path) ? matchesOf(path, files.keys()).length > 0 : files.has(path);
    return { entry, path, exists, ref: /^\$(\w[^/]*)\//.exec(written)?.[1] };
  });
}

/** Throws if the file is somewhere that cannot be read from here. */
export function locate(entry: TracedValue, source: TracedValue, locations: FileLocations): ValueFile {
  const written = textAt(entry.value) ?? "";
  if (URL_SCHEME.test(written) || locations.externalRefs.some((ref) => written.startsWith(`$${ref}/`)))
    throw missingFile({ entry, isInChart: false }, source);
  const path = valueFilePath(written, locations.chartFolder);
  return { entry, path: path ?? folderOf(written), isInChart: path === undefined };
}

export function missingFile({ entry, isInChart }: Omit<ValueFile, "path">, source: TracedValue): RenderError {
  const name = code(withoutCredentials(textAt(entry.value) ?? ""));
  const reason = `the values file ${name} is not in ${isInChart ? "the chart" : "this repository"}`;
  return new RenderError(reason, "elsewhere", entry.trace([]), JSON.stringify(source.value));
}

/**
 * The source's values files, lowest priority first. Each file is used once, and one that is named outright keeps that
 * place even if an earlier glob matches it.
 */
export function valueFilesOf(source: TracedValue, locations: FileLocations): ValueFile[] {
  const listed = itemsOf(source, "helm", "valueFiles").map((entry) => locate(entry, source, locations));
  const keyOf = ({ path, isInChart }: ValueFile): string => `${isInChart} ${path}`;
  const named = new Set(listed.filter(({ path }) => !isGlob(path)).map(keyOf));
  const files = listed.flatMap((file) => {
    const candidates = file.isInChart ? locations.chartPaths : locations.revision.files.keys();
    if (!isGlob(file.path) || !candidates) return file;
    const matches = matchesOf(file.path, candidates).map((path) => ({ ...file, path }));
    if (matches.length === 0 && !ignoresMissingFiles(source)) throw missingFile(file, source);
    return matches.filter((match) => !named.has(keyOf(match)));
  });
  return [...new Map(files.map((file) => [keyOf(file), file])).values()];
}

export function ignoresMissingFiles(source: TracedValue): boolean {
  return valueAt(source.value, ["helm", "ignoreMissingValueFiles"]) === true;
}
