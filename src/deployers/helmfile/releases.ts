// Works out a state's releases: what they inherit, and the templates in their settings.
// https://github.com/helmfile/helmfile/blob/v1.5.2/pkg/state/state_exec_tmpl.go
import { LIMITS } from "../../limits.js";
import { asValue, type Origin } from "../../manifest/origin.js";
import { itemsOf, partOf, type TracedValue } from "../../manifest/traced-value.js";
import { isMapping, type Mapping, mappingAt, textAt, valueAt } from "../../manifest/value.js";
import { code } from "../../words.js";
import { templateDataOf } from "./environment.js";
import type { Inputs } from "./inputs.js";
import { type Layers, listIn, settingIn, textIn, textsIn, withKeys } from "./layers.js";
import type { State } from "./state.js";
import { renderSetting, type Scope } from "./template/evaluate.js";
import { causeIn, GIVEN_NAMESPACE, unresolvedAt } from "./unknown.js";
import { inOrder } from "./values.js";
import { switchIn } from "./yaml.js";

export interface Release {
  /** The templates that it inherits, and last the release as it is written. */
  readonly layers: Layers;
  readonly origin: () => Origin;
  readonly name: string;
  /** Empty if the helmfile names none. */
  readonly namespace: string;
  readonly chart: string;
  readonly version: string;
  readonly kubeContext: string;
  readonly labels: Mapping;
  /** What the templates in its settings and values see. */
  readonly scope: Scope;
}

/** helmfile's own bound on settings that refer to each other. */
const PASSES = 6;

const TEMPLATED = ["name", "namespace", "chart", "version"] as const;

export async function releaseOf(written: TracedValue, state: State, folder: string, inputs: Inputs): Promise<Release> {
  const defaults = [textIn(state.layers, "defaultInherit"), ...textsIn(state.layers, "defaultInherit")];
  const layers = withTemplates(written, defaults.filter(Boolean), state.layers);
  const origin = (): Origin => asValue(written.trace(["name"]));
  const override = (key: string): string => textIn(state.layers, key);
  const ownContext = textIn(layers, "kubeContext") || textIn(state.layers, "helmDefaults", "kubeContext");
  const labels = [
    ...layers.map((layer) => partOf(layer, "labels")),
    ...state.layers.map((layer) => partOf(layer, "commonLabels")),
  ];
  const texts = new Map<string, string>([
    ...TEMPLATED.map((key) => [key, textIn(layers, key)] as const),
    ...labels.flatMap(({ value }) =>
      Object.entries(mappingAt(value)).map(([key, text]) => [`.${key}`, textAt(text) ?? ""] as const),
    ),
  ]);

  function releaseWith(settings: ReadonlyMap<string, string>, isFinal: boolean): Release {
    const [name = "", own = "", chart = "", version = ""] = TEMPLATED.map((key) => settings.get(key)?.trim());
    const Labels = Object.fromEntries(
      [...settings].flatMap(([key, text]) => (key.startsWith(".") ? [[key.slice(1), text]] : [])),
    );
    const namespace = (isFinal && override("namespace")) || own;
    const KubeContext = (isFinal && override("kubeContext")) || ownContext;
    const data = {
      ...templateDataOf(state.environment),
      Namespace: override("namespace") || GIVEN_NAMESPACE,
      KubeContext: override("kubeContext"),
      Chart: override("chart"),
      Release: {
        Name: name,
        Namespace: namespace || GIVEN_NAMESPACE,
        Chart: chart,
        ChartVersion: version,
        KubeContext,
        Labels,
      },
    };
    return {
      layers,
      origin,
      name,
      namespace: namespace === GIVEN_NAMESPACE ? "" : namespace,
      chart: override("chart") || chart || textIn(layers, "directory"),
      version,
      kubeContext:
        override("kubeContext") || textIn(layers, "kubeContext") || ownContext || state.environment.kubeContext,
      labels: Labels,
      scope: { folder, inputs, data },
    };
  }

  let settings = texts;
  for (let pass = 0; pass < PASSES; pass++) {
    const { scope } = releaseWith(settings, false);
    const render = async ([key, text]: [string, string]): Promise<[string, string]> => [
      key,
      await renderSetting(text, () => settingIn(layers, key)?.trace([]) ?? origin(), scope),
    ];
    const [before, after] = [settings, new Map(await inOrder([...texts].map(render)))];
    settings = after;
    const changed = [...after].filter(([key, text]) => text !== before.get(key));
    // If only the chart has changed, and to a final text, another pass would give the same.
    const isFinal = ([key, text]: [string, string]): boolean =>
      (key === "chart" || key === "version") && !text.includes("{{") && !causeIn(text);
    if (
      changed.every(isFinal) &&
      (changed.length === 0 || ![...texts.values()].some((text) => text.includes(".Chart")))
    )
      break;
  }
  return releaseWith(settings, true);
}

/** The templates that a release inherits, each after those that it inherits itself, and last the release. */
function withTemplates(release: TracedValue, defaults: readonly string[], state: Layers): Layers {
  let visits = 0;
  function layersOf(written: TracedValue, implied: readonly string[], chain: readonly string[]): Layers {
    const inherit = partOf(written, "inherit");
    const named = isMapping(inherit.value) ? [inherit] : itemsOf(inherit);
    const unnamed = implied
      .filter((name) => !named.some(({ value }) => textAt(value, "template") === name))
      .map((template): TracedValue => ({ value: { template }, trace: () => written.trace(["name"]) }));
    const inherited = [...unnamed, ...named].flatMap((entry) => {
      const name = textAt(entry.value, "template") ?? "";
      const template = settingIn(state, "templates", name);
      if (!template) throw unresolvedAt(entry.trace([]), `the template ${code(name)} is not defined`);
      if (chain.includes(name)) throw unresolvedAt(entry.trace([]), `the template ${code(name)} inherits itself`);
      if (++visits > LIMITS.nesting)
        throw unresolvedAt(release.trace([]), `this release inherits more than ${LIMITS.nesting} templates`);
      const excepted = textsIn([entry], "except");
      return layersOf(template, [], [...chain, name]).map((layer) => withKeys(layer, (key) => !excepted.includes(key)));
    });
    return [...inherited, written];
  }
  return layersOf(release, defaults, []);
}

/** `uninstalled` is removed by the next sync. A `skipped` release is left as it is. */
export async function statusOf(
  release: Release,
  selectors: readonly string[],
): Promise<"installed" | "uninstalled" | "skipped"> {
  const { layers, origin, scope } = release;
  const setting = async (key: string): Promise<string> => {
    const template = settingIn(layers, `${key}Template`);
    const written = template ?? settingIn(layers, key);
    const at = (): Origin => written?.trace([]) ?? origin();
    const text = textAt(written?.value) ?? "";
    return (template ? await renderSetting(text, at, scope) : text).trim();
  };
  const [condition = "", installed = ""] = await inOrder([setting("condition"), setting("installed")]);
  const enabled = condition === "" || (switchIn(condition) ?? valueAt(scope.data.Values, condition.split(".")));
  // A release that may or may not be installed is checked for the case that it is.
  const mayBeEnabled = enabled === true || causeIn(`${condition} ${textAt(enabled) ?? ""}`) !== undefined;
  if (!mayBeEnabled || !isSelected(release, selectors)) return "skipped";
  return switchIn(installed) === false ? "uninstalled" : "installed";
}

function isSelected({ name, namespace, chart, labels }: Release, selectors: readonly string[]): boolean {
  const all = { ...labels, name, namespace, chart: chart.split("/").at(-1) ?? "" };
  const holds = (term: string): boolean => {
    const [, key = "", negation, value] = /^(.*?)(!?)=(.*)$/s.exec(term.trim()) ?? [];
    return (textAt(all, key) === value) === (negation === "");
  };
  return selectors.length === 0 || selectors.some((selector) => selector.split(",").every(holds));
}

/** A setting that `helmDefaults` has too. */
export function optionOf({ layers }: Release, state: State, key: string): TracedValue | undefined {
  return settingIn(layers, key) ?? settingIn(state.layers, "helmDefaults", key);
}

export function entriesOf({ layers }: Release, ...keys: string[]): TracedValue[] {
  return keys.flatMap((key) => listIn(layers, key));
}
