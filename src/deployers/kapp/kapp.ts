// kapp's entry in DEPLOYERS. It applies where a `kapp deploy` command or the user says so.
import { APPLIERS } from "../../appliers/appliers.js";
import { lazy } from "../../collections.js";
import { type Path, textAt, type Value, valueAt } from "../../manifest/value.js";
import { candidatesIn, mentions } from "../../render/files.js";
import { SourceFile } from "../../source/file.js";
import type { Manifest } from "../../units/unit.js";
import { createdOnly, type Deployer } from "../deployer.js";
import { deletes } from "../pruning.js";
import { scalar, snippet } from "../snippets.js";
import { canRebase, kappIgnoreMode } from "./rebase-rules.js";

export const KAPP: Deployer = {
  name: "kapp",
  ignoreAdvice: kappRebaseAdvice,

  // https://carvel.dev/kapp/docs/latest/apply/
  pruningOf: () => ({
    title: "kapp",
    onRemoval: deletes("kapp deletes what has left the app."),
    // It starts its deletions together with its other changes.
    prunesFirst: true,
    protectionOf: ({ body }) =>
      textAt(body, "metadata", "annotations", "kapp.k14s.io/delete-strategy") === "orphan"
        ? "It has `kapp.k14s.io/delete-strategy: orphan`."
        : undefined,
    adviceToKeep: () => "give it the annotation `kapp.k14s.io/delete-strategy: orphan`",
  }),

  settingsFor({ annotations }, inherited) {
    const strategy = textAt(annotations, "kapp.k14s.io/update-strategy") ?? "";
    if (strategy === "always-replace")
      return { ...createdOnly(inherited, "kapp is told not to update it"), recreates: true };
    if (strategy === "skip" || "kapp.k14s.io/versioned" in annotations)
      return createdOnly(inherited, "kapp is told not to update it");
    return strategy === "fallback-on-replace" ? { ...inherited, recreates: true } : undefined;
  },

  repositorySettingsIn: configsIn,

  withRepositorySettings(applySettingsAt, { files }) {
    const configs = lazy(() => files().flatMap(configsIn));
    return (path, detected) => {
      const settings = applySettingsAt(path, detected);
      return APPLIERS[settings.applier].hasRebaseRules
        ? { ...settings, ignoreModeOf: (manifest, field) => kappIgnoreMode(configs(), manifest, field) }
        : settings;
    };
  },
};

function configsIn(file: SourceFile): Value[] {
  return (mentions(file, /rebaseRules/) ? candidatesIn(file) : []).flatMap(({ value }): Value[] => {
    if (textAt(value, "apiVersion")?.startsWith("kapp.k14s.io/")) return [value];
    const holdsConfig = valueAt(value, ["metadata", "labels", "kapp.k14s.io/config"]) !== undefined;
    const text = holdsConfig ? textAt(value, "data", "config.yml") : undefined;
    return text === undefined ? [] : configsIn(SourceFile.fromText(file.path, text));
  });
}

function kappRebaseAdvice({ kind, namespace, name }: Manifest, path: Path): string | undefined {
  if (!canRebase(path)) return undefined;
  const steps = path.map((step) => (typeof step === "number" ? "{allIndexes: true}" : scalar(step)));
  return snippet("kapp resets this field even when it is left out. Deploy a rebase rule that keeps the live value:", [
    "apiVersion: kapp.k14s.io/v1alpha1",
    "kind: Config",
    "rebaseRules:",
    `  - path: [${steps.join(", ")}]`,
    "    type: copy",
    "    sources: [existing, new]",
    `    resourceMatchers: [{kindNamespaceNameMatcher: {kind: ${scalar(kind)}, namespace: ${scalar(namespace)}, name: ${scalar(name)}}}]`,
  ]);
}
