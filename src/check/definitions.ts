import { lazy, memoize } from "../collections.js";
import { CRD, groupOf, isCustomKind, kindOf } from "../kubernetes/kinds.js";
import type { Manifest, Unit } from "../manifest/unit.js";
import { textAt } from "../manifest/value.js";
import { FolderIndex } from "../source/folders.js";

/** Finds the CRD of a custom resource. */
export type Definitions = (manifest: Manifest) => Manifest | undefined;

/** CRDs are often deployed apart from their objects, so any unit's count: the object's own first, then the nearest. */
export function definitionsIn(units: readonly Unit[]): Definitions {
  const copiesOf = memoize((groupKind: string) => {
    const [kind, group] = [kindOf(groupKind), groupOf(groupKind)];
    const copies = units
      .flatMap((unit) => unit.mentioning(kindOf(CRD), [group, kind]))
      .filter(({ body }) => textAt(body, "spec", "group") === group && textAt(body, "spec", "names", "kind") === kind);
    return { copies, index: lazy(() => new FolderIndex(copies, ({ home }) => home)) };
  });
  return ({ groupKind, home }) => {
    if (!isCustomKind(groupKind)) return undefined;
    const { copies, index } = copiesOf(groupKind);
    return index().nearest(home)[0] ?? copies[0];
  };
}

export function instancesOf(crds: readonly Manifest[], units: readonly Unit[], definitionOf: Definitions): Manifest[] {
  return crds.flatMap((crd) =>
    units
      .flatMap((unit) => unit.ofKind(textAt(crd.body, "spec", "names", "kind") ?? ""))
      .filter((manifest) => definitionOf(manifest) === crd),
  );
}
