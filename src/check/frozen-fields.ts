// A CRD makes a field immutable with the validation rule `self == oldSelf`.
import { lazy } from "../collections.js";
import { fieldAt, pathOf } from "../kubernetes/field-path.js";
import type { Schema } from "../kubernetes/schema.js";
import { childrenOf, type Path, type Value, valueAt } from "../manifest/value.js";
import { applierOf } from "../units/apply-settings.js";
import { differencesOf, mayNotReachServer } from "./differences.js";
import { type ChangeCheck, problemAt } from "./problem.js";
import { schemaOf } from "./schema.js";

export const checkFrozenFields: ChangeCheck = (manifest, before, context) => {
  if (before?.apiVersion !== manifest.apiVersion) return [];
  if (manifest.applySettings.recreates || applierOf(manifest).mode === "create") return [];
  const root = schemaOf(manifest, context);
  if (!root?.isCustom) return [];
  const earlierPath = (path: Path): Path => pathOf(before.body, fieldAt(manifest.body, path, root));
  return frozenIn(manifest.body, root, []).flatMap((path) => {
    // A value that only one revision sets may equal the default, so it is no edit. Nor is a new order of a keyed list.
    const edited = differencesOf(valueAt(before.body, earlierPath(path)), valueAt(manifest.body, path))
      .map((below) => [...path, ...below])
      .find((at) => {
        const [previous, value] = [valueAt(before.body, earlierPath(at)), valueAt(manifest.body, at)];
        const isEdit = previous != null && value != null && previous !== value;
        return isEdit && !mayNotReachServer(manifest, at, before, earlierPath(at));
      });
    if (!edited) return [];
    const origin = lazy(() => manifest.trace(edited));
    return problemAt(context.rules.get("immutable-field"), manifest, path, { outcome: "rejected", origin });
  });
};

function frozenIn(value: Value, schema: Schema, path: Path): Path[] {
  if (schema.isFrozen) return [path];
  return childrenOf(value).flatMap(([step, child]) => {
    const inner = step === "status" && path.length === 0 ? undefined : schema.child(step);
    return inner ? frozenIn(child, inner, [...path, step]) : [];
  });
}
