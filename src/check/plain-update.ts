// Some kinds refuse a PUT that has no `resourceVersion`, and some refuse a PUT for an object that does not exist yet.
import { APPLIERS } from "../appliers/appliers.js";
import { builtInTraits, isCustomKind, type KindTraits } from "../kubernetes/kinds.js";
import { textAt } from "../manifest/value.js";
import type { Manifest } from "../units/unit.js";
import { type ChangeCheck, type ObjectCheck, problemAt } from "./problem.js";

function isRefused({ applySettings, groupKind }: Manifest, trait: keyof KindTraits): boolean {
  return (
    APPLIERS[applySettings.applier].writesWithoutReading === true &&
    (isCustomKind(groupKind) || builtInTraits(groupKind)?.[trait] === false)
  );
}

export const checkUpdateVersion: ObjectCheck = (manifest, { rules }) =>
  isRefused(manifest, "unconditionalUpdate") && !textAt(manifest.body, "metadata", "resourceVersion")
    ? [problemAt(rules.get("update-needs-resource-version"), manifest, [], { outcome: "rejected" })]
    : [];

export const checkUpdateCreates: ChangeCheck = (manifest, before, { rules }) =>
  !before && isRefused(manifest, "createOnUpdate")
    ? [problemAt(rules.get("update-cannot-create"), manifest, [], { outcome: "rejected" })]
    : [];
