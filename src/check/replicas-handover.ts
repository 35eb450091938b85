import { isServerSide } from "../appliers/appliers.js";
import { deployerOf } from "../deployers/deployers.js";
import { helmMethodOf } from "../deployers/helm-method.js";
import { builtInTraits } from "../kubernetes/kinds.js";
import { REPLICAS } from "../kubernetes/workloads.js";
import { isSamePath, valueAt } from "../manifest/value.js";
import { managersOf } from "../rules/claims.js";
import { applierOf } from "../units/apply-settings.js";
import type { Manifest } from "../units/unit.js";
import { code } from "../words.js";
import { HANDOVER, handoverAdvice } from "./handover-advice.js";
import { type CheckContext, messageVariables, type Problem, problemAt } from "./problem.js";

/** `isSeenScaled`: a snapshot shows that something scales the workload, although no manifest says so. */
export function checkReplicasHandover(
  manifest: Manifest,
  before: Manifest | undefined,
  { rules, claimsOn }: CheckContext,
  isSeenScaled = false,
): Problem[] {
  if (!before) return [];
  // A custom kind may keep its count elsewhere.
  const scaling = claimsOn(manifest).find(({ spec }) => spec.subresource === "scale");
  const count = scaling?.path ?? REPLICAS;
  const previous = valueAt(before.body, count);
  if (previous == null || valueAt(manifest.body, count) != null) return [];
  const { applier } = manifest.applySettings;
  const { mode, resetsOmittedFields, hasRebaseRules } = applierOf(manifest);
  const deployer = deployerOf(manifest);
  if (
    !deployer?.ignoresOnlyWrittenFields &&
    (scaling ? managersOf(scaling) : ["kube-controller-manager"]).every((manager) =>
      manifest.applySettings.ignoreModeOf?.(manifest, count, manager)?.startsWith("kept"),
    )
  )
    return [];
  const isScaled = claimsOn(manifest).some(({ path }) => isSamePath(path, count));
  if (mode === "create" || !(isScaled || builtInTraits(manifest.groupKind)?.scalable)) return [];
  const isAlwaysServerSide = isServerSide(applier) && helmMethodOf(manifest) !== "inherited";
  // A count of 1 falls back to 1, which is harmless. But a client-side deploy also deletes a count that an autoscaler
  // has raised.
  if (previous === 1 && (isAlwaysServerSide || !(isScaled || isSeenScaled))) return [];
  // These appliers reset the count on every deploy, which the rule replace-resets-field reports.
  if (isScaled && resetsOmittedFields) return [];
  const rule = rules.get(HANDOVER);
  return [
    problemAt(rule, manifest, count, {
      outcome: "reset",
      isAboutChange: true,
      says: isAlwaysServerSide ? "default" : isServerSide(applier) ? "eitherMethod" : "always",
      bindings: { previous: code(JSON.stringify(previous)) },
      help:
        (hasRebaseRules ? deployer?.ignoreAdvice?.(manifest, count) : undefined) ??
        handoverAdvice(rule, manifest, messageVariables(manifest, count), previous),
    }),
  ];
}
