import { lazy } from "../../collections.js";
import { textAt, type Value, valueAt } from "../../manifest/value.js";
import { candidatesIn, mentions } from "../../render/files.js";
import type { RunContext } from "../../run/context.js";
import { SourceFile } from "../../source/file.js";
import { kappIgnoreMode } from "./rebase-rules.js";

type DeployerAt = RunContext["applySettingsAt"];

/** Gives kapp the rebase rules that are written in these files. */
export function withKappRules(applySettingsAt: DeployerAt, files: () => readonly SourceFile[]): DeployerAt {
  const configs = lazy(() => files().flatMap(configsIn));
  return (path, detected) => {
    const applySettings = applySettingsAt(path, detected);
    return applySettings.applier === "kapp"
      ? { ...applySettings, ignoreModeOf: (manifest, field) => kappIgnoreMode(configs(), manifest, field) }
      : applySettings;
  };
}

function configsIn(file: SourceFile): Value[] {
  return (mentions(file, /rebaseRules/) ? candidatesIn(file) : []).flatMap(({ value }): Value[] => {
    if (textAt(value, "apiVersion")?.startsWith("kapp.k14s.io/")) return [value];
    const isWrapper = valueAt(value, ["metadata", "labels", "kapp.k14s.io/config"]) !== undefined;
    const text = isWrapper ? textAt(value, "data", "config.yml") : undefined;
    return text === undefined ? [] : configsIn(SourceFile.fromText(file.path, text));
  });
}
