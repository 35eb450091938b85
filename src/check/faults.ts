// Checks the `faults` of the rules: fields whose value is invalid, or must not change.
import { type ApplierName, APPLIERS } from "../appliers/appliers.js";
import { flatMap, groupBy, lazy, memoize, memoizeWeakly } from "../collections.js";
import { fieldAt, pathOf } from "../kubernetes/field-path.js";
import { builtInTraits } from "../kubernetes/kinds.js";
import { asStored, asWritten, normalize } from "../kubernetes/normalize.js";
import { Schema } from "../kubernetes/schema.js";
import type { PatternMatch } from "../manifest/field-pattern.js";
import { isSameValue, type Path, valueAt } from "../manifest/value.js";
import { bindingsOf } from "../rules/bindings.js";
import { type Bindings, fill, holds } from "../rules/expression.js";
import { matchesIn, withVariables } from "../rules/matches.js";
import type { RuleSet } from "../rules/rule-set.js";
import type { FaultRule, Rule } from "../rules/schema.js";
import { atMost } from "../rules/severity.js";
import type { Manifest } from "../units/unit.js";
import { withStepBeforeDeleting } from "./client-side-deletion.js";
import { differencesOf, mayNotReachServer } from "./differences.js";
import { type ChangeCheck, messageVariables, type ObjectCheck, type Problem, problemAt } from "./problem.js";

interface Entry {
  readonly rule: Rule;
  readonly spec: FaultRule;
}

const entriesOf = memoizeWeakly((rules: RuleSet) => {
  const entries = rules.all.flatMap((rule) => rule.faults.map((spec): Entry => ({ rule, spec })));
  return memoize((applier: ApplierName) => {
    const own = entries.filter(({ spec }) => spec.under?.includes(applier) ?? APPLIERS[applier].mode !== "create");
    return memoize((groupKind: string) =>
      groupBy(
        own.filter(({ spec }) => spec.target?.includes(groupKind) ?? true),
        ({ spec }) => spec.changed === true,
      ),
    );
  });
});

function applicable({ applySettings, groupKind }: Manifest, rules: RuleSet, isChange: boolean): Entry[] {
  return entriesOf(rules)(applySettings.applier)(groupKind).get(isChange) ?? [];
}

export const checkFaults: ObjectCheck = (manifest, { rules }) =>
  flatMap(applicable(manifest, rules, false), (entry) =>
    flatMap(matchesIn(manifest.body, entry.spec.field, entry.spec.default === undefined), (match) => {
      const value = valueAt(manifest.body, match.path) ?? entry.spec.default;
      const isKept = value !== undefined && manifest.applySettings.ignoreModeOf?.(manifest, match.path) === "kept";
      return value === undefined || isKept ? [] : judge(entry, manifest, match, match.path, { value });
    }),
  );

export const checkChangedFields: ChangeCheck = (manifest, before, { rules }) => {
  if (!before) return [];
  const [now, then] = [asStored(manifest.body), asStored(before.body)];
  const schema = Schema.ofBuiltIn(manifest.apiVersion, manifest.kind);
  return applicable(manifest, rules, true).flatMap((entry) => {
    const { field, outcome } = entry.spec;
    if (outcome === "rejected" && manifest.applySettings.recreates) return [];
    // A list item is found at the base by its key, because its index may have changed. A key that the change deleted
    // counts too.
    const earlierPath = ({ path }: PatternMatch): Path => pathOf(then, fieldAt(now, path, schema));
    const dropped = matchesIn(then, field).filter(
      ({ path }) => path.every((step) => typeof step === "string") && valueAt(then, path) !== undefined,
    );
    const matches = [
      ...groupBy([...matchesIn(now, field), ...dropped], ({ path }) => JSON.stringify(path)).values(),
    ].map(([first]) => first);
    return matches.flatMap((match) => {
      const [previous, value] = [valueAt(then, earlierPath(match)), valueAt(now, match.path)].map(
        (found) => found ?? entry.spec.default,
      );
      if (isSameValue(previous, value)) return [];
      const [from, to] = [previous, value].map((side) => normalize(side, match.path));
      const difference = differencesOf(from, to).find(
        (below) => !mayNotReachServer(manifest, [...match.path, ...below], before, [...earlierPath(match), ...below]),
      );
      if (!difference) return [];
      return judge(entry, manifest, match, asWritten(manifest.body, [...match.path, ...difference]), {
        value: value ?? null,
        previous: previous ?? null,
        before: before.body,
      });
    });
  });
};

/** `changedAt` is the part of the field that differs, where the finding is placed. */
function judge(
  { rule, spec }: Entry,
  manifest: Manifest,
  { path, item, key }: PatternMatch,
  changedAt: Path,
  values: Bindings,
): Problem[] {
  const bindings = withVariables({ ...bindingsOf(manifest), item, key, ...values }, spec.variables);
  if (spec.when && !holds(spec.when, bindings)) return [];
  const words = { ...messageVariables(manifest, path), ...bindings };
  const { inferred } = manifest.applySettings;
  const ofApplier = inferred && spec.under?.includes(inferred.alternative) === false ? inferred.doubt : undefined;
  const doubt = spec.doubt && holds(spec.doubt.when, bindings) ? fill(spec.doubt.says, words) : ofApplier;
  const problem = problemAt(rule, manifest, path, {
    bindings,
    // A rule can give the objects of one kind advice of their own, in a snippet that is named after the kind.
    snippet: manifest.kind,
    outcome: spec.outcome,
    manager: spec.manager,
    severity: doubt ? atMost(rule.severity, "warning") : rule.severity,
    origin: lazy(() => manifest.trace(changedAt)),
    message: [fill(spec.says, words), doubt].filter(Boolean).join(" "),
    removal: rule.fix && holds(rule.fix.when, bindings) ? { isSafe: holds(rule.fix.safeWhen, bindings) } : undefined,
  });
  return [needsStepBeforeDeleting(manifest, path) ? withStepBeforeDeleting(problem, manifest, path) : problem];
}

/** The server restores the metadata that a patch deletes, but some kinds refuse a patch that deletes `resourceVersion`. */
function needsStepBeforeDeleting({ groupKind }: Manifest, path: Path): boolean {
  if (path[0] !== "metadata") return true;
  return path[1] === "resourceVersion" && builtInTraits(groupKind)?.unconditionalUpdate !== true;
}
