import { lazy, memoize } from "../collections.js";
import type { Manifest, Unit } from "../deployment/unit.js";
import { CRD, groupOf, isCustomKind, kindOf } from "../kubernetes/kinds.js";
import { textAt } from "../manifest/value.js";
import { FolderIndex } from "../source/folders.js";

/** Finds the CRD of a custom resource. */
export type Definitions = (manifest: Manifest) => Manifest | undefined;

/**
 * CRDs are often deployed apart from their objects, so any unit's count: the object's own first, then the nearest.
 * `catalog` has them as written, for those whose unit the change gave no cause to render.
 */
export function definitionsIn(units: readonly Unit[], catalog?: Unit): Definitions {
  const copiesOf = memoize((groupKind: string) => {
    const [kind, group] = [kindOf(groupKind), groupOf(groupKind)];
    const copiesIn = (unit: Unit): Manifest[] =>
      unit
        .likely(kindOf(CRD), [group, kind])
        .filter(
          ({ body }) =>
            textAt(body, "spec", "group") === group &&
            textAt(body, "spec", "names", "kind") === kind &&
            body.sops === undefined,
        );
    const rendered = units.flatMap((unit) => (unit.trial ? [] : copiesIn(unit)));
    const copies = rendered.length > 0 || !catalog ? rendered : copiesIn(catalog);
    return { copies, index: lazy(() => new FolderIndex(copies, ({ home }) => home)) };
  });
  return ({ groupKind, home, unit }) => {
    if (!isCustomKind(groupKind)) return undefined;
    const { copies, index } = copiesOf(groupKind);
    return (
      (unit.type === "plain" ? undefined : copies.find((copy) => copy.unit === unit)) ??
      index().nearest(home)[0] ??
      copies[0]
    );
  };
}

export function instancesOf(crds: readonly Manifest[], units: readonly Unit[], definitionOf: Definitions): Manifest[] {
  return crds.flatMap((crd) =>
    units
      .flatMap((unit) => unit.ofKind(textAt(crd.body, "spec", "names", "kind") ?? ""))
      .filter((manifest) => definitionOf(manifest) === crd),
  );
}
