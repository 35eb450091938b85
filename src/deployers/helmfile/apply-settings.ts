// How Helm sends a release, given the flags that helmfile passes it.
import type { Origin } from "../../manifest/origin.js";
import type { TracedValue } from "../../manifest/traced-value.js";
import { textAt } from "../../manifest/value.js";
import { type Arguments, argumentsOf } from "../../shell/flags.js";
import { lineOf } from "../../units/not-checked.js";
import type { RefusedFlags } from "../../units/refused-flags.js";
import { code } from "../../words.js";
import { HELM_UPGRADE_FLAGS, helmStepOf, pinnedHelmOf } from "../steps/helm-flags.js";
import type { StepSettings } from "../steps/step.js";
import { type CommandLine, majorOfProgram } from "./command-line.js";
import { listIn, textIn } from "./layers.js";
import { optionOf, type Release } from "./releases.js";
import type { State } from "./state.js";
import { causeIn } from "./unknown.js";
import { switchIn } from "./yaml.js";

export interface Upgrade {
  readonly args: Arguments;
  readonly originOf: (flag: string) => Origin;
  readonly settings: StepSettings & { readonly remark: string };
  readonly refused: readonly RefusedFlags[];
}

const SWITCHES = {
  force: "--force",
  forceConflicts: "--force-conflicts",
  takeOwnership: "--take-ownership",
  skipSchemaValidation: "--skip-schema-validation",
};

/** The `helm upgrade` that a release's settings, `helmDefaults` and the command line make. */
export function upgradeOf(release: Release, state: State, { helm, helmFlags }: CommandLine): Upgrade {
  const method = optionOf(release, state, "serverSide");
  const given = [
    ...Object.entries(SWITCHES).flatMap(([key, value]) => {
      const setting = optionOf(release, state, key);
      return setting && switchIn(setting.value) ? { value, trace: setting.trace, key } : [];
    }),
    ...(method ? [{ ...method, value: `--server-side=${textAt(method.value) ?? ""}` }] : []),
    ...["args", "syncArgs"].flatMap((key) => listIn(state.layers, "helmDefaults", key)),
    ...helmFlags,
  ].map((entry: TracedValue & { key?: string }) => ({
    ...entry,
    words: (textAt(entry.value) ?? "").trim().split(/\s+/),
  }));
  const entryOf = (flag: string): (typeof given)[number] | undefined =>
    given.find(({ words }) => words.some((word) => word.split("=")[0] === flag));
  const originOf = (flag: string): Origin => entryOf(flag)?.trace([]) ?? release.origin();

  const words = given.flatMap((entry) => entry.words);
  const args = argumentsOf(words, HELM_UPGRADE_FLAGS);
  const named = majorOfProgram(textIn(state.layers, "helmBinary"));
  const major = named ?? helm?.major ?? release.scope.inputs.tree.revision.once(pinnedHelmOf);
  const { settings, refused = [] } = helmStepOf("upgrade", args, major, originOf);
  const place = helm && !named ? ` (${code(`${helm.origin.file.path}:${lineOf(helm.origin)}`)})` : "";
  const remark = (settings.remark ?? "which runs Helm") + place;
  // helmfile refuses the other combinations itself, in other words, or adapts them to the version of Helm.
  const ofForce = refused.filter(({ says }) => says === "helmForce" && !causeIn(words.join(" ")));
  const asWritten = ofForce.map((each) => (entryOf(each.flag)?.key ? { ...each, flag: "force: true" } : each));
  return { args, originOf, settings: { ...settings, remark }, refused: asWritten };
}
