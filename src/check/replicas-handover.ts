import { isServerSide } from "../kubernetes/appliers.js";
import { builtInTraits } from "../kubernetes/kinds.js";
import { REPLICAS } from "../kubernetes/workloads.js";
import { isSamePath, valueAt } from "../manifest/value.js";
import { code } from "../words.js";
import type { ChangeCheck } from "./context.js";
import { kappRebaseAdvice } from "./ignore-snippets.js";
import { problemAt } from "./problem.js";

export const checkReplicasHandover: ChangeCheck = (manifest, before, { rules, claimsOn }) => {
  const previous = valueAt(before?.body, REPLICAS);
  if (previous == null || valueAt(manifest.body, REPLICAS) != null) return [];
  const { applier } = manifest.deployer;
  // Argo CD and kapp put the live value in. Flux does so only for a field that the manifest has.
  if (
    applier !== "flux" &&
    manifest.deployer.treatmentOf?.(manifest, REPLICAS, "kube-controller-manager")?.startsWith("kept")
  )
    return [];
  const isScaled = claimsOn(manifest).some(({ path }) => isSamePath(path, REPLICAS));
  if (applier === "create" || !(isScaled || builtInTraits(manifest.groupKind)?.scalable)) return [];
  // From one pod there is nowhere to fall, unless the applier also wipes a count that an autoscaler has raised.
  if (previous === 1 && (isServerSide(applier) || !isScaled)) return [];
  // replace-resets-field tells of the lasting harm there.
  if (isScaled && (applier === "replace" || applier === "update")) return [];
  return [
    problemAt(rules.get("replicas-handover"), manifest, REPLICAS, {
      outcome: "reset",
      says: isServerSide(applier) ? "default" : "always",
      bindings: { previous: code(JSON.stringify(previous)) },
      ...(applier === "kapp" && { help: kappRebaseAdvice(manifest, REPLICAS) }),
    }),
  ];
};
