// The commands of GitLab CI's jobs: https://docs.gitlab.com/ci/yaml/
import { itemsOf, partOf, type TracedValue, tracedValueIn } from "../../manifest/traced-value.js";
import { listAt, type Mapping, mappingAt, textAt, type Value, valueAt } from "../../manifest/value.js";
import { textOf } from "../../render/files.js";
import { scalarAt } from "../../render/helm/release.js";
import { CHECKOUT, unknown, type Words } from "../../shell/words.js";
import { SourceFile } from "../../source/file.js";
import { folderOf } from "../../source/folders.js";
import { pathsMatching } from "../steps/files.js";
import { namesTest } from "../steps/test-names.js";
import { combinationsOf } from "./github-expressions.js";
import type { Run } from "./run.js";
import type { ScriptReader } from "./script-reader.js";
import { helmVersionOfImage } from "./tools.js";
import { scriptOf } from "./yaml-script.js";

const MAIN = ".gitlab-ci.yml";

/** GitLab's own limits. */
const MAX = { extends: 11, includes: 150 };

type Definitions = ReadonlyMap<string, TracedValue>;

export function gitlabRunsOf(reader: ScriptReader): Run[] {
  reader.entry = MAIN;
  const documents = documentsFrom(reader);
  const definitions: Definitions = new Map(
    documents.flatMap((document) => Object.keys(mappingAt(document.value)).map((key) => [key, partOf(document, key)])),
  );
  const globals = documents.map(({ value }) => valueAt(value, ["variables"]));
  return [...definitions.keys()].flatMap((name) => {
    const chain = name.startsWith(".") ? [] : chainOf(name, definitions, 0);
    const find = (key: string): TracedValue | undefined => {
      const owner = [definitions.get("default"), ...chain].findLast(
        (each) => valueAt(each?.value, [key]) !== undefined,
      );
      return owner ? partOf(owner, key) : definitions.get(key);
    };
    const own = chain.length > 0 ? find("script") : undefined;
    if (!own) return [];
    const scripts = [find("before_script"), own]
      .flatMap((lines) => (lines ? linesOf(lines, definitions, 0) : []))
      .map((line) => scriptOf(line));
    const [image, environment] = [find("image")?.value, find("environment")?.value];
    const given = {
      ...helmVersionOfImage(textAt(image) ?? textAt(image, "name")),
      CI_ENVIRONMENT_NAME: textAt(environment) ?? textAt(environment, "name") ?? "$CI_ENVIRONMENT_NAME",
      CI_PROJECT_DIR: CHECKOUT,
    };
    return matrixOf(find("parallel")?.value).map((matrix) => {
      const variables = variablesOf([
        given,
        ...globals,
        ...chain.map(({ value }) => valueAt(value, ["variables"])),
        matrix,
      ]);
      const commands = reader.read(scripts, { folder: CHECKOUT, variables });
      return { entry: MAIN, name, isForTests: environment === undefined && namesTest(name), commands };
    });
  });
}

/** The included files come first, because the file that includes them overrides them. */
function documentsFrom({ revision, reads }: ScriptReader): TracedValue[] {
  const paths = new Set([MAIN]);
  const documents: TracedValue[] = [];
  for (const path of paths) {
    const file = reads(path) && documents.length < MAX.includes ? revision.files.get(path) : undefined;
    if (!file) continue;
    // `!reference [.setup, script]` becomes a list that starts with that word. The text keeps its length and its lines.
    const text = textOf(file).replaceAll("!reference [", "[reference, ");
    const document = tracedValueIn(SourceFile.fromText(file.path, text));
    documents.unshift(document);
    for (const entry of [valueAt(document.value, ["include"])].flat())
      for (const match of pathsMatching(folderOf(textAt(entry) ?? textAt(entry, "local") ?? ""), revision))
        paths.add(match);
  }
  return documents;
}

/** A job after all that it extends. */
function chainOf(name: string, definitions: Definitions, depth: number): TracedValue[] {
  const job = definitions.get(name);
  if (!job || depth > MAX.extends) return [];
  const parents = [valueAt(job.value, ["extends"])].flat().flatMap((parent) => textAt(parent) ?? []);
  return [
    ...parents
      .slice(0, MAX.extends)
      .filter((parent) => parent !== name)
      .flatMap((parent) => chainOf(parent, definitions, depth + 1)),
    job,
  ];
}

function linesOf(lines: TracedValue, definitions: Definitions, depth: number): TracedValue[] {
  if (!Array.isArray(lines.value)) return [lines];
  if (depth > MAX.extends) return [];
  const [first, name = "", ...path] = lines.value.map((item) => textAt(item) ?? "");
  const referenced = first === "reference" ? definitions.get(name) : undefined;
  return (referenced ? [partOf(referenced, ...path)] : itemsOf(lines)).flatMap((each) =>
    linesOf(each, definitions, depth + 1),
  );
}

function matrixOf(parallel: Value | undefined): Mapping[] {
  const entries = listAt(parallel, "matrix").map((entry) =>
    Object.fromEntries(Object.entries(mappingAt(entry)).map(([name, values]) => [name, [values].flat()])),
  );
  return entries.length > 0 ? entries.flatMap(combinationsOf) : [{}];
}

/** A variable may refer to any other, wherever that is defined. */
function variablesOf(layers: readonly (Value | undefined)[]): Map<string, Words> {
  const written = new Map(
    layers.flatMap((layer) =>
      Object.entries(mappingAt(layer)).map(([name, value]) => [
        name,
        scalarAt(value) ?? scalarAt(value, "value") ?? "",
      ]),
    ),
  );
  const valueOf = (name: string, depth: number): string =>
    (depth < 3 ? written.get(name) : undefined)
      ?.slice(0, 500)
      .replace(/\$\{?(\w+)\}?/g, (_, other: string) => valueOf(other, depth + 1)) ?? unknown(name);
  return new Map([...written.keys()].map((name) => [name, [valueOf(name, 0)]]));
}
