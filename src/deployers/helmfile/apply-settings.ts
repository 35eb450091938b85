// How Helm sends a release, given the flags that helmfile passes it.
import { textAt } from "../../manifest/value.js";
import type { DetectedSettings } from "../../units/apply-settings.js";
import { textIn, textsIn } from "./layers.js";
import { optionOf, type Release } from "./releases.js";
import type { State } from "./state.js";
import { switchIn } from "./yaml.js";

/** The flags of `helm upgrade` that a release's settings and `helmDefaults` give, each as `--name=value` or `--name`. */
export function flagsOf(release: Release, state: State): string[] {
  const option = (key: string): string => textAt(optionOf(release, state, key)?.value) ?? "";
  const switches = {
    force: "--force",
    forceConflicts: "--force-conflicts",
    skipSchemaValidation: "--skip-schema-validation",
  };
  const args = ["args", "syncArgs"].flatMap((key) => textsIn(state.layers, "helmDefaults", key));
  return [
    ...Object.entries(switches).flatMap(([key, flag]) => (switchIn(option(key)) ? flag : [])),
    ...(option("serverSide") ? [`--server-side=${option("serverSide")}`] : []),
    ...` ${args.join(" ")}`.split(/\s+(?=-)/).flatMap((flag) => flag.trim().replace(/^([\w-]+)\s+/, "$1=") || []),
  ];
}

export function detectedSettingsOf(
  { flags, state }: { flags: readonly string[]; state: State },
  reason: string,
): DetectedSettings {
  const has = (name: string): boolean => flags.includes(name) || flags.includes(`${name}=true`);
  const asHelm = { deployer: "helm", fieldManager: "helm" };
  // Helm 4 refuses to replace with a server-side apply, so a release for which this works is client-side.
  if (has("--force") || has("--force-replace"))
    return { ...asHelm, applier: "replace", title: "Helm with `force`", reason: `${reason}, with \`force\`` };
  if (has("--force-conflicts"))
    return { ...asHelm, applier: "kubectl-ssa-force", title: "Helm 4", reason: `${reason}, and forces conflicts` };
  if (/helm[-_]?v?3[\d.]*$/.test(textIn(state.layers, "helmBinary")))
    return { applier: "helm3", reason: `${reason}, with Helm 3` };
  if (flags.includes("--server-side=false"))
    return { applier: "helm3", title: "Helm", reason: `${reason}, client-side` };
  return { applier: "helm4", helmMethod: has("--server-side") ? "server-side" : undefined, reason };
}
