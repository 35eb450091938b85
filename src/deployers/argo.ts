// https://argo-cd.readthedocs.io/en/stable/user-guide/sync-options/ and .../diffing/
import { minimatch } from "minimatch";
import { groupOf } from "../kubernetes/kinds.js";
import { ParseError, parseValue } from "../manifest/parse.js";
import { type Manifest, titleOf } from "../manifest/unit.js";
import {
  childrenOf,
  listAt,
  type Mapping,
  mappingAt,
  type Path,
  textAt,
  type Value,
  valueAt,
} from "../manifest/value.js";
import { syncOptionsIn, withSyncOptions } from "./annotations.js";
import type { Detected, Treatment } from "./deployer.js";
import { jqCovers, pointerCovers } from "./field-selectors.js";

/** `spec` is the Application's. `settings` is the data of each `argocd-cm` in the repository. */
export function argoDeployer(spec: Value, declaredBy: Manifest, settings: readonly Mapping[]): Detected {
  const options = syncOptionsIn(listAt(spec, "syncPolicy", "syncOptions"));
  const entries = [...listAt(spec, "ignoreDifferences"), ...settings.flatMap(ignoresIn)];
  const hidesAggregatedRules = settings.some(
    (data) => valueAt(parsed(data["resource.compareoptions"]), ["ignoreAggregatedRoles"]) === true,
  );
  const treatmentOf = (manifest: Manifest, path: Path, manager?: string): Treatment | undefined => {
    if (entries.some((entry) => selects(entry, manifest) && covers(entry, manifest, path, manager)))
      return options.has("RespectIgnoreDifferences=true") ? "kept" : "hidden";
    return hidesAggregatedRules && manifest.body.aggregationRule && path[0] === "rules" ? "hidden" : undefined;
  };
  return withSyncOptions<Detected>(
    {
      applier: "argocd",
      fieldManager: "argocd-controller",
      reason: `Argo CD's ${titleOf(declaredBy)}`,
      declaredBy,
      treatmentOf,
    },
    options,
  );
}

function selects(entry: Value, { groupKind, kind, name, namespace }: Manifest): boolean {
  const fits = (key: string, text: string, absent: string): boolean => {
    const pattern = textAt(entry, key) || absent;
    return pattern === text || pattern === "*" || minimatch(text, pattern);
  };
  return (
    fits("group", groupOf(groupKind), "") &&
    fits("kind", kind, "") &&
    fits("name", name, "*") &&
    (namespace === "" || fits("namespace", namespace, "*"))
  );
}

function covers(entry: Value, { body }: Manifest, path: Path, manager: string | undefined): boolean {
  return (
    listAt(entry, "jsonPointers").some((pointer) => pointerCovers(pointer, path)) ||
    listAt(entry, "jqPathExpressions").some((expression) => jqCovers(textAt(expression) ?? "", body, path)) ||
    (manager !== undefined && listAt(entry, "managedFieldsManagers").includes(manager))
  );
}

function parsed(text: Value | undefined): Value {
  try {
    return parseValue(textAt(text) ?? "");
  } catch (error) {
    if (error instanceof ParseError) return null;
    throw error;
  }
}

function ignoresIn(data: Mapping): Value[] {
  const entryOf = (groupKind: string, rules: Value | undefined): Value => {
    const [kind = "", group = ""] = groupKind === "all" ? ["*", "*"] : groupKind.split(/[_/]/).reverse();
    return { ...mappingAt(parsed(rules)), group, kind };
  };
  const prefix = "resource.customizations.ignoreDifferences.";
  return [
    ...Object.entries(data).flatMap(([key, rules]) =>
      key.startsWith(prefix) ? [entryOf(key.slice(prefix.length), rules)] : [],
    ),
    ...childrenOf(parsed(data["resource.customizations"])).map(([key, settings]) =>
      entryOf(String(key), valueAt(settings, ["ignoreDifferences"])),
    ),
  ];
}
