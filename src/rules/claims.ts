import { groupBy, lazy, memoize } from "../collections.js";
import { groupKindOf, kindOf } from "../kubernetes/kinds.js";
import { asStored, asWritten } from "../kubernetes/meaning.js";
import type { Platform } from "../kubernetes/platforms.js";
import { scalePathOf } from "../kubernetes/workloads.js";
import type { PatternMatch } from "../manifest/field-pattern.js";
import { type Manifest, titleOf, type Unit } from "../manifest/unit.js";
import { listAt, type Path, textAt, type Value, valueAt } from "../manifest/value.js";
import { bindingsOf } from "./bindings.js";
import { type Bindings, evaluate, fill, holds } from "./expression.js";
import { matchesIn, withVariables } from "./matches.js";
import type { ClaimRule, Rule } from "./schema.js";

/** A manager writes this field of this object, whether or not the manifest sets it. */
export interface Claim {
  readonly rule: Rule;
  readonly spec: ClaimRule;
  readonly target: Manifest;
  /** As the manifest has it, which for a Secret may be under `stringData`. */
  readonly path: Path;
  readonly manager: string | undefined;
  /** The object that is the evidence, where that is not the target itself. */
  readonly source?: Source;
  /** The source's reference could as well mean another copy of the target. */
  readonly isAmbiguous?: boolean;
  readonly bindings: Bindings;
}

interface Source {
  readonly manifest: Manifest;
  readonly path: Path;
  readonly reference: Value;
}

type Entry = Pick<Claim, "rule" | "spec">;

/** Derives claims, as far as they are asked for. */
export class Claims {
  private readonly entries: readonly Entry[];

  constructor(
    rules: readonly Rule[],
    platform: Platform | undefined,
    private readonly definitionOf: (manifest: Manifest) => Manifest | undefined,
  ) {
    const entries = rules.flatMap((rule) => rule.claims.map((spec) => ({ rule, spec })));
    this.entries = entries.filter(({ spec }) => (spec.platform ?? platform) === platform);
  }

  on(target: Manifest): Claim[] {
    const own = (this.sourceless().get(target.groupKind) ?? []).flatMap(({ entry }) =>
      (entry.spec.mentions?.some((word) => target.text.includes(word)) ?? true) ? this.claimsOf(entry, target) : [],
    );
    return [...(this.byReference(target.unit).get(target) ?? []), ...own];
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
      this.entries.flatMap((entry) => this.fromSources(entry, unit)),
      (claim) => claim.target,
    ),
  );

  private fromSources(entry: Entry, unit: Unit): Claim[] {
    const { source: spec, target: targetKinds, mentions } = entry.spec;
    if (!spec) return [];
    return objectsIn(unit, spec.kinds, mentions).flatMap((manifest) => {
      const bindings = { source: manifest.body };
      if (spec.when && !holds(spec.when, bindings)) return [];
      const path = matchesIn(manifest.body, [spec.at ?? ".kind"])[0]?.path ?? ["kind"];
      return [evaluate(spec.refersTo, bindings) as Value].flat(3).flatMap((reference) =>
        resolve(reference, manifest, targetKinds).flatMap(({ items, isContested }) => {
          const claims = items.flatMap((target) => this.claimsOf(entry, target, { manifest, path, reference }));
          // Of two variants side by side, the one that leaves the field out is likely the one that is meant.
          const isSilent = (target: Manifest): boolean =>
            !claims.some((claim) => claim.target === target && valueAt(target.body, claim.path) !== undefined);
          const isAmbiguous = isContested || (unit.type === "plain" && items.length > 1 && items.some(isSilent));
          return claims.map((claim) => ({ ...claim, isAmbiguous }));
        }),
      );
    });
  }

  private claimsOf({ rule, spec }: Entry, target: Manifest, source?: Source): Claim[] {
    const stored = asStored(target.body);
    const shared = lazy(() => ({
      ...bindingsOf(target),
      ...(source && {
        source: source.manifest.body,
        sourceTitle: titleOf(source.manifest),
        reference: source.reference,
      }),
    }));
    return this.fieldsOf(spec, target, stored, shared).flatMap(({ path, item, key }) => {
      const value = valueAt(stored, path);
      if (spec.onlyIfSet && value === undefined) return [];
      const bindings = withVariables({ ...shared(), item, key, value: value ?? spec.default ?? null }, spec.variables);
      if (spec.when && !holds(spec.when, bindings)) return [];
      const { except } = spec;
      if (
        except &&
        objectsIn(target.unit, except.kinds, except.mentions).some(({ body }) =>
          holds(except.when, { ...bindings, source: body }),
        )
      )
        return [];
      return {
        rule,
        spec,
        target,
        path: asWritten(target.body, path),
        manager: spec.manager && fill(spec.manager, bindings),
        source,
        bindings,
      };
    });
  }

  private fieldsOf(spec: ClaimRule, target: Manifest, stored: Value, bindings: () => Bindings): PatternMatch[] {
    if (spec.subresource === "scale") {
      const path = scalePathOf(target.groupKind, target.apiVersion, this.definitionOf(target)?.body);
      return path ? [{ path, item: null, key: "" }] : [];
    }
    const matches = matchesIn(stored, spec.field);
    if (spec.keys === undefined) return matches;
    const keys = new Set(listAt(evaluate(spec.keys, bindings()) as Value).flatMap((key) => textAt(key) || []));
    return matches.flatMap((match) => [...keys].map((key) => ({ ...match, key, path: [...match.path, key] })));
  }
}

function objectsIn(unit: Unit, groupKinds: readonly string[], mentions: readonly string[] | undefined): Manifest[] {
  return groupKinds.flatMap((groupKind) => {
    const found = mentions
      ? [...new Set(mentions.flatMap((word) => unit.mentioning(kindOf(groupKind), [word])))]
      : unit.ofKind(kindOf(groupKind));
    return found.filter((manifest) => manifest.groupKind === groupKind);
  });
}

function resolve(
  reference: Value,
  source: Manifest,
  allowedKinds: readonly string[] | undefined,
): ReturnType<Unit["nearest"]>[] {
  const [name, kind, apiVersion, written] = ["name", "kind", "apiVersion", "namespace"].map((key) =>
    textAt(reference, key),
  );
  if (!name) return [];
  const kinds = kind ? [apiVersion ? groupKindOf(apiVersion, kind) : kind] : (allowedKinds ?? []);
  const fits = ({ groupKind }: Manifest): boolean =>
    (!kind || !apiVersion || kinds.includes(groupKind)) && (allowedKinds?.includes(groupKind) ?? true);
  return kinds.map(kindOf).flatMap((wanted) => {
    const namespaces =
      written === "*"
        ? new Set(source.unit.named(wanted, name).map(({ namespace }) => namespace))
        : [written || source.namespace];
    return [...namespaces].map((namespace) => {
      const match = source.unit.nearest(source, { kind: wanted, namespace, name });
      return { ...match, items: match.items.filter(fits) };
    });
  });
}
