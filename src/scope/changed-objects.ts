// Sorts the objects that differ between the output of the base and the head, by how far the difference can reach.
import { memoize } from "../collections.js";
import type { BothRevisions } from "../deployers/render-jobs.js";
import type { RenderResult } from "../render/job.js";
import { destinationOf } from "../units/destination.js";
import { identityOf, type Manifest, type Unit } from "../units/unit.js";
import { documentsOnlyIn } from "./changed-documents.js";

export interface ChangedObjects {
  /** The head's versions. */
  readonly now: readonly Manifest[];
  /** The versions, in either revision, of those that differ in more than `metadata`. A CRD has no say in the others. */
  readonly reshaped: ReadonlySet<Manifest>;
  /** Those of `now` that are new, or differ in more than a version or an image. */
  readonly edited: readonly Manifest[];
  /** The base's versions of those that the head no longer deploys to the same place. */
  readonly gone: readonly Manifest[];
}

/** A value that YAML reads as a number is not matched, because a schema that wants a string rejects it. */
const VERSION = /\b(image|imageName|tag|digest|version|chart|targetRevision): +(?!\d*\.?\d+\s*$)[\w"'][^\s,}]*/gm;

export function changedObjectsIn({ head, base }: BothRevisions<RenderResult>): ChangedObjects {
  const [units, earlier] = [deployedUnitsOf(head), deployedUnitsOf(base)];
  const objectsOnlyIn = (own: readonly Unit[], others: readonly Unit[]): Manifest[] =>
    documentsOnlyIn(own, others).flatMap((document) => document.manifests());
  const [now, before] = [objectsOnlyIn(units, earlier), objectsOnlyIn(earlier, units)];
  const differing = (own: Manifest[], others: Manifest[], contentOf: (object: Manifest) => string): Manifest[] => {
    const keyOf = (object: Manifest): string =>
      [identityOf(object), destinationOf(object), contentOf(object)].join("\n");
    const keys = new Set(others.map(keyOf));
    return own.filter((object) => !keys.has(keyOf(object)));
  };
  // An operator's chart often makes a new certificate for a CRD's conversion webhook in each render.
  const withoutMetadata = memoize(({ body }: Manifest) =>
    JSON.stringify({ ...body, metadata: null }).replace(/"caBundle":"[\w+/=]+"/g, '"caBundle":""'),
  );
  return {
    now,
    reshaped: new Set([...differing(now, before, withoutMetadata), ...differing(before, now, withoutMetadata)]),
    edited: differing(now, before, ({ text }) => text.replace(VERSION, "$1")),
    gone: differing(before, now, () => ""),
  };
}

export function deployedUnitsOf(result: RenderResult | undefined): Unit[] {
  return result?.units.filter(({ valuesOverride }) => !valuesOverride) ?? [];
}
