// Validates a custom resource as the API server does with its CRD: defaults, then OpenAPI keywords, then CEL rules.
import { isSameValue, listAt, type Mapping, type Path, textAt, valueAt } from "../../manifest/value.js";
import { code } from "../../words.js";
import { Budget, OverBudget } from "./budget.js";
import { evaluateRule } from "./cel.js";
import { type CelValue, celValueOf, equals, MissingKey, Optional, Unknown } from "./cel-values.js";
import { type Violation, violationsOf } from "./constraints.js";
import { earlierChildrenOf, type Field, fieldsOf, NO_SCHEMA } from "./field.js";

export interface Refusal extends Violation {
  /** It comes from an OpenAPI keyword, from a CEL rule, or from a CEL rule that reads `oldSelf`. */
  readonly source: "keyword" | "rule" | "transition";
  /** The field whose schema has the keyword or the rule. `path` may lie below it. */
  readonly scope: Path;
  /** The update leaves the value as it was, so the server lets it pass. Kubernetes calls that ratcheting. */
  readonly isUnchanged: boolean;
}

export interface Skipped {
  readonly path: Path;
  /** The function or the syntax that ssa-lint lacks. Absent if the validation took too many steps. */
  readonly lacking?: string;
}

export interface Validation {
  readonly refusals: readonly Refusal[];
  readonly skipped: readonly Skipped[];
}

export interface Write {
  readonly body: Mapping;
  /** The stored object, or null for a create. If that is not known, no rule that reads `oldSelf` is run. */
  readonly stored?: Mapping | null;
  /** Picks the fields in which the server may get another value than the one written. */
  readonly isUnknown?: (path: Path) => boolean;
}

/** `version` is an item of the CRD's `spec.versions`. */
export function validate({ body, stored, isUnknown = () => false }: Write, version: Mapping): Validation {
  const budget = new Budget([body, stored ?? null]);
  const refusals: Refusal[] = [];
  const skipped: Skipped[] = [];

  /** `isInUnchanged` serves a list's items, which have no earlier version of their own unless the list is keyed. */
  function visit(field: Field, earlier: Field | undefined, isInUnchanged: boolean): void {
    if (field.unknown || field.value === null || field.schema === NO_SCHEMA) return;
    // A value that is not known may well be unchanged.
    const isUnchanged = isInUnchanged || (earlier !== undefined && isSameField(field, earlier));
    for (const violation of violationsOf(field, budget))
      refusals.push({ ...violation, source: "keyword", scope: field.path, isUnchanged });
    for (const entry of listAt(field.schema, "x-kubernetes-validations")) {
      const rule = textAt(entry, "rule") ?? "true";
      budget.spendOnText(rule.length);
      const isTransition = /\boldSelf\b/.test(rule);
      const oldSelf = isTransition ? oldSelfOf(earlier, valueAt(entry, ["optionalOldSelf"]) === true) : null;
      if (oldSelf === undefined) continue;
      const result = evaluateRule(rule, { self: celValueOf(field), oldSelf }, budget);
      if (result instanceof Unknown && result.lacking) skipped.push({ path: field.path, lacking: result.lacking });
      if (result !== false && !(result instanceof MissingKey)) continue;
      refusals.push({
        path: [...field.path, ...(result === false ? stepsOf(textAt(entry, "fieldPath") ?? "") : [])],
        says:
          result === false
            ? `breaks a rule of its CRD: ${code((textAt(entry, "message") ?? rule).trim().replace(/\s+/g, " "))}`
            : `lacks ${code(result.key)}, which this rule of its CRD reads: ${code(rule.trim().replace(/\s+/g, " "))}`,
        needsWholeObject: typeof field.value === "object",
        source: isTransition ? "transition" : "rule",
        scope: field.path,
        isUnchanged,
      });
    }
    const earlierOf = earlierChildrenOf(earlier);
    for (const child of field.children.values()) visit(child, earlierOf(child), isUnchanged);
  }

  function isSameField(field: Field, earlier: Field): boolean {
    return isSameValue(field.value, earlier.value) || equals(celValueOf(field), celValueOf(earlier), budget) !== false;
  }

  function oldSelfOf(earlier: Field | undefined, isOptional: boolean): CelValue | undefined {
    const value = earlier && (earlier.value !== null || earlier.unknown) ? celValueOf(earlier) : undefined;
    if (stored === undefined || earlier?.unknown) return undefined;
    return isOptional ? new Optional(value) : value;
  }

  try {
    visit(
      fieldsOf(body, version, budget, isUnknown),
      stored ? fieldsOf(stored, version, budget, isUnknown) : undefined,
      false,
    );
  } catch (error) {
    if (!(error instanceof OverBudget)) throw error;
    skipped.push({ path: [] });
  }
  return { refusals, skipped };
}

/** Reads a rule's `fieldPath`, such as `.limits['max.size']`. */
function stepsOf(fieldPath: string): Path {
  return Array.from(fieldPath.matchAll(/\.([^.[]+)|\['([^'[]*)'\]/g), ([, name, quoted]) => name ?? quoted ?? "");
}
