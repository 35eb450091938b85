// What helmfile does to a chart's output before Helm sends it.
import type { TracedValue } from "../../manifest/traced-value.js";
import { valueAt } from "../../manifest/value.js";
import { postRender } from "../../render/kustomize/post-render.js";
import type { RenderOutput } from "../../render/rendered-document.js";
import type { Sandbox } from "../../run/sandbox.js";
import { RenderError } from "../../units/not-checked.js";
import { settingIn } from "./layers.js";
import { valuesScopeOf } from "./release-values.js";
import { entriesOf, optionOf, type Release } from "./releases.js";
import type { State } from "./state.js";
import { unresolvedAt } from "./unknown.js";
import { valuesFrom } from "./values.js";

/** The release's patches, as entries of a kustomization's `patches`. */
export async function patchesOf(release: Release, state: State): Promise<TracedValue[]> {
  const read = (key: string): Promise<TracedValue[]> =>
    valuesFrom(entriesOf(release, key), valuesScopeOf(release, state));
  const merges = (await read("strategicMergePatches")).map(({ value, trace }) => ({
    value: { patch: JSON.stringify(value) },
    trace: () => trace([]),
  }));
  const operations = (await read("jsonPatches")).map(({ value, trace }) => ({
    value: { target: valueAt(value, ["target"]) ?? null, patch: JSON.stringify(valueAt(value, ["patch"]) ?? []) },
    trace: () => trace([]),
  }));
  return [...merges, ...operations];
}

export async function withPatches(
  output: RenderOutput,
  patches: readonly TracedValue[],
  sandbox: Sandbox,
): Promise<RenderOutput> {
  const [first] = patches;
  if (!first) return output;
  const renderer: TracedValue = {
    value: { kustomize: { patches: patches.map(({ value }) => value) } },
    trace: ([, , index]) => (patches[Number(index)] ?? first).trace([]),
  };
  try {
    return { ...output, outputs: await postRender(output.outputs, [renderer], sandbox) };
  } catch (error) {
    if (!(error instanceof RenderError) || error.type !== "failed") throw error;
    throw unresolvedAt(first.trace([]), "Kustomize cannot apply the release's patches to what its chart prints here");
  }
}

/** The settings that change the objects and are not applied here, each with its name. */
export function unappliedSettingsOf(release: Release, state: State): [string, TracedValue][] {
  const settings = {
    postRenderer: optionOf(release, state, "postRenderer"),
    transformers: entriesOf(release, "transformers")[0],
    dependencies: entriesOf(release, "dependencies")[0],
    forceNamespace: settingIn(release.layers, "forceNamespace"),
  };
  return Object.entries(settings).flatMap(([key, setting]) => (setting ? [[key, setting]] : []));
}
