import { flatMap, groupBy, lazy } from "../collections.js";
import type { LazyDocument, Unit } from "../units/unit.js";

/**
 * The documents of `units` that the other revision does not have in the same place. It compares texts, and parses
 * nothing. `textOf` can leave out what does not matter.
 */
export function documentsOnlyIn(
  units: readonly Unit[],
  others: readonly Unit[],
  textOf = ({ text }: LazyDocument): string => text,
): LazyDocument[] {
  const placeOf = ({ sourceRoot, applySettings }: LazyDocument): string =>
    applySettings.declaredBy ? `${sourceRoot}\n${applySettings.declaredBy.cluster ?? ""}` : sourceRoot;
  const byId = new Map(others.map((unit) => [unit.id, unit]));
  return flatMap(units, (unit) => {
    const earlier = groupBy(byId.get(unit.id)?.documents() ?? [], placeOf);
    return flatMap([...groupBy(unit.documents(), placeOf)], ([place, documents]) => {
      const before: readonly LazyDocument[] = earlier.get(place) ?? [];
      const texts = lazy(() => new Set(before.map(textOf)));
      return documents.filter((own, index) => own.text !== before[index]?.text && !texts().has(textOf(own)));
    });
  });
}
