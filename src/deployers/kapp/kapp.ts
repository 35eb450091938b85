// kapp's entry in DEPLOYERS. Nothing in a repository says that kapp deploys it, so it applies only where the user names it.
import { lazy } from "../../collections.js";
import { textAt, type Value, valueAt } from "../../manifest/value.js";
import { candidatesIn, mentions } from "../../render/files.js";
import { SourceFile } from "../../source/file.js";
import type { Deployer } from "../deployer.js";
import { kappIgnoreMode } from "./rebase-rules.js";

export const KAPP: Deployer = {
  withRepositorySettings(applySettingsAt, { files }) {
    const configs = lazy(() => files().flatMap(configsIn));
    return (path, detected) => {
      const settings = applySettingsAt(path, detected);
      return settings.applier === "kapp"
        ? { ...settings, ignoreModeOf: (manifest, field) => kappIgnoreMode(configs(), manifest, field) }
        : settings;
    };
  },
};

function configsIn(file: SourceFile): Value[] {
  return (mentions(file, /rebaseRules/) ? candidatesIn(file) : []).flatMap(({ value }): Value[] => {
    if (textAt(value, "apiVersion")?.startsWith("kapp.k14s.io/")) return [value];
    const isWrapper = valueAt(value, ["metadata", "labels", "kapp.k14s.io/config"]) !== undefined;
    const text = isWrapper ? textAt(value, "data", "config.yml") : undefined;
    return text === undefined ? [] : configsIn(SourceFile.fromText(file.path, text));
  });
}
