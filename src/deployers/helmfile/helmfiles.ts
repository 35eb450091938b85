// Finds the helmfiles that someone runs, and loads each with those that it nests, once for each of its environments.
import { posix } from "node:path";
import { groupBy, memoize } from "../../collections.js";
import { itemsOf, partOf, type TracedValue } from "../../manifest/traced-value.js";
import { type Mapping, mappingAt, textAt, valueAt } from "../../manifest/value.js";
import { textOf } from "../../render/files.js";
import { effectiveValues } from "../../render/helm/values.js";
import type { Tree } from "../../run/context.js";
import type { SourceFile } from "../../source/file.js";
import { RenderError } from "../../units/not-checked.js";
import { type CommandLine, commandLineFor, helmfileCommandsIn } from "./command-line.js";
import { emptyEnvironment, type Environment, stateValuesOf, templateDataOf } from "./environment.js";
import { filesNamedIn, Inputs, pathFrom, STATE_FILE } from "./inputs.js";
import { type Layers, listIn, textIn, textsIn, withKeys } from "./layers.js";
import { loadState, type State } from "./state.js";
import { filesOf, inOrder, valuesFrom } from "./values.js";
import { switchIn } from "./yaml.js";

/** One helmfile in one environment. */
export interface Helmfile {
  readonly path: string;
  readonly file: SourceFile;
  /** The file or folder that helmfile is run on. */
  readonly root: string;
  readonly environment: string;
  readonly inputs: Inputs;
  /** A release must match one of these, if there are any. */
  readonly selectors: readonly string[];
  readonly commandLine: CommandLine;
  readonly state: State | RenderError;
}

/** What a helmfile gets from the one that nests it. */
interface Parent extends Pick<Helmfile, "root" | "inputs" | "selectors"> {
  readonly environment: Environment;
  /** The values of its entry in `helmfiles`, or of the command line. */
  readonly overrides?: Mapping;
  readonly inherited: Layers;
  readonly spent: { states: number };
}

/** A run of helmfile on one file. `states` lists the files that it loads as bases or as nested helmfiles. */
interface Run {
  readonly helmfiles: readonly Helmfile[];
  readonly states: ReadonlySet<string>;
  readonly declared: Layers;
}

const DEFAULT = "default";
/** A template may declare some environments only if it is given another than `default`. */
const ANY_NAME = "any-environment";

export async function helmfilesIn(tree: Tree): Promise<Helmfile[]> {
  const commands = helmfileCommandsIn(tree);
  const runsOf = async (path: string): Promise<{ path: string; hasEnvironments: boolean; runs: Run[] }> => {
    const own = commands.filter(({ paths }) => paths.includes(path));
    const runIn = memoize((name: string) => run(path, name, commandLineFor(name, own), tree));
    const declared = (await Promise.all([runIn(DEFAULT), runIn(ANY_NAME)])).flatMap((each) => each.declared);
    const names = environmentsOf(declared, posix.dirname(path), tree);
    const named = own.flatMap(({ environment }) => environment ?? []);
    // `default` always exists, but where others are declared and it is not, nobody is likely to deploy it.
    const deployed = new Set([...(names.length > 0 ? names : [DEFAULT]), ...named]);
    return {
      path,
      hasEnvironments: names.length > 0,
      runs: await Promise.all([...deployed].map((name) => runIn(name))),
    };
  };
  const starts = new Set([...pathsNamedLikeHelmfiles(tree), ...commands.flatMap(({ paths }) => paths)]);
  const all = await Promise.all([...starts].filter((path) => tree.reads(path)).map(runsOf));
  const uses = all.flatMap((user) => user.runs.flatMap(({ states }) => [...states].map((path) => ({ path, user }))));
  const usersOf = groupBy(uses, ({ path }) => path);
  return all.flatMap(({ path, runs }) => {
    const users = (usersOf.get(path) ?? []).map(({ user }) => user).filter((user) => user.path !== path);
    const helmfiles = runs.flatMap((each) => each.helmfiles);
    // A parent without environments runs only in `default`, so the other environments are run on the file itself.
    if (users.some(({ hasEnvironments }) => hasEnvironments)) return [];
    return helmfiles.filter(({ environment }) => users.length === 0 || environment !== DEFAULT);
  });
}

function namesIn(layers: Layers): string[] {
  return layers.flatMap(({ value }) => Object.keys(mappingAt(value, "environments")));
}

/** A helmfile may declare whichever environment it is given. Those that have a values file are then taken. */
function environmentsOf(layers: Layers, folder: string, tree: Tree): string[] {
  const found = textsIn(layers, "environments", ANY_NAME, "values").flatMap((written) => {
    const parts = pathFrom(folder, written)?.split(ANY_NAME) ?? [];
    const [before = "", after = ""] = parts;
    const paths = parts.length > 1 && !/[*?[]/.test(written) ? new Inputs(tree).glob(parts.join("*")) : [];
    return paths.map((path) => path.slice(before.length, path.indexOf(after, before.length + 1)));
  });
  const written = namesIn(layers).filter((name) => name !== ANY_NAME && (found.length === 0 || name !== DEFAULT));
  return [...new Set([...written, ...found])];
}

async function run(start: string, name: string, commandLine: CommandLine, tree: Tree): Promise<Run> {
  const [states, declaredAtRoot] = [new Set<string>(), [] as TracedValue[]];

  async function load(path: string, file: SourceFile, parent: Parent, declared: TracedValue[]): Promise<Helmfile[]> {
    const { root, selectors, overrides, spent } = parent;
    const [folder, inputs] = [posix.dirname(path), parent.inputs.branch()];
    const common = { path, file, root, environment: name, inputs, selectors, commandLine };
    inputs.read(path);
    const failed = (error: unknown): Helmfile[] => {
      if (!(error instanceof RenderError)) throw error;
      // What it would have loaded is not meant to be run by itself.
      for (const named of filesNamedIn(path, file, inputs)) states.add(named);
      return [{ ...common, state: error }];
    };
    const loading = { folder, inputs, overrides: overrides ?? {}, declared, states, spent };
    const loaded = await loadState(path, file, parent.environment, loading).catch(failed);
    const names = namesIn(declared);
    const isGiven = overrides !== undefined || parent.inherited.length > 0;
    // helmfile passes over a file that lacks the environment.
    if (name !== DEFAULT && !names.includes(name) && (names.length > 0 || !isGiven)) return [];
    if (Array.isArray(loaded)) return loaded;
    const state = { ...loaded, layers: [...parent.inherited, ...loaded.layers] };

    async function nested(entry: TracedValue): Promise<Helmfile[]> {
      const own = inputs.branch();
      const handler = textIn(state.layers, "missingFileHandler");
      const files = statesAt(typeof entry.value === "string" ? entry : partOf(entry, "path"), folder, own, handler);
      const entries = itemsOf(entry, "values");
      const data = templateDataOf(emptyEnvironment(name));
      const inherits = textsIn([entry], "inherits");
      const keepsSelectors =
        !valueAt(entry.value, ["selectors"]) || switchIn(valueAt(entry.value, ["selectorsInherited"]));
      const child: Parent = {
        root,
        inputs: own,
        spent,
        selectors: keepsSelectors ? selectors : textsIn([entry], "selectors"),
        environment: inherits.includes("environments") ? state.environment : emptyEnvironment(name),
        inherited:
          inherits.length > 0 ? state.layers.map((layer) => withKeys(layer, (key) => inherits.includes(key))) : [],
        overrides:
          entries.length > 0
            ? effectiveValues(await valuesFrom(entries, { folder, inputs: own, handler: "", data }))
            : undefined,
      };
      return (await inOrder(files.map(([each, content]) => load(each, content, child, [])))).flat();
    }
    const children = await inOrder(listIn(state.layers, "helmfiles").map((entry) => nested(entry).catch(failed)));
    return [...children.flat(), { ...common, state }];
  }

  const inFolder = posix.basename(posix.dirname(start)) === "helmfile.d";
  const inputs = new Inputs(tree);
  const parent: Parent = {
    root: inFolder ? posix.dirname(start) : start,
    inputs,
    overrides: await stateValuesOf(commandLine, name, posix.dirname(start), inputs),
    selectors: [],
    environment: emptyEnvironment(name),
    inherited: [],
    spent: { states: 0 },
  };
  const file = tree.revision.files.get(start);
  return { helmfiles: file ? await load(start, file, parent, declaredAtRoot) : [], states, declared: declaredAtRoot };
}

/** An entry of `helmfiles` names a file, a glob or a folder. */
function statesAt(entry: TracedValue, folder: string, inputs: Inputs, handler: string): [string, SourceFile][] {
  const written = textAt(entry.value) ?? "";
  const path = pathFrom(folder, written);
  // Each child reads only its own file.
  const scope = { folder, inputs: inputs.branch(), handler };
  if (path === undefined || !inputs.tree.revision.hasFolder(path)) return filesOf(entry, scope);
  return filesOf({ ...entry, value: `${written}/*.y*ml*` }, scope).filter(([name]) => STATE_FILE.test(name));
}

/** Unless a command names it, only its name tells a helmfile from other YAML without reading every file. */
function pathsNamedLikeHelmfiles({ revision, reads }: Tree): string[] {
  const paths: string[] = [];
  for (const [path, file] of revision.files) {
    const isNamedSo = path.includes("elmfile") && STATE_FILE.test(path) && reads(path);
    if (isNamedSo && /^\ufeff?(?:releases|helmfiles|bases):/m.test(textOf(file))) paths.push(path);
  }
  return paths;
}
