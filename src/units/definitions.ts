import { groupBy, lazy, memoize } from "../collections.js";
import { CRD, definedKindOf, groupOf, isCustomKind, kindOf } from "../kubernetes/kinds.js";
import { FolderIndex } from "../source/folders.js";
import { DocumentIndex, type IndexedDocument } from "./document-index.js";
import type { Manifest, Unit } from "./unit.js";

/** Finds the CRD of a custom resource. */
export type Definitions = (manifest: Manifest) => Manifest | undefined;

export interface Definition {
  readonly crd: Manifest;
  /** Each copy that the object's cluster may have, `crd` among them. */
  readonly copies: readonly Manifest[];
}

/**
 * CRDs are often deployed apart from their objects, so any unit's count: the object's own first, then the nearest.
 * `writtenObjects` has them as written, for those whose unit the change gave no cause to render.
 */
export function definitionsIn(
  units: readonly Unit[],
  writtenObjects?: Unit,
): (manifest: Manifest) => Definition | undefined {
  const [deployed, written] = [
    finderIn(units.filter(({ valuesOverride }) => !valuesOverride)),
    finderIn(writtenObjects ? [writtenObjects] : []),
  ];
  const copiesOf = memoize((groupKind: string) => {
    if (!isCustomKind(groupKind)) return undefined;
    const rendered = deployed(groupKind);
    const copies = rendered.length > 0 ? rendered : written(groupKind);
    return copies.length > 0 ? { copies, index: new FolderIndex(copies, ({ sourceRoot }) => sourceRoot) } : undefined;
  });
  return ({ groupKind, sourceRoot, unit }) => {
    const found = copiesOf(groupKind);
    if (!found) return undefined;
    const { copies, index } = found;
    const own = unit.type === "plain" ? undefined : copies.find((copy) => copy.unit === unit);
    const crd = own ?? index.nearest(sourceRoot)[0] ?? copies[0];
    return crd && { crd, copies: own ? [own] : copies };
  };
}

/** Finds the CRDs that define a kind. CRDs are long, so one is parsed only if its text has the kind and the group. */
function finderIn(units: readonly Unit[]): (groupKind: string) => readonly Manifest[] {
  const index = DocumentIndex.over(units);
  const byKind = (
    isWorthParsing: (document: IndexedDocument<Manifest>) => boolean,
  ): Map<string | undefined, Manifest[]> =>
    groupBy(index.select(kindOf(CRD), isWorthParsing), ({ body }) => definedKindOf(body));
  const all = lazy(() => (index.mayHold(kindOf(CRD)).every(({ isOpen }) => isOpen) ? byKind(() => true) : undefined));
  const ofGroup = memoize((group: string) => new Set(index.mayHold(kindOf(CRD)).filter(mayName(group))));
  const likely = (groupKind: string): Map<string | undefined, Manifest[]> =>
    byKind((document) => ofGroup(groupOf(groupKind)).has(document) && mayName(kindOf(groupKind))(document));
  return (groupKind) => (all() ?? likely(groupKind)).get(groupKind) ?? [];
}

function mayName(word: string): (document: IndexedDocument<Manifest>) => boolean {
  return ({ isOpen, text }) => isOpen || text.includes(word);
}
