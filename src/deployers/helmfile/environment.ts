// An environment's values, and how helmfile layers them: https://github.com/helmfile/helmfile/blob/v1.5.2/pkg/state/create.go
import type { TracedValue } from "../../manifest/traced-value.js";
import { isMapping, type Mapping, mappingAt, type Value, valueAt } from "../../manifest/value.js";
import { withAssignment, withStringAssignment } from "../../render/helm/release.js";
import { effectiveValues, mergeValues } from "../../render/helm/values.js";
import { RenderError } from "../../units/not-checked.js";
import type { CommandLine } from "./command-line.js";
import type { Inputs } from "./inputs.js";
import { type Layers, listIn, textIn } from "./layers.js";
import { GIVEN_NAMESPACE } from "./unknown.js";
import { inOrder, secretsFrom, valuesFrom, type ValuesScope } from "./values.js";

export interface Environment {
  readonly name: string;
  readonly kubeContext: string;
  /** The state's own `values`, which those of the environment override. */
  readonly defaults: Mapping;
  readonly values: Mapping;
}

export function emptyEnvironment(name: string): Environment {
  return { name, kubeContext: "", defaults: {}, values: {} };
}

/** What every template sees. */
export function templateDataOf({ name, kubeContext, defaults, values }: Environment): Mapping {
  const merged = overlaid(defaults, values);
  const environment = { Name: name, KubeContext: kubeContext, Values: values, Defaults: defaults };
  return { Environment: environment, Namespace: GIVEN_NAMESPACE, Values: merged, StateValues: merged };
}

export function withValues(environment: Environment, values: Mapping): Environment {
  return { ...environment, values: mappingAt(overlaid(environment.values, values)) };
}

/** What `--state-values-file` and `--state-values-set` give. Nested helmfiles do not get it. */
export async function stateValuesOf(
  { stateFiles, assignments }: CommandLine,
  name: string,
  folder: string,
  inputs: Inputs,
): Promise<Mapping | undefined> {
  const scope = { folder, inputs, handler: "Warn", data: templateDataOf(emptyEnvironment(name)) };
  // An earlier step often writes such a file. Each key that a template then lacks is a gap of its own.
  const unread = (error: unknown): [] => {
    if (error instanceof RenderError) return [];
    throw error;
  };
  let layers = (await Promise.all(stateFiles.map((entry) => valuesFrom([entry], scope).catch(unread)))).flat();
  for (const { flag, key, text } of assignments) {
    if (flag === "state-values-set") layers = withAssignment(layers, key, text, false);
    if (flag === "state-values-set-string") layers = withStringAssignment(layers, key, text);
  }
  return layers.length > 0 ? effectiveValues(layers) : undefined;
}

/** Adds what one part of a state says to what the earlier parts did. */
export async function environmentAfter(
  part: Layers,
  earlier: Environment,
  folder: string,
  inputs: Inputs,
): Promise<Environment> {
  const at = ["environments", earlier.name];
  const handler = textIn(part, ...at, "missingFileHandler");
  const scope = { folder, inputs, handler, data: templateDataOf(earlier) };
  const entries = listIn(part, ...at, "values");
  const isFallback = textIn(part, ...at, "mergeStrategy") === "fallback";
  const [values = [], secrets = [], defaults = []] = await inOrder([
    isFallback ? fallbacksFrom(entries, earlier, scope) : valuesFrom(entries, scope),
    secretsFrom(listIn(part, ...at, "secrets"), { ...scope, handler: handler || textIn(part, "missingFileHandler") }),
    valuesFrom(listIn(part, "values"), { ...scope, handler: "" }),
  ]);
  return {
    ...withValues(earlier, effectiveValues([...values, ...secrets])),
    kubeContext: earlier.kubeContext || textIn(part, ...at, "kubeContext"),
    defaults: mappingAt(mergeValues(earlier.defaults, effectiveValues(defaults))),
  };
}

/** With this strategy the earlier entry wins, and each template sees the entries before it. */
async function fallbacksFrom(entries: Layers, earlier: Environment, scope: ValuesScope): Promise<TracedValue[]> {
  const layers: TracedValue[] = [];
  for (const entry of entries) {
    const data = templateDataOf({ ...earlier, values: mappingAt(overlaid(effectiveValues(layers), earlier.values)) });
    layers.unshift(...(await valuesFrom([entry], { ...scope, data })).reverse());
  }
  return layers;
}

/** Unlike in Helm's merge, a null leaves the earlier value, and a list that has a null is merged item by item. */
function overlaid(base: Value | undefined, override: Value): Value {
  if (override === null) return base ?? null;
  if (Array.isArray(base) && Array.isArray(override) && override.includes(null)) {
    const length = Math.max(base.length, override.length);
    return Array.from({ length }, (_, index) => overlaid(base[index], override[index] ?? null));
  }
  if (!isMapping(base) || !isMapping(override)) return override;
  const entries = Object.entries(override).map(([key, value]) => [key, overlaid(valueAt(base, [key]), value)] as const);
  return { ...base, ...Object.fromEntries(entries) };
}
