// Reads the settings of a dry run from the command's flags or the Action's inputs.
import { SetupError } from "../errors.js";
import { oneOf } from "../words.js";
import { DRY_RUN_TARGETS, type TargetOptions } from "./target.js";

const TARGETS_BY_SETTING = {
  "kind-image": ["kind"],
  kubeconfig: ["cluster"],
  context: ["cluster"],
};

export type ReadSetting = (
  name: "dry-run" | "kubernetes-version" | keyof typeof TARGETS_BY_SETTING,
) => string | undefined;

export type DryRunSettings = Omit<TargetOptions, "env" | "signal" | "progress"> & { crds: string[] };

/** Returns `undefined` if the dry run is off. */
export function dryRunSettings(read: ReadSetting, crds: string[]): DryRunSettings | undefined {
  const target = oneOf("dry run", read("dry-run") ?? "off", DRY_RUN_TARGETS);
  if (target === "off") return undefined;
  const kubeconfig = read("kubeconfig");
  // Catch a kubeconfig's content given as its path, because a later error would print it with its credentials.
  if (kubeconfig !== undefined && /[\n{]/.test(kubeconfig)) {
    throw new SetupError("kubeconfig takes the path of a file, not its content.");
  }
  return {
    target,
    crds,
    kubernetesVersion: read("kubernetes-version"),
    kindImage: read("kind-image"),
    kubeconfig,
    context: read("context"),
  };
}

/**
 * Rejects flags that do not apply to the chosen dry run. The Action skips this check, because a workflow may choose the
 * target with an expression and pass the inputs for all targets.
 */
export function rejectInapplicableFlags(read: ReadSetting, crds: string[]): void {
  const target = oneOf("dry run", read("dry-run") ?? "off", DRY_RUN_TARGETS);
  if (target === "off" && crds.length > 0) throw new SetupError("--crds needs --dry-run.");
  for (const [name, targets] of Object.entries(TARGETS_BY_SETTING)) {
    if (read(name as keyof typeof TARGETS_BY_SETTING) !== undefined && !targets.includes(target)) {
      throw new SetupError(`--${name} needs --dry-run ${targets.join(" or ")}.`);
    }
  }
}
