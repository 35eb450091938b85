// Checks an object against its kind's schema, for unknown fields, wrong types, nulls and repeated list keys.
import { isServerSide } from "../appliers/appliers.js";
import { groupBy, memoize, memoizeWeakly } from "../collections.js";
import { fieldAt, formatPath, stepTo } from "../kubernetes/field-path.js";
import { CRD } from "../kubernetes/kinds.js";
import { fitsType, Schema, typeOf } from "../kubernetes/schema.js";
import { LIMITS } from "../limits.js";
import { isPlaceholder, standsFor } from "../manifest/placeholders.js";
import { isMapping, isSameValue, type Mapping, type Path, textAt, type Value, valueAt } from "../manifest/value.js";
import type { Gap } from "../units/coverage.js";
import type { Manifest } from "../units/unit.js";
import { code } from "../words.js";
import { stepBeforeDeleting } from "./client-side-deletion.js";
import { hasObjectMetadata } from "./partial-objects.js";
import { type CheckContext, type Details, locationOf, type ObjectCheck, type Problem, problemAt } from "./problem.js";
import { shownField } from "./secret-field.js";
import { isPatchDirective, whyUnfinished } from "./unfinished.js";
import { explainDropped, explainUnknown } from "./unknown-fields.js";

const NOUNS: Record<string, string> = {
  string: "a string",
  integer: "a whole number",
  number: "a number",
  boolean: "a boolean",
  object: "a map",
  array: "a list",
  "int-or-string": "a whole number or a string",
  quantity: "a number or a string",
};

const customSchemas = memoizeWeakly((crd: Mapping) =>
  memoize((apiVersion: string) => Schema.ofCustom(crd, apiVersion)),
);

export function schemaOf(manifest: Manifest, { definitionOf }: Pick<CheckContext, "definitionOf">): Schema | undefined {
  const crd = definitionOf(manifest);
  return crd ? customSchemas(crd.body)(manifest.apiVersion) : Schema.ofBuiltIn(manifest.apiVersion, manifest.kind);
}

/**
 * Whether the server's validation refuses a repeated key in this list, even when the object is not applied server-side.
 */
function isValidated(path: Path): boolean {
  return /^(?:spec\.ports|webhooks)$|\.(?:containers|initContainers|volumes|volumeMounts)$/.test(path.join("."));
}

/** A shortcut: the items of most lists differ in their first key, and then their full keys need not be compared. */
function differInFirstKey(list: readonly Value[], { keys: [key] = [] }: Schema): boolean {
  const values = key === undefined ? [] : list.map((item) => textAt(item, key));
  return !values.includes(undefined) && new Set(values).size === list.length;
}

/** The values that are known to fit a schema. Equal documents share one parsed value, so each is checked once. */
const fitting = memoizeWeakly<Schema, (applier: string) => WeakSet<object>>(() => memoize(() => new WeakSet()));

export const checkSchema: ObjectCheck = (manifest, context) => {
  const root = schemaOf(manifest, context) ?? (hasObjectMetadata(manifest) ? Schema.ofAnyKind() : undefined);
  const known = root && fitting(root)(manifest.applySettings.applier);
  if (!known || known.has(manifest.body)) return [];
  const problems = schemaErrorsOf(manifest, root, context);
  if (problems.length === 0) known.add(manifest.body);
  return problems.length > 0 && whyUnfinished(manifest, root) ? [] : problems;
};

/** An unfinished object is a gap only if its schema objects to more than the directives and nulls of a patch. */
export function schemaGapsOf(manifest: Manifest, context: CheckContext): Gap[] {
  const root = schemaOf(manifest, context);
  if (!root || fitting(root)(manifest.applySettings.applier).has(manifest.body)) return [];
  const gap = whyUnfinished(manifest, root);
  const isPatchSyntax = ({ path = [] }: Problem): boolean =>
    isPatchDirective(path.at(-1)) || valueAt(manifest.body, path) === null;
  return gap && !schemaErrorsOf(manifest, root, context).every(isPatchSyntax) ? [gap] : [];
}

function schemaErrorsOf(manifest: Manifest, root: Schema, context: CheckContext): Problem[] {
  const { body, applySettings } = manifest;
  const isApply = isServerSide(applySettings.applier);
  const problems: Problem[] = [];
  const path: (string | number)[] = [];
  const ancestors: Schema[] = [];
  const isFlooded = (): boolean => problems.length > LIMITS.faults;
  const report = (id: string, at: Path, details: Details): void => {
    // SOPS removes its own key when it decrypts the object. The encrypted values count as placeholders.
    if (isFlooded() || at[0] === "sops") return;
    const reported = details.path ?? at;
    const field = shownField(manifest, reported, formatPath(fieldAt(body, reported, root)));
    const bindings = { field: code(field), ...details.bindings };
    problems.push(problemAt(context.rules.get(id), manifest, at, { outcome: "rejected", field, ...details, bindings }));
  };

  for (const at of manifest.droppedFields ?? []) report("undeclared-field", at, explainDropped(at, root, manifest));

  function visit(value: Value, schema: Schema, isPreserved: boolean): void {
    const { type } = schema;
    if (value === null) {
      visitNull(schema);
      return;
    }
    const actual = typeOf(value);
    if (type && !fitsType(actual, type)) {
      if (standsFor(value, type)) return;
      const bindings = {
        actual: NOUNS[actual],
        wanted: NOUNS[type],
        needsQuotes:
          (type === "string" || (type === "int-or-string" && actual === "number")) && typeof value !== "object",
      };
      report("wrong-type", [...path], { bindings, holdsForAnyApplier: true });
      return;
    }
    if (typeof value !== "object") return;
    if (Array.isArray(value) && (isApply || schema.isCustom || isValidated(path))) findRepeats(value, schema);
    const isLenient = isPreserved || schema.has("x-kubernetes-preserve-unknown-fields");
    // CRDs often share a `properties` block, which needs checking only once.
    const known =
      manifest.groupKind === CRD && path.at(-1) === "properties" ? fitting(schema)(applySettings.applier) : undefined;
    if (known?.has(value)) return;
    const before = problems.length;
    ancestors.push(schema);
    for (const key of Object.keys(value)) {
      if (isFlooded()) return;
      const step = Array.isArray(value) ? Number(key) : key;
      const child = schema.child(step);
      path.push(step);
      if (child) visit((value as Mapping)[key] as Value, child, isLenient && child.isCustom);
      else if (isMapping(value) && !isLenient && !schema.isOpen && !isPlaceholder(key)) {
        const details = explainUnknown(key, value, ancestors, manifest);
        if (details) report("undeclared-field", [...path], details);
      }
      path.pop();
    }
    ancestors.pop();
    if (problems.length === before) known?.add(value);
  }

  /**
   * Built-in kinds read null as "not set". For a custom resource the server must prune the null first, which a server-
   * side apply does not do.
   */
  function visitNull(schema: Schema): void {
    const isItem = typeof path.at(-1) === "number";
    const isRefused = schema.isCustom
      ? (isApply || isItem) &&
        schema.type &&
        !schema.has("nullable") &&
        schema.default === undefined &&
        path[0] !== "status"
      : isApply && isItem && ancestors.at(-1)?.isAtomic === false;
    if (isRefused) report("forbidden-null", [...path], { removal: { isSafe: true } });
  }

  function findRepeats(list: readonly Value[], schema: Schema): void {
    if (schema.isAtomic || list.length < 2 || differInFirstKey(list, schema)) return;
    // A client-side patch deletes a list's entries by their key, so dropping one of the two deletes both.
    const step = isApply ? stepBeforeDeleting(manifest, path) : undefined;
    const keyed = list.flatMap((item, index) =>
      item === null ? [] : { item, index, key: formatPath([stepTo(item, index, schema)]) },
    );
    for (const [key, [first, ...repeats]] of groupBy(keyed, (entry) => entry.key)) {
      for (const { item, index } of key === "[]" ? [] : repeats) {
        const isCopy = isSameValue(item, first.item);
        report("repeated-list-key", [...path, index], {
          path: [...path],
          item: key,
          bindings: { key: manifest.kind === "Secret" ? "one key" : code(key), isCopy, step: step ? ` ${step}` : "" },
          related: [locationOf(manifest, [...path, first.index], "The first entry is here.")],
          // Only an exact copy can be deleted. Of two different entries, which one takes effect depends on the list.
          removal: isCopy && repeats.length === 1 ? { isSafe: !step } : undefined,
        });
      }
    }
  }

  visit(body, root, false);
  return problems;
}
