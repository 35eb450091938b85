// Applies the rules' `claims` to objects, to find the fields that a controller writes.
import { flatMap, groupBy, lazy, memoize } from "../collections.js";
import { kindOf } from "../kubernetes/kinds.js";
import { asStored, asWritten } from "../kubernetes/normalize.js";
import type { Platform } from "../kubernetes/platforms.js";
import { Schema } from "../kubernetes/schema.js";
import { scalePathOf } from "../kubernetes/workloads.js";
import type { PatternMatch } from "../manifest/field-pattern.js";
import type { Origin } from "../manifest/origin.js";
import { isSamePath, listAt, type Path, textAt, type Value, valueAt } from "../manifest/value.js";
import { type Manifest, titleOf, type Unit } from "../units/unit.js";
import { bindingsOf } from "./bindings.js";
import { type Bindings, evaluate, fill, holds } from "./expression.js";
import { fieldsChangedBy } from "./kubectl-claims.js";
import { matchesIn, withVariables } from "./matches.js";
import { ANY, namesBuiltIn, objectsIn, resolve, type Source, sourcesIn } from "./references.js";
import type { ClaimRule, Rule } from "./schema.js";

/** States that a controller writes this field of this object, whether or not the manifest sets it. */
export interface Claim {
  readonly rule: Rule;
  readonly spec: ClaimRule;
  readonly target: Manifest;
  /** The path as written in the manifest. For a Secret, it may be under `stringData`. */
  readonly path: Path;
  readonly manager: string | undefined;
  /** The other object that causes the write, such as the autoscaler of a Deployment. */
  readonly source?: Source;
  /** The repository has several copies of the target, and the source may refer to another one. */
  readonly isAmbiguous?: boolean;
  /** Present if the claim rests on a platform that the user has not named. */
  readonly shownPlatform?: ShownPlatform;
  readonly bindings: Bindings;
}

export interface ShownPlatform {
  readonly platform: Platform;
  /** A clause that cites the evidence. */
  readonly because: string;
  readonly origin?: () => Origin;
}

/** The kinds and the names of the objects that a change touches, and the words in their text. */
export type Changes = Readonly<Record<"kinds" | "names" | "words", Pick<ReadonlySet<string>, "has">>>;

/** The sources that refer to one object name. Their claims are computed only when an object of that name is checked. */
interface Referrers {
  readonly sources: readonly Source[];
  readonly claims: () => ReadonlyMap<Manifest, Claim[]>;
}

type Entry = Pick<Claim, "rule" | "spec">;

/**
 * In a longer object, such as a CRD, evaluating a claim without wildcards is faster than searching for its `mentions`.
 */
const LONG_TEXT = 5000;

/**
 * Limits the claims that only repeat a field which the same reference in the same file has already claimed. Without it,
 * a thousand autoscalers and a thousand copies of their workload would produce a million claims.
 */
const MAX_REPEATS = 100;

/** Computes claims on demand, so that objects which are not checked cost nothing. */
export class Claims {
  private readonly entries: readonly Entry[];

  constructor(
    rules: readonly Rule[],
    private readonly platform: Platform | undefined,
    private readonly definitionOf: (manifest: Manifest) => Manifest | undefined,
    private readonly shownPlatformOf?: (manifest: Manifest) => ShownPlatform | undefined,
  ) {
    const entries = rules.flatMap((rule) => rule.claims.map((spec) => ({ rule, spec })));
    this.entries = entries.filter(
      ({ spec }) => (spec.platform ?? platform) === platform || (!platform && spec.inferPlatform),
    );
  }

  on(target: Manifest): Claim[] {
    const { sourced, sourceless } = this.entriesFor(target.groupKind);
    const own = flatMap(sourceless, (entry) => this.fromItself(entry, target));
    const referred = flatMap(this.inUse(target.unit)(sourced), (byName) =>
      flatMap([target.name, ANY], (name) => byName.get(name)?.claims().get(target) ?? []),
    );
    return withoutNeedlessGuesses([...referred, ...own]);
  }

  /**
   * Returns the objects whose claims the change may have altered through another object, such as a Deployment whose
   * autoscaler was added. A reference that involves no changed kind or name is skipped.
   */
  referredTo(unit: Unit, { kinds, names, words }: Changes): Manifest[] {
    const haveChanged = (groupKinds: readonly string[] = []): boolean =>
      groupKinds.some((groupKind) => kinds.has(kindOf(groupKind)));
    return flatMap(this.entries, (entry) => {
      const { source, target, except, subresource } = entry.spec;
      if (!source) {
        const isLifted = haveChanged(except?.kinds) && (except?.mentions?.some((word) => words.has(word)) ?? true);
        return isLifted ? this.claimedByItself(entry, unit) : [];
      }
      const isScale = subresource === "scale";
      // A Job's script may be in a ConfigMap.
      const hasOtherInputs = haveChanged(source.runsKubectl ? ["ConfigMap"] : except?.kinds);
      if (target && !isScale && ![target, source.kinds, except?.kinds].some(haveChanged)) return [];
      // A changed CRD in any unit can move a custom resource's replica field, so such a reference is always followed.
      const mayDiffer = ({ manifest, reference }: Source): boolean =>
        names.has(manifest.name) || (isScale && !namesBuiltIn(reference));
      return [...this.referrersIn(unit)(entry)].flatMap(([name, { sources, claims }]) =>
        name === ANY || names.has(name) || hasOtherInputs || sources.some(mayDiffer) ? [...claims().keys()] : [],
      );
    });
  }

  private readonly entriesFor = memoize((groupKind: string) => {
    const fitting = this.entries.filter(({ spec }) => spec.target?.includes(groupKind) ?? true);
    return {
      sourced: fitting.filter(({ spec }) => spec.source),
      sourceless: fitting.filter(({ spec }) => !spec.source),
    };
  });

  private readonly referrersIn = memoize((unit: Unit) =>
    memoize((entry: Entry): ReadonlyMap<string, Referrers> => {
      const byName = groupBy(sourcesIn(unit, entry.spec), ({ reference }) => textAt(reference, "name") ?? "");
      const claimsBy = (sources: readonly Source[]): Referrers["claims"] =>
        lazy(() => groupBy(this.fromSources(entry, sources), ({ target }) => target));
      return new Map([...byName].map(([name, sources]) => [name, { sources, claims: claimsBy(sources) }]));
    }),
  );

  private readonly inUse = memoize((unit: Unit) =>
    memoize((entries: readonly Entry[]) => entries.map(this.referrersIn(unit)).filter(({ size }) => size > 0)),
  );

  private claimedByItself(entry: Entry, unit: Unit): Manifest[] {
    const { target, mentions } = entry.spec;
    const objects = target ? objectsIn(unit, target, mentions) : flatMap(unit.documents(), (each) => each.manifests());
    return objects.filter((manifest) => this.fromItself(entry, manifest).length > 0);
  }

  private fromItself(entry: Entry, target: Manifest): Claim[] {
    const isMentioned = (): boolean => entry.spec.mentions?.some((word) => target.text.includes(word)) ?? true;
    if (target.text.length < LONG_TEXT || entry.spec.field.some((field) => field.includes("*")))
      return isMentioned() ? this.claimsOf(entry, target) : [];
    const claims = this.claimsOf(entry, target);
    return claims.length > 0 && isMentioned() ? claims : [];
  }

  private fromSources(entry: Entry, sources: readonly Source[]): Claim[] {
    const tallyOf = memoize<string, { fields: Set<string>; repeats: number }>(() => ({
      fields: new Set(),
      repeats: 0,
    }));
    return flatMap(sources, (source) => {
      const { manifest, reference } = source;
      const names = ["kind", "apiVersion", "namespace"].map((key) => textAt(reference, key));
      const tally = tallyOf([manifest.sourceRoot, manifest.namespace, ...names].join("\n"));
      const claims = tally.repeats < MAX_REPEATS ? this.fromReference(entry, source) : [];
      const known = tally.fields.size;
      for (const claim of claims) tally.fields.add(claim.path.join("\n"));
      if (tally.fields.size === known) tally.repeats += claims.length;
      return claims;
    });
  }

  private fromReference(entry: Entry, source: Source): Claim[] {
    const isLoose = source.manifest.unit.type === "plain";
    return resolve(source.reference, source.manifest, entry.spec.target).flatMap(({ items, isContested }) => {
      const byTarget = items.map((target) => this.claimsOf(entry, target, source));
      // If plain manifests hold two variants of the target, the one that omits the field is probably the one in use.
      const isAmbiguous = isContested || (isLoose && items.length > 1 && !byTarget.every(isAnySet));
      return flatMap(byTarget, (claims) => claims.map((claim) => ({ ...claim, isAmbiguous })));
    });
  }

  private claimsOf({ rule, spec }: Entry, target: Manifest, source?: Source): Claim[] {
    const stored = asStored(target.body);
    const shared = lazy(() => ({
      ...bindingsOf(target),
      object: stored,
      ...(source && {
        source: source.manifest.body,
        sourceTitle: titleOf(source.manifest),
        reference: source.reference,
      }),
    }));
    const fields = source?.writes
      ? fieldsChangedBy(source.writes, stored, this.schemaOf(target))
      : this.fieldsOf(spec, target, stored, shared);
    return fields.flatMap(({ path, item, key }) => {
      const value = valueAt(stored, path);
      if (spec.onlyIfSet && value === undefined) return [];
      const bindings = withVariables({ ...shared(), item, key, value: value ?? spec.default ?? null }, spec.variables);
      if (spec.when && !holds(spec.when, bindings)) return [];
      if (isSwitchedOff(spec, target.unit, bindings)) return [];
      const isInferred = spec.platform !== undefined && this.platform === undefined;
      const shownPlatform = isInferred ? this.shownPlatformOf?.(target) : undefined;
      if (isInferred && shownPlatform?.platform !== spec.platform) return [];
      return {
        rule,
        spec,
        target,
        path: asWritten(target.body, path),
        manager: fill(spec.manager ?? "", bindings) || undefined,
        source,
        shownPlatform,
        bindings,
      };
    });
  }

  private schemaOf(target: Manifest): Schema | undefined {
    const crd = this.definitionOf(target);
    return crd ? Schema.ofCustom(crd.body, target.apiVersion) : Schema.ofBuiltIn(target.apiVersion, target.kind);
  }

  private fieldsOf(spec: ClaimRule, target: Manifest, stored: Value, bindings: () => Bindings): PatternMatch[] {
    if (spec.subresource === "scale") {
      const path = scalePathOf(target.groupKind, target.apiVersion, this.definitionOf(target)?.body);
      return path ? [{ path, item: null, key: "" }] : [];
    }
    const matches = matchesIn(stored, spec.field, spec.onlyIfSet);
    if (spec.keys === undefined) return matches;
    const keys = new Set(listAt(evaluate(spec.keys, bindings()) as Value).flatMap((key) => textAt(key) || []));
    return matches.flatMap((match) => [...keys].map((key) => ({ ...match, key, path: [...match.path, key] })));
  }
}

/** Every field manager that can write the claimed field. One whose name is not known is `undefined`. */
export function managersOf({ manager, spec, bindings }: Claim): (string | undefined)[] {
  const others = spec.otherManagers?.map((name) => fill(name, bindings)).filter(Boolean) ?? [];
  return [...new Set([manager, ...others])];
}

/** A rule that knows the writer has its name and the better advice. Among indirect claims on a field, the first stays. */
function withoutNeedlessGuesses(claims: Claim[]): Claim[] {
  if (!claims.some(({ spec }) => spec.indirect)) return claims;
  const kept = claims.filter(({ spec }) => !spec.indirect);
  for (const claim of claims) if (!kept.some(({ path }) => isSamePath(path, claim.path))) kept.push(claim);
  return kept;
}

function isAnySet(claims: readonly Claim[]): boolean {
  return claims.some(({ target, path }) => valueAt(target.body, path) !== undefined);
}

function isSwitchedOff({ except }: ClaimRule, unit: Unit, bindings: Bindings): boolean {
  // If the condition is false without reading `source`, no other object can make it true.
  if (!except || evaluate(except.when, { ...bindings, source: undefined }) === false) return false;
  const candidates = objectsIn(unit, except.kinds, except.mentions);
  return candidates.some(({ body }) => holds(except.when, { ...bindings, source: asStored(body) }));
}
