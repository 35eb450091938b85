// Holds a custom resource against the validation of its own CRD, unless the object is not yet what the server gets.
import { lazy, memoizeWeakly } from "../collections.js";
import { type Refusal, type Skipped, validate, type Validation } from "../kubernetes/crd/validate.js";
import { fieldAt, formatPath, pathOf } from "../kubernetes/field-path.js";
import { versionOf } from "../kubernetes/schema.js";
import {
  isMapping,
  isSamePath,
  listAt,
  type Mapping,
  type Path,
  startsWith,
  textAt,
  valueAt,
} from "../manifest/value.js";
import type { BaseVersions } from "../scope/base-versions.js";
import { applierOf } from "../units/apply-settings.js";
import { hasRealValues } from "../units/made-up-values.js";
import type { Manifest } from "../units/unit.js";
import { code } from "../words.js";
import { differencesOf, mayNotReachServer } from "./differences.js";
import { checkFrozenFields } from "./frozen-fields.js";
import { doubtAboutOverlays, isPartial } from "./partial-objects.js";
import {
  type ChangeCheck,
  type CheckContext,
  downgradeIfUncertain,
  type ObjectCheck,
  type Problem,
  problemAt,
} from "./problem.js";
import { checkSchema, schemaOf } from "./schema.js";
import { doubtAboutChart, isJudged } from "./validations.js";

const RULE = "crd-validation";

/** The first release in which ratcheting is on by default. */
const RATCHETS_SINCE = 30;

const NOTHING: Validation = { refusals: [], skipped: [] };

/** Equal documents share one parsed value, so each is validated once, however many units have it. */
const resultsFor = memoizeWeakly<Mapping, WeakMap<Mapping, Validation>>(() => new WeakMap());

/** `stored` is as in `Write`. */
function validationOf(manifest: Manifest, crd: Manifest | undefined, stored?: Mapping | null): Validation {
  const { body, apiVersion, applySettings } = manifest;
  const version = crd && versionOf(crd.body, apiVersion);
  if (!isMapping(version) || !valueAt(version, ["schema"])) return NOTHING;
  const { ignoreModeOf } = applySettings;
  // The live value stays where the deployer ignores a field, but only an update has one.
  if (stored)
    return validate({ body, stored, isUnknown: (path) => ignoreModeOf?.(manifest, path) === "kept" }, version);
  if (stored === null) return validate({ body, stored }, version);
  const results = resultsFor(version);
  const result = results.get(body) ?? validate({ body }, version);
  results.set(body, result);
  return result;
}

/** What the server has before the change: an object, none, or one that cannot be compared with the head's. */
function storedBefore(manifest: Manifest, before: Manifest | undefined): Mapping | null | undefined {
  if (!before) return null;
  const isUpdated = applierOf(manifest).mode !== "create" && !manifest.applySettings.recreates;
  return isUpdated && before.apiVersion === manifest.apiVersion ? before.body : undefined;
}

const readsOldSelf = memoizeWeakly((crd: Manifest) => crd.text.includes("oldSelf"));

export const checkCustomResource: ObjectCheck = (manifest, context) => {
  const { refusals } = validationOf(manifest, context.definitionOf(manifest));
  // A rule may take the keywords for granted, so a broken keyword explains a broken rule around it.
  const around = new Set(
    refusals.flatMap(({ source, scope }) =>
      source === "keyword" ? [...scope, ""].map((_, depth) => JSON.stringify(scope.slice(0, depth))) : [],
    ),
  );
  const isExplained = ({ source, scope }: Refusal): boolean => source === "rule" && around.has(JSON.stringify(scope));
  return problemsOf(
    refusals.filter((refusal) => !isExplained(refusal)),
    manifest,
    undefined,
    context,
  ).map(({ problem }) => problem);
};

/** The rules that compare an object with its stored version, `oldSelf`. */
export const checkTransitionRules: ChangeCheck = (manifest, before, context) => {
  const [crd, stored] = [context.definitionOf(manifest), storedBefore(manifest, before)];
  if (!crd || !readsOldSelf(crd) || stored === undefined) return [];
  const refusals = validationOf(manifest, crd, stored).refusals.filter(
    ({ source, isUnchanged }) => source === "transition" && !isUnchanged,
  );
  const frozen = lazy(() => checkFrozenFields(manifest, before, context));
  return problemsOf(refusals, manifest, stored, context).flatMap(({ problem, refusal: { scope, path } }) => {
    if (!before) return problem;
    if (frozen().some((other) => startsWith(scope, other.path ?? []))) return [];
    const root = schemaOf(manifest, context);
    const earlierScope = pathOf(before.body, fieldAt(manifest.body, scope, root));
    const [now, then] = [valueAt(manifest.body, scope), valueAt(before.body, earlierScope)];
    const edits = differencesOf(then, now).filter(
      (below) => !mayNotReachServer(manifest, [...scope, ...below], before, [...earlierScope, ...below]),
    );
    const [first] = edits;
    if (!first) return [];
    const origin = path.length > scope.length ? problem.origin : lazy(() => manifest.trace([...scope, ...first]));
    const wasUnset = (below: Path): boolean =>
      valueAt(then, below) === undefined &&
      typeof below.at(-1) === "string" &&
      [...scope, ...below].reduce((schema, step) => schema?.child(step), root)?.default === undefined;
    const doubt = edits.every(wasUnset)
      ? "That does not happen if a controller has already set the same value."
      : undefined;
    return doubt ? downgradeIfUncertain({ ...problem, origin }, doubt) : { ...problem, origin };
  });
};

/** A stricter CRD does not stop the update of an object that keeps the offending value. */
export function withRatcheting(problem: Problem, baseVersionOf: BaseVersions, context: CheckContext): Problem {
  const { rule, manifest, path = [] } = problem;
  if (rule.id !== RULE || !manifest || context.clusterVersion.minor < RATCHETS_SINCE) return problem;
  const stored = storedBefore(manifest, baseVersionOf(manifest));
  if (!stored || !ratchetedIn(manifest, stored, context).has(JSON.stringify(path))) return problem;
  return downgradeIfUncertain(
    problem,
    "That happens where the object is created. One that exists may keep this value.",
  );
}

const ratcheted = new WeakMap<Manifest, Set<string>>();

function ratchetedIn(manifest: Manifest, stored: Mapping, { definitionOf }: CheckContext): Set<string> {
  const paths =
    ratcheted.get(manifest) ??
    new Set(
      validationOf(manifest, definitionOf(manifest), stored).refusals.flatMap(({ path, isUnchanged }) =>
        isUnchanged ? JSON.stringify(path) : [],
      ),
    );
  ratcheted.set(manifest, paths);
  return paths;
}

/** The rules that could not be run on the object. */
export function skippedIn(
  manifest: Manifest,
  before: () => Manifest | undefined,
  context: CheckContext,
): readonly Skipped[] {
  const crd = context.definitionOf(manifest);
  const stored = crd && readsOldSelf(crd) ? storedBefore(manifest, before()) : undefined;
  const { skipped } = validationOf(manifest, crd, stored ?? undefined);
  return skipped.length > 0 && isJudged(manifest, context) ? skipped : [];
}

function problemsOf(
  refusals: readonly Refusal[],
  manifest: Manifest,
  stored: Mapping | null | undefined,
  context: CheckContext,
): { problem: Problem; refusal: Refusal }[] {
  const crd = context.definitionOf(manifest);
  if (refusals.length === 0 || !crd || !isJudged(manifest, context)) return [];
  const schema = schemaOf(manifest, context);
  // A misspelt or misplaced field also leaves a hole where it belongs, and that is the same mistake.
  const isWhole = !isPartial(manifest) && !checkSchema(manifest, context).some(({ severity }) => severity === "error");
  const claims = context.claimsOn(manifest);
  const others = context
    .definitionCopiesOf(manifest)
    .filter((copy) => copy.body !== crd.body && versionOf(copy.body, manifest.apiVersion));
  const refusedByOthers = others.map(
    (copy) => new Set(validationOf(manifest, copy, stored).refusals.map(({ path }) => JSON.stringify(path))),
  );
  const isMutated = lazy(() => hasMutatingWebhook(manifest, crd));

  return refusals.flatMap((refusal) => {
    const { path, says, source, needsWholeObject = false } = refusal;
    // Another rule advises leaving out a field that a controller writes.
    if (needsWholeObject && (!isWhole || claims.some((claim) => isSamePath(claim.path, path)))) return [];
    const isOfChart = stored ? undefined : doubtAboutChart(refusal, manifest);
    // Whoever turns a feature on, or gives a chart what it demands, fills in the values that go with that.
    if (!hasRealValues(manifest.unit) && !stored && (isOfChart ?? needsWholeObject)) return [];
    const field = formatPath(fieldAt(manifest.body, path, schema));
    const problem = problemAt(context.rules.get(RULE), manifest, path, {
      outcome: "rejected",
      // A file that no deployer covers may be a patch.
      holdsForAnyApplier: !needsWholeObject && source !== "transition",
      says: stored ? "update" : "default",
      snippet: stored ? "update" : undefined,
      bindings: { field: path.length > 0 ? code(field) : "it", says, crd: code(crd.file) },
    });
    const lenient = others.find((_, index) => !refusedByOthers[index]?.has(JSON.stringify(path)));
    const doubt =
      isOfChart ??
      doubtAboutOverlays(manifest, needsWholeObject) ??
      (lenient && `That does not happen if the cluster has the CRD from ${code(lenient.file)}.`) ??
      (needsWholeObject && !stored && isMutated()
        ? "That does not happen if the kind's mutating webhook fills it in."
        : undefined);
    return { refusal, problem: doubt ? downgradeIfUncertain(problem, doubt) : problem };
  });
}

/** A mutating webhook runs before the validation. An operator ships its own beside its CRDs. */
function hasMutatingWebhook(manifest: Manifest, crd: Manifest): boolean {
  const [group = "", plural = ""] = [textAt(crd.body, "spec", "group"), textAt(crd.body, "spec", "names", "plural")];
  return [manifest.unit, crd.unit]
    .flatMap((unit) => unit.mentioning("MutatingWebhookConfiguration", [group]))
    .flatMap(({ body }) => listAt(body, "webhooks").flatMap((webhook) => listAt(webhook, "rules")))
    .some(
      (rule) =>
        listAt(rule, "apiGroups").includes(group) &&
        listAt(rule, "resources").some(
          (resource) => resource === plural || /^\*(?:\/\*)?$/.test(textAt(resource) ?? ""),
        ),
    );
}
