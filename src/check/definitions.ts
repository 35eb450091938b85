import { lazy, memoize, memoizeWeakly } from "../collections.js";
import { BatchIndex } from "../deployment/batches.js";
import type { Manifest, Unit } from "../deployment/unit.js";
import { CRD, groupOf, isCustomKind, kindOf } from "../kubernetes/kinds.js";
import { type Mapping, textAt } from "../manifest/value.js";
import { FolderIndex } from "../source/folders.js";

/** Finds the CRD of a custom resource. */
export type Definitions = (manifest: Manifest) => Manifest | undefined;

/**
 * CRDs are often deployed apart from their objects, so any unit's count: the object's own first, then the nearest.
 * `catalog` has them as written, for those whose unit the change gave no cause to render.
 */
export function definitionsIn(units: readonly Unit[], catalog?: Unit): Definitions {
  const deployed = BatchIndex.over(units.filter(({ trial }) => !trial));
  const written = BatchIndex.over(catalog ? [catalog] : []);
  const copiesOf = memoize((groupKind: string) => {
    const rendered = copiesIn(deployed, groupKind);
    const copies = rendered.length > 0 ? rendered : copiesIn(written, groupKind);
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

function copiesIn(index: BatchIndex, groupKind: string): Manifest[] {
  const [kind, group] = [kindOf(groupKind), groupOf(groupKind)];
  return index
    .select(kindOf(CRD), ({ text, isSubject }) => isSubject || (text.includes(group) && text.includes(kind)))
    .filter(({ body }) => definedKindOf(body) === groupKind);
}

const definedKindOf = memoizeWeakly((crd: Mapping) =>
  crd.sops === undefined ? `${textAt(crd, "spec", "names", "kind") ?? ""}.${textAt(crd, "spec", "group") ?? ""}` : "",
);

export function instancesOf(crds: readonly Manifest[], units: readonly Unit[], definitionOf: Definitions): Manifest[] {
  return crds.flatMap((crd) =>
    units
      .flatMap((unit) => unit.ofKind(textAt(crd.body, "spec", "names", "kind") ?? ""))
      .filter((manifest) => definitionOf(manifest) === crd),
  );
}
