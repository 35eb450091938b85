import { groupBy } from "../collections.js";
import type { Changes } from "../rules/claims.js";
import type { ApplySettings } from "../units/apply-settings.js";
import type { LazyDocument } from "../units/lazy-documents.js";
import type { Unit } from "../units/unit.js";

/** Of the subjects, and of whatever else the unit has gained, lost or changed since it was `before`. */
export function changesIn(unit: Unit, before: Unit | undefined): Changes {
  const sourceRootOf = ({ sourceRoot }: LazyDocument): string => sourceRoot;
  const [now, then] = [groupBy(unit.documents(), sourceRootOf), groupBy(before?.documents() ?? [], sourceRootOf)];
  const changes = { kinds: new Set<string>(), names: new Set<string>() };
  for (const sourceRoot of new Set([...now.keys(), ...then.keys()])) {
    const [own = [], earlier = []] = [now.get(sourceRoot), then.get(sourceRoot)];
    if (own.length === earlier.length && own.every((document, index) => isUnchanged(document, earlier[index])))
      continue;
    for (const { kind, name } of [...own, ...earlier].flatMap((document) => document.manifests())) {
      changes.kinds.add(kind);
      changes.names.add(name);
    }
  }
  return changes;
}

function isUnchanged(document: LazyDocument, before: LazyDocument | undefined): boolean {
  return (
    !document.isInScope &&
    document.text === before?.text &&
    areSameSettings(document.applySettings, before.applySettings)
  );
}

function areSameSettings(a: ApplySettings, b: ApplySettings): boolean {
  return a === b || (Object.keys({ ...a, ...b }) as (keyof ApplySettings)[]).every((key) => a[key] === b[key]);
}
