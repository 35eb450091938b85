// Turns the violations of the rules' `validations` into problems, unless the object is not yet what the server gets.
import { groupBy } from "../collections.js";
import { formatPath } from "../kubernetes/field-path.js";
import { Schema } from "../kubernetes/schema.js";
import { childrenOf, isSamePath, type Value, valueAt } from "../manifest/value.js";
import { atMost } from "../rules/severity.js";
import { type Violation, violationsUnder } from "../rules/violations.js";
import { applierOf } from "../units/apply-settings.js";
import { hasRealValues } from "../units/made-up-values.js";
import { fieldOf, type Manifest } from "../units/unit.js";
import { code } from "../words.js";
import { doubtAboutOverlays, hasObjectMetadata, isInputOfLaterStep, isPartial } from "./partial-objects.js";
import { type CheckContext, type ObjectCheck, type Problem, problemAt } from "./problem.js";
import { checkSchema, schemaOf } from "./schema.js";
import { shownField } from "./secret-field.js";
import { whyUnfinished } from "./unfinished.js";

export const checkValidations: ObjectCheck = (manifest, context) => {
  const violations = violationsUnder(context.rules)(manifest.body);
  if (violations.length === 0 || !isJudged(manifest, context)) return [];
  // A misspelt or misplaced field also leaves a hole where it belongs, and that is the same mistake.
  const isWhole = !isPartial(manifest) && !checkSchema(manifest, context).some(({ severity }) => severity === "error");
  const holds = (violation: Violation): boolean => {
    const { needsWholeObject, isBesideUnknownKey, path } = violation;
    // Whoever turns a feature on, or gives a chart what it demands, fills in the values that go with that.
    if (!hasRealValues(manifest.unit) && doubtAboutChart(violation, manifest)) return false;
    if (manifest.applySettings.ignoreModeOf?.(manifest, path) === "kept") return false;
    if (!needsWholeObject || isSamePath(path, ["metadata", "name"])) return true;
    if (
      !isWhole ||
      (isBesideUnknownKey && applierOf(manifest).refusesUnknownFields && !manifest.applySettings.skipsValidation)
    )
      return false;
    // Another rule advises leaving out a field that a controller writes.
    return !context.claimsOn(manifest).some((claim) => isSamePath(claim.path, path));
  };
  const byField = groupBy(violations.filter(holds), ({ path }) => JSON.stringify(path));
  return [...byField.values()].map(([first]) => problemOf(first, manifest));
};

export function isJudged(manifest: Manifest, context: CheckContext): boolean {
  const schema = schemaOf(manifest, context);
  if (!schema && !hasObjectMetadata(manifest)) return false;
  return !isInputOfLaterStep(manifest) && !whyUnfinished(manifest, schema ?? Schema.ofAnyKind());
}

function problemOf(violation: Violation, manifest: Manifest): Problem {
  const { rule, path, says, saysDiscreetly, needsWholeObject } = violation;
  const field = shownField(manifest, path, formatPath(fieldOf(manifest, path)));
  const doubt = doubtAboutChart(violation, manifest) ?? doubtAboutOverlays(manifest, needsWholeObject);
  const problem = problemAt(rule, manifest, path, {
    outcome: "rejected",
    field: field || undefined,
    severity: doubt ? atMost(rule.severity, "warning") : rule.severity,
    // A file that no deployer covers may be a patch.
    holdsForAnyApplier: !needsWholeObject,
    bindings: {
      field: field ? code(field) : "it",
      says: manifest.kind === "Secret" ? (saysDiscreetly ?? says) : says,
    },
  });
  const message = rule.messages.default ? problem.message : `${problem.message} ${code(field)} ${says}.`;
  return { ...problem, message: doubt ? `${message} ${doubt}` : message };
}

/** A chart that no deployer installs was rendered without its installer's values, and named after itself. */
export function doubtAboutChart(
  { path, isTooLong }: Pick<Violation, "path" | "isTooLong">,
  manifest: Manifest,
): string | undefined {
  const { unit, applySettings, body, isChartCrd } = manifest;
  if (unit.type !== "helm" || isChartCrd || applySettings.declaredBy) return undefined;
  const value = valueAt(body, path);
  if (isTooLong)
    return typeof value === "string" && value.includes(unit.chartName ?? "")
      ? "That does not happen if the release has a shorter name."
      : undefined;
  const parent = valueAt(body, path.slice(0, -1));
  const isLeftOpen = value === undefined ? childrenOf(parent).length === 0 : hasEmptyPart(value);
  return isLeftOpen ? "That does not happen if the chart is installed with a value for it." : undefined;
}

/** What a template prints around an empty value, as in `-web`, `api.` or `%!s(<nil>)`. */
const AROUND_NOTHING = /^$|^[-./:](?!\d)|[-./:]$|\.\.|\.-|-\.|%!/;

function hasEmptyPart(value: Value): boolean {
  if (typeof value === "string") return AROUND_NOTHING.test(value);
  if (typeof value !== "object") return value === 0;
  const children = childrenOf(value);
  return children.length === 0 || children.some(([, child]) => child === null || child === "");
}
