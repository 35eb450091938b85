// The files of GitLab CI's pipelines: https://docs.gitlab.com/ci/yaml/#include
import { type TracedValue, tracedValuesIn } from "../../manifest/traced-value.js";
import { mappingAt, textAt, type Value, valueAt } from "../../manifest/value.js";
import { textOf } from "../../render/files.js";
import { SourceFile } from "../../source/file.js";
import { folderOf } from "../../source/folders.js";
import type { Revision } from "../../source/revision.js";
import { pathsMatching } from "../steps/files.js";

export const MAIN = ".gitlab-ci.yml";

/** GitLab's own limit. */
const MAX_INCLUDES = 150;

/** The included files come first, because the file that includes them overrides them. */
export type Pipeline = readonly TracedValue[];

/** The main pipeline, and those that its jobs trigger. Call it through `revision.once`. */
export function pipelinesOf(revision: Revision): Pipeline[] {
  const main = pipelineFrom([MAIN], revision);
  const children = main
    .flatMap(({ value }) => Object.values(mappingAt(value)))
    .map((job) => localPathsIn(valueAt(job, ["trigger", "include"]), revision))
    .filter(({ length }) => length > 0);
  return [main, ...children.slice(0, MAX_INCLUDES).map((paths) => pipelineFrom(paths, revision))];
}

export function gitlabFilesOf(revision: Revision): string[] {
  return revision.once(pipelinesOf).flatMap((pipeline) => pipeline.map(({ trace }) => trace([]).file.path));
}

function pipelineFrom(first: readonly string[], revision: Revision): Pipeline {
  const paths = new Set(first);
  const documents: TracedValue[] = [];
  for (const path of paths) {
    const file = documents.length < MAX_INCLUDES ? revision.files.get(path) : undefined;
    if (!file) continue;
    // `!reference [.setup, script]` becomes a list that starts with that word. The text keeps its length and its lines.
    const text = textOf(file).replaceAll("!reference [", "[reference, ");
    // A file with inputs has them in a document of their own, before its jobs.
    const document = tracedValuesIn(SourceFile.fromText(file.path, text)).at(-1);
    if (!document) continue;
    documents.unshift(document);
    for (const included of localPathsIn(valueAt(document.value, ["include"]), revision)) paths.add(included);
  }
  return documents;
}

function localPathsIn(include: Value | undefined, revision: Revision): string[] {
  return [include]
    .flat()
    .flatMap((entry) => textAt(entry) ?? textAt(entry, "local") ?? [])
    .flatMap((pattern) => pathsMatching(folderOf(pattern), revision));
}
