// Judges the step from a chart's install to its next upgrade, with the rules for any other change.
import { lazy } from "../collections.js";
import { pathOf } from "../kubernetes/field-path.js";
import { asStored } from "../kubernetes/normalize.js";
import { isSameValue, type Mapping, type Path, valueAt } from "../manifest/value.js";
import { applierOf } from "../units/apply-settings.js";
import { fieldOf, type Manifest } from "../units/unit.js";
import { checkChangedFields, checkFaults } from "./faults.js";
import { type CheckContext, type ObjectCheck, type Problem, problemAt } from "./problem.js";
import { checkSchema } from "./schema.js";

export const checkUpgrade: ObjectCheck = (manifest, context) => {
  if (!manifest.upgrade || applierOf(manifest).mode === "create") return [];
  const { installed, upgraded, raised } = manifest.upgrade;
  const onEachUpgrade = refusalsOf(manifest, installed, upgraded, context);
  const onNextVersion = refusalsOf(manifest, installed, raised, context).filter(
    ({ field }) => !onEachUpgrade.some((other) => other.field === field),
  );
  const under =
    (rule: string) =>
    ({ path = [], origin }: Problem): Problem =>
      problemAt(context.rules.get(rule), manifest, path, { outcome: "rejected", origin });
  return [
    ...onEachUpgrade.map(under("volatile-immutable-field")),
    ...onNextVersion.map(under("version-in-immutable-field")),
    ...(upgraded && !isSameValue(upgraded, installed) ? faultsOfUpgraded(manifest, installed, upgraded, context) : []),
  ];
};

/**
 * The object with the body that an install or an upgrade printed. That may be from a render with other values, whose
 * lists have other indexes. `lookup` had its chance to keep each value, so none counts as the live one any more.
 */
export function withBody(manifest: Manifest, body: Mapping): Manifest {
  const ownPath = (path: Path): Path => pathOf(manifest.body, fieldOf({ ...manifest, body }, path));
  return { ...manifest, body, trace: (path) => ({ ...manifest.trace(ownPath(path)), readsLiveValue: false }) };
}

/** The immutable fields that differ. */
function refusalsOf(manifest: Manifest, before: Mapping, after: Mapping | undefined, context: CheckContext): Problem[] {
  // A Job that is deleted when it has finished is simply created again.
  if (!after || valueAt(before, ["spec", "ttlSecondsAfterFinished"]) !== undefined) return [];
  return checkChangedFields(withBody(manifest, after), withBody(manifest, before), context).filter(
    ({ rule, path = [] }) => rule.id === "immutable-field" && !mayBeSetByServer(after, before, path),
  );
}

/** The lookup server lacks what a server would fill in, so a template that copies such a value prints none. */
function mayBeSetByServer(after: Mapping, before: Mapping, path: Path): boolean {
  return !valueAt(asStored(after), path) || !valueAt(asStored(before), path);
}

/** The faults in fields that only the upgrade prints. */
function faultsOfUpgraded(manifest: Manifest, installed: Mapping, body: Mapping, context: CheckContext): Problem[] {
  const upgraded = withBody(manifest, body);
  const isOwn = (path: Path): boolean =>
    [manifest.body, installed].every((other) => valueAt(other, path) === undefined) && Boolean(valueAt(body, path));
  return [...checkFaults(upgraded, context), ...checkSchema(upgraded, context)].flatMap((problem) => {
    const { rule, path = [] } = problem;
    if (!isOwn(path)) return [];
    if (rule.id !== "exported-metadata") return { ...problem, manifest, removal: undefined };
    // The `uid` and the `resourceVersion` that `lookup` has just read are current.
    if (path.at(-1) !== "managedFields") return [];
    const origin = lazy(() => upgraded.trace(path));
    return problemAt(context.rules.get("live-object-printed"), manifest, path, { outcome: "rejected", origin });
  });
}
