// Resolves references between objects, such as an autoscaler's `scaleTargetRef`.
import { builtInTraits, groupKindOf, kindOf } from "../kubernetes/kinds.js";
import type { KubectlWrite } from "../kubernetes/kubectl-writes.js";
import { type Path, textAt, type Value } from "../manifest/value.js";
import type { Manifest, Unit } from "../units/unit.js";
import { evaluate, holds } from "./expression.js";
import { kubectlTargetsOf } from "./kubectl-claims.js";
import { matchesIn } from "./matches.js";
import type { ClaimRule } from "./schema.js";

export const ANY = "*";

/** An object that refers to another, with the path of the reference. */
export interface Source {
  readonly manifest: Manifest;
  readonly path: Path;
  readonly reference: Value;
  /** Present if the source runs kubectl on the target. */
  readonly writes?: readonly KubectlWrite[];
}

export function sourcesIn(unit: Unit, { source: spec, target, mentions }: ClaimRule): Source[] {
  if (!spec || target?.some((groupKind) => unit.mayHold(kindOf(groupKind)).length > 0) === false) return [];
  return objectsIn(unit, spec.kinds, mentions).flatMap((manifest): Source[] => {
    const bindings = { source: manifest.body };
    if (spec.when && !holds(spec.when, bindings)) return [];
    if (spec.refersTo === undefined) return kubectlTargetsOf(manifest).map((found) => ({ manifest, ...found }));
    const path = matchesIn(manifest.body, [spec.at ?? ".kind"])[0]?.path ?? ["kind"];
    return [evaluate(spec.refersTo, bindings) as Value].flat(3).map((reference) => ({ manifest, path, reference }));
  });
}

export function namesBuiltIn(reference: Value): boolean {
  const [apiVersion = "", kind = ""] = [textAt(reference, "apiVersion"), textAt(reference, "kind")];
  return builtInTraits(groupKindOf(apiVersion, kind)) !== undefined;
}

export function objectsIn(unit: Unit, groupKinds: readonly string[], mentions?: readonly string[]): Manifest[] {
  return groupKinds.flatMap((groupKind) => {
    const found = mentions
      ? [...new Set(mentions.flatMap((word) => unit.mentioning(kindOf(groupKind), [word])))]
      : unit.ofKind(kindOf(groupKind));
    return found.filter((manifest) => manifest.groupKind === groupKind);
  });
}

/**
 * Returns one entry for each object that the reference names, holding the copies of it that are nearest to the source.
 */
export function resolve(
  reference: Value,
  source: Manifest,
  allowedKinds: readonly string[] | undefined,
): ReturnType<Unit["nearest"]>[] {
  const { unit } = source;
  const [name, kind, apiVersion, namespace] = ["name", "kind", "apiVersion", "namespace"].map((key) =>
    textAt(reference, key),
  );
  if (!name) return [];
  const kinds = kind ? [apiVersion ? groupKindOf(apiVersion, kind) : kind] : (allowedKinds ?? []);
  const fits = ({ groupKind }: Manifest): boolean =>
    (!kind || !apiVersion || kinds.includes(groupKind)) && (allowedKinds?.includes(groupKind) ?? true);
  const matchesOf = (kind: string, name: string): ReturnType<Unit["nearest"]>[] => {
    const namespaces =
      namespace === ANY ? unit.named(kind, name).map((copy) => copy.namespace) : [namespace || source.namespace];
    return [...new Set(namespaces)].map((namespace) => {
      const match = unit.nearest(source, { kind, namespace, name });
      return { ...match, items: match.items.filter(fits) };
    });
  };
  return kinds.map(kindOf).flatMap((wanted) => {
    const names = name === ANY ? unit.ofKind(wanted).map((manifest) => manifest.name) : [name];
    return [...new Set(names)].flatMap((each) => matchesOf(wanted, each));
  });
}
