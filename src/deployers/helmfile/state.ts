// Loads a helmfile for one environment, with its parts and its bases:
// https://github.com/helmfile/helmfile/blob/v1.5.2/pkg/app/desired_state_file_loader.go
import { LIMITS } from "../../limits.js";
import { originAt } from "../../manifest/origin.js";
import type { TracedValue } from "../../manifest/traced-value.js";
import { listAt, type Mapping } from "../../manifest/value.js";
import type { SourceFile } from "../../source/file.js";
import { type Environment, environmentAfter, templateDataOf, withValues } from "./environment.js";
import type { Inputs } from "./inputs.js";
import { type Layers, listIn, withKeys } from "./layers.js";
import { isOldTemplate } from "./old-template.js";
import { documentsFrom, type Part } from "./template/evaluate.js";
import { CAUSES, unknownsIn, unresolvedAt } from "./unknown.js";
import { filesOf, inOrder } from "./values.js";
import { parseState } from "./yaml.js";

export interface State {
  readonly layers: Layers;
  readonly environment: Environment;
}

/** What a helmfile and its bases have in common. */
export interface Loading {
  /** The helmfile's folder. Paths in a base are relative to it too. */
  readonly folder: string;
  readonly inputs: Inputs;
  /** The `values` that a parent gives a nested helmfile. */
  readonly overrides: Mapping;
  /** Gets the `environments` of each part, even if the state then fails to load. */
  readonly declared: TracedValue[];
  /** Gets the path of each file that is loaded as a state. */
  readonly states: Set<string>;
  /** Shared with nested helmfiles, so that a circle ends. */
  readonly spent: { states: number };
}

export async function loadState(path: string, file: SourceFile, start: Environment, loading: Loading): Promise<State> {
  const { folder, inputs, overrides, declared, states, spent } = loading;
  states.add(path);
  if (++spent.states > LIMITS.helmfileStates)
    throw unresolvedAt(originAt(file, 0), `this helmfile loads more than ${LIMITS.helmfileStates} others, or itself`);
  const isOld = !path.endsWith(".gotmpl") && isOldTemplate(file);

  async function load(part: Part, before: Environment, seen: Environment): Promise<State> {
    const scope = isOld || path.endsWith(".gotmpl") ? { folder, inputs, data: templateDataOf(seen) } : undefined;
    const own = await documentsFrom(part, parseState, scope);
    declared.push(...own);
    const bases = listIn(own, "bases").flatMap((entry) => filesOf(entry, { folder, inputs, handler: "" }));
    const loaded = await inOrder(bases.map(([basePath, base]) => loadState(basePath, base, before, loading)));
    const layers = [...loaded.flatMap((base) => base.layers), ...own];
    return { layers, environment: await environmentAfter(layers, before, folder, inputs) };
  }

  let state: State = { layers: [], environment: start };
  for (const part of partsOf(file)) {
    const before = withValues(state.environment, overrides);
    let next = await load(part, before, before);
    // Before version 1, helmfile rendered a part twice, so that it could use the values that it declares itself.
    if (isOld || next.layers.some(mayLackOwnValues))
      next = await load(part, before, withValues(next.environment, overrides));
    const isReplaced = (key: string): boolean => next.layers.some(({ value }) => listAt(value, key).length > 0);
    const kept = state.layers.map((layer) => withKeys(layer, (key) => !isReplaced(key)));
    state = { layers: [...kept, ...next.layers], environment: next.environment };
  }
  return state;
}

function mayLackOwnValues({ value }: TracedValue): boolean {
  return unknownsIn(value).some(({ cause }) => cause === CAUSES.unset || cause === CAUSES.branch);
}

/** helmfile splits the text before it renders it. */
function partsOf(file: SourceFile): Part[] {
  let start = 0;
  return file.text.split(/(?<=\n---\r?\n)/).map((whole) => {
    const part = { file, start, text: whole.replace(/\r?\n---\r?\n$/, "") };
    start += whole.length;
    return part;
  });
}
