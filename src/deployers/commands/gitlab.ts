// The commands of GitLab CI's jobs: https://docs.gitlab.com/ci/yaml/
import { itemsOf, partOf, type TracedValue } from "../../manifest/traced-value.js";
import { listAt, type Mapping, mappingAt, textAt, type Value, valueAt } from "../../manifest/value.js";
import { scalarAt } from "../../render/helm/release.js";
import { CHECKOUT, unknown, type Words } from "../../shell/words.js";
import { namesTest } from "../steps/test-names.js";
import { combinationsOf } from "./github-expressions.js";
import { MAIN, type Pipeline, pipelinesOf } from "./gitlab-files.js";
import type { Run } from "./run.js";
import type { ScriptReader } from "./script-reader.js";
import { helmVersionOfImage } from "./tools.js";
import { scriptOf } from "./yaml-script.js";

/** A job is read once for each combination of its matrix and its rules. */
const MAX = { variants: 200, rules: 10, parents: 100 };

type Definitions = ReadonlyMap<string, TracedValue>;

/** `mayLeadToDeploy` is a quick test of a script's text. */
export function gitlabRunsOf(reader: ScriptReader, mayLeadToDeploy: (text: string) => boolean): Run[] {
  reader.entry = MAIN;
  return reader.revision.once(pipelinesOf).flatMap((pipeline) => {
    const read = pipeline.filter(({ trace }) => reader.reads(trace([]).file.path));
    return read.some(({ trace }) => mayLeadToDeploy(trace([]).file.text)) ? runsOf(read, reader) : [];
  });
}

function runsOf(pipeline: Pipeline, reader: ScriptReader): Run[] {
  const definitions: Definitions = new Map(
    pipeline.flatMap((document) => Object.keys(mappingAt(document.value)).map((key) => [key, partOf(document, key)])),
  );
  const globals = pipeline.map(({ value }) => valueAt(value, ["variables"]));
  const ofWorkflow = variablesOfRules(valueAt(definitions.get("workflow")?.value, ["rules"]));
  return [...definitions.keys()].flatMap((name) => {
    const chain = name.startsWith(".") ? [] : chainOf(name, definitions);
    const find = (key: string): TracedValue | undefined => {
      const owner = [definitions.get("default"), ...chain].findLast(
        (each) => valueAt(each?.value, [key]) !== undefined,
      );
      return owner ? partOf(owner, key) : definitions.get(key);
    };
    const own = chain.length > 0 ? find("script") : undefined;
    if (!own) return [];
    const scripts = [find("before_script"), own]
      .flatMap((lines) => (lines ? linesOf(lines, definitions, new Set()) : []))
      .map((line) => scriptOf(line));
    const [image, environment] = [find("image")?.value, find("environment")?.value];
    const environmentName = textAt(environment) ?? textAt(environment, "name") ?? "$CI_ENVIRONMENT_NAME";
    const given = {
      ...helmVersionOfImage(textAt(image) ?? textAt(image, "name")),
      CI_ENVIRONMENT_NAME: environmentName,
      ...(/^[a-z][a-z\d-]{0,23}$/.test(environmentName) && { CI_ENVIRONMENT_SLUG: environmentName }),
      CI_JOB_NAME: name,
      CI_PROJECT_DIR: CHECKOUT,
    };
    const ofJob = chain.map(({ value }) => valueAt(value, ["variables"]));
    const variants = ofWorkflow.flatMap((outer) =>
      variablesOfRules(find("rules")?.value).flatMap((inner) =>
        matrixOf(find("parallel")?.value).map((matrix) => [given, ...globals, outer, ...ofJob, inner, matrix]),
      ),
    );
    const isForTests = environment === undefined && namesTest(name);
    return variants.slice(0, MAX.variants).map((layers) => {
      const commands = reader.read(scripts, { folder: CHECKOUT, variables: variablesOf(layers) });
      return { entry: MAIN, name, isForTests, commands };
    });
  });
}

/** The variables of each rule under which a job or a pipeline runs. */
function variablesOfRules(rules: Value | undefined): Mapping[] {
  const sets = listAt(rules)
    .filter((rule) => textAt(rule, "when") !== "never")
    .map((rule) => mappingAt(rule, "variables"));
  const distinct = new Map(sets.map((set) => [JSON.stringify(set), set]));
  return distinct.size > 0 ? [...distinct.values()].slice(0, MAX.rules) : [{}];
}

/** A job after all that it extends, each once. */
function chainOf(name: string, definitions: Definitions, seen = new Set<string>()): TracedValue[] {
  const job = definitions.get(name);
  if (!job || seen.has(name) || seen.size > MAX.parents) return [];
  seen.add(name);
  const parents = [valueAt(job.value, ["extends"])].flat().flatMap((parent) => textAt(parent) ?? []);
  return [...parents.flatMap((parent) => chainOf(parent, definitions, seen)), job];
}

/** `followed` has the references that have been followed, because they can refer to each other. */
function linesOf(lines: TracedValue, definitions: Definitions, followed: Set<string>): TracedValue[] {
  if (!Array.isArray(lines.value)) return [lines];
  const words = lines.value.map((item) => textAt(item) ?? "");
  const [first, name = "", ...path] = words;
  const referenced = first === "reference" ? definitions.get(name) : undefined;
  if (!referenced) return itemsOf(lines).flatMap((each) => linesOf(each, definitions, followed));
  if (followed.has(words.join())) return [];
  return linesOf(partOf(referenced, ...path), definitions, followed.add(words.join()));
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
