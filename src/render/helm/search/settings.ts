// A value that the search sets, and how to pass it to Helm.
import { compareText } from "../../../collections.js";
import {
  childrenOf,
  listAt,
  type Mapping,
  mappingAt,
  type Path,
  type Value,
  valueAt,
} from "../../../manifest/value.js";
import { shellWord } from "../../../words.js";
import type { ValueSetting } from "../../trial.js";
import type { Chart } from "../chart.js";
import type { Release } from "../command.js";
import type { ValueSet } from "../release-renderer.js";
import { generatedValues } from "../values.js";
import { APIS, FLAGS, IS_INSTALL, KUBE_VERSION } from "./expression.js";

/** Like `withValue`, but it makes and lengthens lists too. */
export function withSetting(root: Value | undefined, [step, ...rest]: Path, value: Value): Value {
  if (step === undefined) return value;
  const child = withSetting(valueAt(root, [step]), rest, value);
  return typeof step === "number" ? listAt(root).toSpliced(step, 1, child) : { ...mappingAt(root), [step]: child };
}

/** The release with these settings on top. `current` has its effective values. */
export function releaseWith(
  release: Release,
  chart: Chart,
  current: Mapping,
  settings: readonly ValueSetting[],
): Release {
  const overrides = settings.reduce<Value>((made, { path, value }) => {
    // Helm replaces a list whole, so its other items have to be repeated.
    const list = path.slice(
      0,
      Math.max(
        0,
        path.findIndex((step) => typeof step === "number"),
      ),
    );
    const needsList = list.length > 0 && valueAt(made, list) === undefined;
    return withSetting(needsList ? withSetting(made, list, valueAt(current, list) ?? []) : made, path, value);
  }, {});
  const { [FLAGS]: flags, ...values } = mappingAt(overrides);
  const apis = Object.entries(mappingAt(overrides, ...APIS));
  const kubeVersion = valueAt(overrides, KUBE_VERSION);
  return {
    ...release,
    values: [...release.values, generatedValues(chart, values)],
    ...(flags && {
      isUpgrade: valueAt(overrides, IS_INSTALL) !== true,
      kubeVersion: typeof kubeVersion === "string" ? kubeVersion : release.kubeVersion,
      apiVersions: apis.flatMap(([api, isServed]) => (isServed ? api : [])),
      absentApiVersions: apis.flatMap(([api, isServed]) => (isServed ? [] : api)),
    }),
  };
}

function leavesOf(path: Path, value: Value): { path: Path; value: Value }[] {
  const children = childrenOf(value);
  return children.length === 0
    ? [{ path, value }]
    : children.flatMap(([key, child]) => leavesOf([...path, key], child));
}

/** One flag of `helm template` for each scalar. The flag is empty for what Helm assumes anyway. */
function flagsOf(settings: readonly Pick<ValueSetting, "path" | "value">[]): { flag: string; argument: string }[] {
  const escaped = (text: string, special: RegExp): string => text.replace(special, "\\$&");
  return settings
    .toSorted((a, b) => compareText(a.path.join("."), b.path.join(".")))
    .flatMap((setting) => leavesOf(setting.path, setting.value))
    .map(({ path, value }) => {
      const text = typeof value === "string" ? value : JSON.stringify(value);
      if (path[0] === FLAGS) {
        if (path[1] === KUBE_VERSION[1]) return { flag: "--kube-version", argument: text };
        if (path[1] === IS_INSTALL[1]) return { flag: "", argument: "a first install" };
        return { flag: value ? "--api-versions" : "", argument: `${value ? "" : "no "}${String(path.at(-1))}` };
      }
      const steps = path.map((step) => (typeof step === "number" ? `[${step}]` : `.${escaped(step, /[\\.,=[]/g)}`));
      const key = steps.join("").slice(1);
      const isPlain =
        typeof value === "string" ? !/^(?:true|false|null|[-+]?\d+)$|^\{|\n/i.test(value) : /^\w+$/.test(text);
      return isPlain
        ? { flag: "--set", argument: `${key}=${escaped(text, /[\\,]/g)}` }
        : { flag: "--set-json", argument: `${key}=${JSON.stringify(value)}` };
    });
}

/** The settings as a finding names them, such as `autoscaling.enabled=true,debug=true`. */
export function labelOf(settings: readonly ValueSetting[]): string {
  return flagsOf(settings)
    .map(({ flag, argument }) => (/^--set|^$/.test(flag) ? argument : `${flag} ${argument}`))
    .join(",");
}

/** The command that prints the same objects. `release` has the settings already, and `apis` are those assumed served. */
export function commandOf(
  chart: Chart,
  release: Release,
  set: ValueSet,
  settings: readonly ValueSetting[],
  apis: readonly string[],
): string {
  // `--set` edits a list only if it comes from `--values`. Otherwise it replaces the list.
  const defaults =
    settings.some(({ path }) => path.some((step) => typeof step === "number")) && chart.files.get("values.yaml");
  // A value set's own values are left out, because they may be secret.
  const files = [...(defaults ? [defaults] : []), ...set.files];
  const words = [
    ...["helm", "template", release.name, chart.folder === "." ? "." : `./${chart.folder}`],
    ...(release.namespace === "default" ? [] : ["--namespace", release.namespace]),
    ...(release.isUpgrade ? ["--is-upgrade"] : []),
    ...apis.flatMap((api) => (release.absentApiVersions?.includes(api) ? [] : ["--api-versions", api])),
    ...files.flatMap(({ path }) => ["--values", path]),
    ...[...flagsOf(set.madeUp ?? []), ...flagsOf(settings)].flatMap(({ flag, argument }) =>
      flag ? [flag, argument] : [],
    ),
  ];
  return words.map(shellWord).join(" ");
}
