// Which applier a kubectl command is.
import type { Origin } from "../../manifest/origin.js";
import { type Arguments, isOn } from "../../shell/flags.js";
import { isKnown } from "../../shell/words.js";
import type { DeployStep, StepSettings } from "./step.js";

/** `originOf` finds the line of a flag. */
export function kubectlStepOf(
  verb: string,
  args: Arguments,
  originOf: (flag: string) => Origin,
): Pick<DeployStep, "settings" | "refused"> {
  const [isServerSide, forces, forcesConflicts] = ["server-side", "force", "force-conflicts"].map((flag) =>
    isOn(args, flag),
  );
  const manager = args.flags.get("field-manager");
  const common = { fieldManager: manager && isKnown(manager) ? manager : undefined };
  const refuse = (says: string, flag: string): DeployStep["refused"] => [{ says, flag, origin: originOf(flag) }];
  // `replace --force` deletes the object and creates it anew.
  if (verb === "create" || (verb === "replace" && forces))
    return { settings: { ...common, applier: "create", recreates: forces } };
  if (verb === "replace") return { settings: { ...common, applier: "replace" } };
  const applying = { ...common, prunes: isOn(args, "prune") };
  if (isServerSide)
    return {
      settings: { ...applying, applier: forcesConflicts ? "kubectl-ssa-force" : "kubectl-ssa" },
      refused: forces ? refuse("kubectlForce", "--force") : [],
    };
  const skipsValidation = /^(?:false|ignore|warn)$/.test(args.flags.get("validate") ?? "");
  const settings: StepSettings = { ...applying, applier: "kubectl-client", recreates: forces, skipsValidation };
  return { settings, refused: forcesConflicts ? refuse("kubectlForceConflicts", "--force-conflicts") : [] };
}
