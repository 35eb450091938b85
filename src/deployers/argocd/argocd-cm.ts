// The settings in `argocd-cm` that hold for every Application.
import { memoizeWeakly } from "../../collections.js";
import { ParseError, parseValue } from "../../manifest/parse.js";
import { tracedValuesIn } from "../../manifest/traced-value.js";
import { childrenOf, isMapping, type Mapping, mappingAt, textAt, type Value, valueAt } from "../../manifest/value.js";
import { textOf } from "../../render/files.js";
import type { Tree } from "../../run/context.js";
import type { SourceFile } from "../../source/file.js";
import { repositoryIndexOf } from "../repository-index.js";

const ARGO_SETTING = /resource\.(?:customizations|compareoptions)/;

const IGNORE_PREFIX = "resource.customizations.ignoreDifferences.";

/** A key of `argocd-cmd-params-cm`. It is also written in the values of Argo CD's chart, and as a generator's literal. */
const SERVER_SIDE_DIFF = /(?<=^[ \t"'-]*)controller\.diff\.server\.side["']?[:=] *["']?true/m;

function turnsOnServerSideDiff(file: SourceFile): boolean {
  return textOf(file).includes("controller.diff.server.side") && SERVER_SIDE_DIFF.test(textOf(file));
}

export const mentionsArgoSetting = memoizeWeakly(
  (file: SourceFile) => ARGO_SETTING.test(textOf(file)) || turnsOnServerSideDiff(file),
);

export interface ArgoSettings {
  /** In the form of an Application's `ignoreDifferences`. */
  readonly ignores: Value[];
  readonly hidesAggregatedRules: boolean;
  readonly diffsOnServer: boolean;
}

/** Searches every YAML file, because the settings may also be in the values of Argo CD's chart or in `extraConfig`. */
export function argoSettingsIn(tree: Tree): ArgoSettings {
  const files = repositoryIndexOf(tree)
    .files.map(([, file]) => file)
    .filter(mentionsArgoSetting);
  const data = files.flatMap(tracedValuesIn).flatMap(({ value }) => settingsWithin(value));
  return {
    ignores: data.flatMap(ignoresIn),
    diffsOnServer: files.some(turnsOnServerSideDiff),
    hidesAggregatedRules: data.some(
      (settings) => valueAt(parseSetting(settings["resource.compareoptions"]), ["ignoreAggregatedRoles"]) === true,
    ),
  };
}

function settingsWithin(value: Value): Mapping[] {
  if (textAt(value, "kind") === "ConfigMap" && textAt(value, "metadata", "name") !== "argocd-cm") return [];
  if (isMapping(value) && Object.keys(value).some((key) => ARGO_SETTING.test(key))) return [value];
  return childrenOf(value).flatMap(([, child]) => settingsWithin(child));
}

function parseSetting(text: Value | undefined): Value {
  try {
    return parseValue(textAt(text) ?? "");
  } catch (error) {
    if (error instanceof ParseError) return null;
    throw error;
  }
}

function ignoresIn(data: Mapping): Value[] {
  const entryOf = (groupKind: string, rules: Value | undefined): Value[] => {
    const [kind = "", group = ""] = groupKind === "all" ? ["*", "*"] : groupKind.split(/[_/]/).reverse();
    return rules === undefined ? [] : [{ ...mappingAt(parseSetting(rules)), group, kind }];
  };
  return [
    ...Object.entries(data).flatMap(([key, rules]) =>
      key.startsWith(IGNORE_PREFIX) ? entryOf(key.slice(IGNORE_PREFIX.length), rules) : [],
    ),
    ...childrenOf(parseSetting(data["resource.customizations"])).flatMap(([key, settings]) =>
      entryOf(String(key), valueAt(settings, ["ignoreDifferences"])),
    ),
  ];
}
