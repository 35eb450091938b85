import type { ApplierName } from "../appliers/appliers.js";
import { compareText, groupBy } from "../collections.js";
import type { Manifest } from "../units/unit.js";

/** Objects of one unit that are applied in one way. */
export interface UnitEntry {
  readonly unit: string;
  readonly applier: ApplierName;
  readonly fieldManager: string;
  readonly reason: string;
  /** The file of the deployer's own manifest. */
  readonly deployer?: string;
  readonly objects: number;
}

export function listUnits(objectsInScope: readonly Manifest[]): UnitEntry[] {
  const nameOf = ({ unit, sourceRoot }: Manifest): string =>
    unit.type === "plain" ? "plain files" : [sourceRoot, unit.variant].filter(Boolean).join(" with ");
  return [
    ...groupBy(objectsInScope, (manifest) =>
      [manifest.unit.id, manifest.applySettings.applier, manifest.applySettings.reason].join("\n"),
    ).values(),
  ]
    .map((group) => {
      const { applier, fieldManager, reason, declaredBy } = group[0].applySettings;
      return {
        unit: nameOf(group[0]),
        applier,
        fieldManager,
        reason,
        deployer: declaredBy?.file,
        objects: group.length,
      };
    })
    .sort((a, b) => compareText(a.unit, b.unit));
}
