// Walks an object along its schema, and runs the rules' `validations` on each value of a type that they name.
import { groupBy, memoizeWeakly } from "../collections.js";
import { fitsType, Schema, typeOf } from "../kubernetes/schema.js";
import { LIMITS } from "../limits.js";
import { EVERY, expandPattern, type FieldPattern, parsePattern } from "../manifest/field-pattern.js";
import { childrenOf, isMapping, type Mapping, type Path, textAt, type Value, valueAt } from "../manifest/value.js";
import { type Breach, breachesOf } from "./constraints.js";
import { fill, holds } from "./expression.js";
import type { RuleSet } from "./rule-set.js";
import type { Rule, Validation } from "./schema.js";

export interface Violation extends Breach {
  readonly rule: Rule;
  readonly path: Path;
  /** The value of the validated type has a key that the schema lacks, which may be what a newer Kubernetes wants. */
  readonly isBesideUnknownKey: boolean;
}

interface Entry {
  readonly type: string;
  readonly rule: Rule;
  readonly spec: Validation;
  readonly pattern: FieldPattern;
}

const ROOT = "";

/** Returns a function that finds an object's violations. Equal documents share one parsed value, and so one result. */
export const violationsUnder = memoizeWeakly((rules: RuleSet) => {
  const entries = rules.all.flatMap((rule) =>
    rule.validations.flatMap((spec) =>
      (spec.in ?? [ROOT]).flatMap((type) =>
        (spec.field ?? [""]).map((field): Entry => ({ type, rule, spec, pattern: parsePattern(field) ?? [] })),
      ),
    ),
  );
  const byType = groupBy(entries, ({ type }) => type);
  return memoizeWeakly((body: Mapping) => violationsIn(body, byType));
});

function violationsIn(body: Mapping, byType: ReadonlyMap<string, readonly Entry[]>): Violation[] {
  const root = Schema.ofBuiltIn(textAt(body, "apiVersion") ?? "", textAt(body, "kind") ?? "");
  const object = withoutNulls(root ? body : { ...body, spec: null, status: null }, "") as Mapping;
  const violations: Violation[] = [];
  const path: (string | number)[] = [];

  function test({ rule, spec, pattern }: Entry, self: Value, schema: Schema | undefined): void {
    const [first] = pattern;
    // Most validations are about a field that is not there.
    if (!spec.required && typeof first === "string" && (self as Mapping)[first] === undefined) return;
    const isEntry = pattern.length === 0 || pattern.at(-1) === EVERY;
    for (const { path: field, item, key } of expandPattern(self, pattern, !spec.required)) {
      const place = { isEntry, schema: () => field.reduce((parent, step) => parent?.child(step), schema) };
      const written = valueAt(self, field);
      // Go reads a null in a list of strings as an empty string.
      const value = written === null && place.schema()?.type === "string" ? "" : written;
      const breaches = breachesOf(spec, value, place);
      if (breaches.length === 0) continue;
      // A value of the wrong type is reported as that, unless it is a placeholder.
      const wanted = place.schema()?.type;
      if (value != null && wanted && !fitsType(typeOf(value), wanted)) continue;
      const bindings = { object, self, item, key, value: value ?? null };
      if (spec.when && !holds(spec.when, bindings)) continue;
      const isBesideUnknownKey = hasUnknownKey(self, schema) || hasUnknownKey(value, place.schema());
      const words = spec.says && { says: fill(spec.says, bindings), saysDiscreetly: undefined };
      for (const breach of breaches.slice(0, LIMITS.faults + 1))
        violations.push({
          ...breach,
          ...words,
          rule,
          path: [...path, ...field, ...(breach.below ?? [])],
          isBesideUnknownKey,
        });
    }
  }

  // The server ignores the status that a manifest sends. A generated schema is well-formed, and can have megabytes.
  const isGenerated = textAt(body, "metadata", "annotations", "controller-gen.kubebuilder.io/version") !== undefined;
  const isSkipped = (key: string): boolean =>
    key === "status" ? path.at(-1) !== "properties" : isGenerated && key === "openAPIV3Schema";

  function visit(value: Value, schema: Schema): void {
    const { type, definition } = schema;
    if (value === null || (type && !fitsType(typeOf(value), type)) || violations.length > LIMITS.faults) return;
    if (definition) for (const entry of byType.get(definition) ?? []) test(entry, value, schema);
    if (typeof value !== "object") return;
    for (const key of Object.keys(value)) {
      const step = Array.isArray(value) ? Number(key) : key;
      const child =
        definition === JSON_SCHEMA ? innerSchemaAt(key, schema) : isSkipped(key) ? undefined : schema.child(step);
      if (!child || child.type === "string") continue;
      path.push(step);
      visit((value as Mapping)[key] as Value, child);
      path.pop();
    }
  }

  if (root) visit(object, root);
  for (const entry of byType.get(ROOT) ?? []) test(entry, object, root);
  return violations;
}

const JSON_SCHEMA = "apiextensions.v1.JSONSchemaProps";

/** The parts of a CRD's schema that describe fields. Other rules hold under `anyOf` and its like. */
function innerSchemaAt(key: string, schema: Schema): Schema | undefined {
  if (key === "properties") return schema.child(key);
  return key === "items" || key === "additionalProperties" ? schema : undefined;
}

function hasUnknownKey(value: Value | undefined, schema: Schema | undefined): boolean {
  return isMapping(value) && schema?.isOpen === false && Object.keys(value).some((key) => !schema.child(key));
}

const MAPS_OF_STRINGS = /^(?:labels|matchLabels|annotations|data|stringData)$/;

/** Go reads a null field as one that is not set, and a null in a map of strings as an empty string. */
function withoutNulls(value: Value, name: string | number): Value {
  if (value === null || typeof value !== "object" || !hasNull(value)) return value;
  if (Array.isArray(value)) return value.map(withoutNulls);
  const keepsKeys = MAPS_OF_STRINGS.test(String(name));
  return Object.fromEntries(
    childrenOf(value).flatMap(([key, child]): [string | number, Value][] =>
      child === null ? (keepsKeys ? [[key, ""]] : []) : [[key, withoutNulls(child, key)]],
    ),
  );
}

function hasNull(value: Value): boolean {
  return value === null || (typeof value === "object" && Object.values(value).some(hasNull));
}
