import { type DryRunSettings, dryRunSettings } from "../cluster/settings.js";
import { SetupError } from "../errors.js";
import type { Trigger } from "./event.js";
import { booleanInput, listInput, type ReadInput } from "./inputs.js";

export function dryRunInputs(input: ReadInput, trigger: Trigger, tempFolder: string): DryRunSettings | undefined {
  const settings = dryRunSettings(input, listInput(input("crds")));
  const allowsForks = booleanInput(input, "cluster-on-forks", false);
  if (settings?.target === "cluster" && trigger.pullRequest?.isFork && !allowsForks) {
    throw new SetupError(
      '"dry-run: cluster" is refused for a pull request from a fork, whose manifests would reach your cluster and ' +
        'could draw live values into the report. Use "dry-run: local" for forks, or set "cluster-on-forks: true".',
    );
  }
  return settings && { ...settings, parentFolder: tempFolder };
}
