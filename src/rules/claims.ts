import { posix } from "node:path";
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
  readonly bindings: Bindings;
}

interface Source {
  readonly manifest: Manifest;
  readonly path: Path;
  /** Its reference fits equally near copies in several folders. */
  readonly isAmbiguous: boolean;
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
    return [evaluate(spec.refersTo, bindings) as Value].flat().flatMap((reference) => {
      const targets = resolve(reference, manifest, targetKinds);
      const isAmbiguous = new Set(targets.map(({ home }) => posix.dirname(home))).size > 1;
      return targets.flatMap((target) => claimsOf(entry, target, { manifest, path, isAmbiguous }));
    });
  });
}

function resolve(reference: Value, source: Manifest, allowedKinds: readonly string[] | undefined): readonly Manifest[] {
  const [name, kind, apiVersion] = ["name", "kind", "apiVersion"].map((key) => textAt(reference, key));
  if (!name) return [];
  const kinds = kind ? [apiVersion ? groupKindOf(apiVersion, kind) : kind] : (allowedKinds ?? []);
  const namespace = textAt(reference, "namespace") ?? source.namespace;
  return kinds
    .flatMap((wanted) => source.unit.nearest(source, { kind: kindOf(wanted), namespace, name }))
    .filter(
      ({ groupKind }) =>
        (!kind || !apiVersion || kinds.includes(groupKind)) && (allowedKinds?.includes(groupKind) ?? true),
    );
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
