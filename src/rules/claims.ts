import { groupBy, lazy, memoize } from "../collections.js";
import { builtInTraits, groupKindOf, kindOf } from "../kubernetes/kinds.js";
import { expandPattern, type FieldPattern, parsePattern } from "../manifest/field-pattern.js";
import { type Manifest, titleOf, type Unit } from "../manifest/unit.js";
import { type Path, textAt, type Value, valueAt } from "../manifest/value.js";
import { bindingsOf } from "./bindings.js";
import { type Bindings, evaluate, holds } from "./expression.js";
import type { ClaimRule, Rule } from "./schema.js";

/** A manager writes this field of this object, whether or not the manifest sets it. */
export interface Claim {
  readonly rule: Rule;
  readonly spec: ClaimRule;
  readonly target: Manifest;
  readonly path: Path;
  /** The object that is the evidence, where that is not the target itself. */
  readonly source?: Source;
  /** The source's reference could as well mean another copy of the target. */
  readonly isAmbiguous?: boolean;
  readonly bindings: Bindings;
}

interface Source {
  readonly manifest: Manifest;
  readonly path: Path;
}

type Entry = Pick<Claim, "rule" | "spec">;

const patternOf = memoize((text: string): FieldPattern => parsePattern(text) ?? []);

/** Derives the claims in one revision, as far as they are asked for. */
export class Claims {
  private readonly entries: readonly Entry[];

  constructor(rules: readonly Rule[]) {
    this.entries = rules.flatMap((rule) => rule.claims.map((spec) => ({ rule, spec })));
  }

  on(target: Manifest): Claim[] {
    const own = (this.sourceless().get(target.groupKind) ?? []).flatMap(({ entry }) => claimsOf(entry, target));
    return [...own, ...(this.byReference(target.unit).get(target) ?? [])];
  }

  /** The objects that another object lays a claim on: those that a change can affect without touching them. */
  referredTo(unit: Unit): Iterable<Manifest> {
    return this.byReference(unit).keys();
  }

  private readonly sourceless = lazy(() =>
    groupBy(
      this.entries.flatMap((entry) =>
        entry.spec.source ? [] : (entry.spec.target ?? []).map((kind) => ({ kind, entry })),
      ),
      ({ kind }) => kind,
    ),
  );

  private readonly byReference = memoize((unit: Unit) =>
    groupBy(
      this.entries.flatMap((entry) => claimsFromSources(entry, unit)),
      (claim) => claim.target,
    ),
  );
}

function claimsFromSources(entry: Entry, unit: Unit): Claim[] {
  const { source: spec, target: targetKinds } = entry.spec;
  if (!spec) return [];
  const sources = spec.kinds.flatMap((kind) => unit.ofKind(kindOf(kind)).filter(({ groupKind }) => groupKind === kind));
  return sources.flatMap((manifest) => {
    const bindings = { source: manifest.body };
    if (spec.when && !holds(spec.when, bindings)) return [];
    const path = expandPattern(manifest.body, patternOf(spec.at ?? ".kind"))[0]?.path ?? ["kind"];
    return [evaluate(spec.refersTo, bindings) as Value].flat().flatMap((reference) =>
      resolve(reference, manifest, targetKinds).flatMap(({ items, isContested }) => {
        const claims = items.flatMap((target) => claimsOf(entry, target, { manifest, path }));
        // Of two variants side by side, the one that leaves the field out is likely the one that is meant.
        const isAmbiguous =
          isContested ||
          (items.length > 1 && claims.some((claim) => valueAt(claim.target.body, claim.path) === undefined));
        return claims.map((claim) => ({ ...claim, isAmbiguous }));
      }),
    );
  });
}

function resolve(
  reference: Value,
  source: Manifest,
  allowedKinds: readonly string[] | undefined,
): ReturnType<Unit["nearest"]>[] {
  const [name, kind, apiVersion] = ["name", "kind", "apiVersion"].map((key) => textAt(reference, key));
  if (!name) return [];
  const kinds = kind ? [apiVersion ? groupKindOf(apiVersion, kind) : kind] : (allowedKinds ?? []);
  const namespace = textAt(reference, "namespace") ?? source.namespace;
  const fits = ({ groupKind }: Manifest): boolean =>
    (!kind || !apiVersion || kinds.includes(groupKind)) && (allowedKinds?.includes(groupKind) ?? true);
  return kinds
    .map((wanted) => source.unit.nearest(source, { kind: kindOf(wanted), namespace, name }))
    .map((match) => ({ ...match, items: match.items.filter(fits) }));
}

function claimsOf({ rule, spec }: Entry, target: Manifest, source?: Source): Claim[] {
  if (spec.subresource === "scale" && builtInTraits(target.groupKind)?.scalable === false) return [];
  const shared = {
    ...bindingsOf(target),
    ...(source && { source: source.manifest.body, sourceTitle: titleOf(source.manifest) }),
  };
  return expandPattern(target.body, patternOf(spec.field)).flatMap(({ path, item, key }) => {
    const variables: Record<string, unknown> = {};
    const bindings = { ...shared, item, key, variables, value: valueAt(target.body, path) ?? spec.default ?? null };
    for (const [name, expression] of Object.entries(spec.variables ?? {}))
      variables[name] = evaluate(expression, bindings) ?? null;
    return !spec.when || holds(spec.when, bindings) ? [{ rule, spec, target, path, source, bindings }] : [];
  });
}
