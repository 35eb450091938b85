// Where nothing names an object's applier, ssa-lint assumes one. A snapshot shows whether deleting a line on that
// assumption would lose the live value.
import { APPLIER_NAMES, type ApplierName, APPLIERS, isServerSide } from "../../appliers/appliers.js";
import { checkOwnership, type CheckResult } from "../../check/check.js";
import { withStepBeforeDeleting } from "../../check/client-side-deletion.js";
import { HANDOVER } from "../../check/handover-advice.js";
import type { Problem } from "../../check/problem.js";
import { checkReplicasHandover } from "../../check/replicas-handover.js";
import { valueOfField } from "../../kubernetes/field-path.js";
import { isSamePath, type Path } from "../../manifest/value.js";
import { hasDefaultApplier } from "../../units/apply-settings.js";
import type { Manifest } from "../../units/unit.js";
import { code } from "../../words.js";
import type { LiveObject } from "./live-object.js";
import type { Owner } from "./record.js";

/** No flag, configuration or deployer names the applier. That an object is in a chart does not say who deploys it. */
export function isApplierUnknown({ applySettings }: Manifest): boolean {
  return hasDefaultApplier(applySettings) || applySettings.isGuess === true || applySettings.inferred !== undefined;
}

function withApplier(manifest: Manifest, applier: ApplierName, fieldManager: string): Manifest {
  return { ...manifest, applySettings: { ...manifest.applySettings, applier, fieldManager, isAssumed: false } };
}

/** The manifest with the applier that wrote the live object's last-applied annotation, if its own is unknown. */
export function asLastApplied({ manifest, record }: LiveObject): Manifest | undefined {
  const owner = isApplierUnknown(manifest) ? record.owners.find(({ isClientSide }) => isClientSide) : undefined;
  if (!owner) return undefined;
  const applier = APPLIER_NAMES.find((name) => {
    const { fieldManager, mergeFor } = APPLIERS[name];
    return fieldManager === owner.name && mergeFor?.(manifest.groupKind) === "last-applied";
  });
  return withApplier(manifest, applier ?? "kubectl-client", owner.name);
}

/**
 * The manifest under each manager that has deployed it server-side. Empty if there is none, or if another deploy tool has
 * written the object too, because a snapshot does not show which of them came last.
 */
export function asServerSideDeploys({ manifest, record, schema }: LiveObject, countPath: Path): Manifest[] {
  const owners = record.owners.filter(({ subresource }) => !subresource);
  if (owners.some(isClientSideDeploy)) return [];
  // A controller may use server-side apply too, but for metadata, the count or fields that the manifest does not set.
  const appliedManifest = ({ operation, fields }: Owner): boolean =>
    operation === "Apply" &&
    fields.some(({ field }) => {
      const { value, path } = valueOfField(manifest.body, field, schema);
      return value !== undefined && path[0] !== "metadata" && !isSamePath(path, countPath);
    });
  return owners.filter(appliedManifest).map(({ name }) => {
    const applier = APPLIER_NAMES.find((other) => isServerSide(other) && APPLIERS[other].fieldManager === name);
    return withApplier(manifest, applier ?? manifest.applySettings.applier, name);
  });
}

function isClientSideDeploy({ name, operation, isClientSide }: Owner): boolean {
  const isUpdatingApplier = Object.values(APPLIERS).some(
    ({ mode, fieldManager }) => fieldManager === name && (mode === "patch" || mode === "put"),
  );
  return isClientSide === true || (operation === "Update" && isUpdatingApplier);
}

/** Replaces the advice to delete a field with that for the client-side applier of `lastApplied`. */
export function withClientSideAdvice(
  problem: Problem,
  { manifest, before }: LiveObject,
  lastApplied: Manifest,
  checked: CheckResult,
): Problem {
  const isHandover = problem.rule.id === HANDOVER;
  if (!isHandover && !problem.removal) return problem;
  const claims = checked.claimsOn(manifest).map((claim) => ({ ...claim, target: lastApplied }));
  const context = { ...checked, claimsOn: () => claims };
  const rechecked = isHandover
    ? checkReplicasHandover(lastApplied, before, context, true)
    : checkOwnership(lastApplied, context);
  // A client-side patch deletes list items by their key, so dropping one of two equal items deletes both.
  const advice =
    problem.rule.id === "repeated-list-key"
      ? withStepBeforeDeleting(problem, lastApplied, problem.path ?? [])
      : rechecked.find(({ rule, field }) => rule === problem.rule && field === problem.field);
  if (!advice || advice.removal?.isSafe) return problem;

  const finding = `The snapshot shows a client-side apply by ${code(lastApplied.applySettings.fieldManager)}.`;
  const caveat = "If your next deploy is server-side, name its applier with `--applier` to get the step for that.";
  const explained = (steps: string): string => `${finding} ${steps.trimEnd()}\n${caveat}`;
  const firstStep = advice.removal?.firstStep;
  return {
    ...problem,
    ...(isHandover && { message: advice.message, evidence: "snapshot" }),
    help: explained(advice.help),
    removal: advice.removal && { isSafe: false, firstStep: firstStep && explained(firstStep) },
  };
}
