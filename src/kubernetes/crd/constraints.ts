// The OpenAPI keywords of a CRD's schema, such as `required`, `enum` and `pattern`.
import {
  isMapping,
  isSameValue,
  listAt,
  type Mapping,
  mappingAt,
  type Path,
  textAt,
  type Value,
  valueAt,
} from "../../manifest/value.js";
import { code, count, listOf } from "../../words.js";
import { type Budget, sizeOf } from "./budget.js";
import type { Field } from "./field.js";

export interface Violation {
  readonly path: Path;
  /** The rest of a sentence that starts with the field. It never has the value, which may be secret. */
  readonly says: string;
  /** Setting another field may mend it, so it holds only for a whole object that no webhook adds to. */
  readonly needsWholeObject?: boolean;
}

/** Each test is looser than the server's, so that it refuses only what the server surely does. */
const FORMATS = new Map<Value | undefined, readonly [RegExp, string]>([
  ["date-time", [/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d.*(?:Z|[+-]\d\d:\d\d)/i, "a time such as `2030-01-31T12:00:00Z`"]],
  ["date", [/^\d{4}-\d\d-\d\d$/, "a date such as `2030-01-31`"]],
  ["duration", [/\d/, "a duration such as `30s`"]],
  ["byte", [/^[\w+/=\s-]*$/, "base64"]],
  ["uuid", [/^[\da-f-]{32,36}$/i, "a UUID"]],
  ["ipv4", [/^(?:[\da-f:]*:)?\d+(?:\.\d+){3}$/i, "an IPv4 address"]],
  ["ipv6", [/^[\da-f.]*:[\da-f:.]*$/i, "an IPv6 address"]],
  ["cidr", [/^[\da-f:.]+\/\d+$/i, "an address range such as `10.0.0.0/8`"]],
  ["uri", [/^(?:[a-z][a-z\d+.-]*:|\/|\*$)/i, "a URI"]],
  ["email", [/@/, "an email address"]],
]);

/** The violations of a field's own keywords. Those of its children are not included. */
export function violationsOf(field: Field, budget: Budget): Violation[] {
  if (field.unknown || field.value === null) return [];
  const own = plainViolationsOf(field, field.schema, budget);
  if (own.length > 0 || combinationsFit(field, field.schema, budget) !== false) return own;
  const choices = [...listAt(field.schema, "oneOf"), ...listAt(field.schema, "anyOf")];
  const names = new Set(choices.flatMap((choice) => listAt(choice, "required").flatMap((name) => textAt(name) ?? [])));
  const about = names.size > 0 ? `, which depend on ${listOf([...names].map(code), 6)}` : "";
  return [{ path: field.path, says: `has none of the forms that its CRD allows${about}`, needsWholeObject: true }];
}

function plainViolationsOf(field: Field, schema: Mapping, budget: Budget): Violation[] {
  const { path, value, children } = field;
  const required = isMapping(value) ? listAt(schema, "required") : [];
  budget.spend(1 + required.length);
  const missing = required.flatMap((name) =>
    typeof name === "string" && !children.has(name)
      ? { path: [...path, name], says: "is missing, and its CRD requires it", needsWholeObject: true }
      : [],
  );
  const demand = brokenDemandOf(field, schema, budget);
  if (missing.length > 0 || !demand) return missing;
  return [{ path, says: `must ${demand}`, needsWholeObject: typeof value === "object" && demand.includes("at least") }];
}

function brokenDemandOf({ value, children }: Field, schema: Mapping, budget: Budget): string | undefined {
  const choices = listAt(schema, "enum");
  if (choices.length > 0 && typeof value !== "object") {
    budget.spendOnText(choices.length);
    const shown = (choice: Value): string => code(textAt(choice) ?? JSON.stringify(choice));
    if (!choices.some((choice) => choice === value || isSameValue(choice, value))) {
      budget.spend(sizeOf(choices) / 16);
      return `be ${listOf(choices.map(shown), 8, "or")}`;
    }
  }
  if (typeof value === "number") return brokenBoundOf(value, schema);
  if (Array.isArray(value)) return brokenSizeOf(children.size, schema.minItems, schema.maxItems, "item");
  if (isMapping(value)) return brokenSizeOf(children.size, schema.minProperties, schema.maxProperties, "key");
  if (typeof value !== "string") return undefined;
  budget.spendOnText(value.length);
  const { minLength, maxLength, pattern } = schema;
  const size =
    (minLength ?? maxLength) === undefined
      ? undefined
      : brokenSizeOf(Array.from(value).length, minLength, maxLength, "character");
  if (size) return size;
  if (typeof pattern === "string" && budget.matches(pattern, value) === false)
    return `match the pattern ${code(pattern)}`;
  const [form, name] = FORMATS.get(schema.format) ?? [];
  return form?.test(value) === false ? `be ${name ?? ""}` : undefined;
}

function brokenBoundOf(
  value: number,
  { minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf }: Mapping,
): string | undefined {
  if (!Number.isSafeInteger(Math.trunc(value))) return undefined;
  if (typeof minimum === "number" && (exclusiveMinimum ? value <= minimum : value < minimum))
    return `be ${exclusiveMinimum ? "more than" : "at least"} ${minimum}`;
  if (typeof maximum === "number" && (exclusiveMaximum ? value >= maximum : value > maximum))
    return `be ${exclusiveMaximum ? "less than" : "at most"} ${maximum}`;
  // The server allows for rounding in fractions.
  const isWhole = typeof multipleOf === "number" && multipleOf > 0 && [value, multipleOf].every(Number.isInteger);
  return isWhole && value % multipleOf !== 0 ? `be a multiple of ${multipleOf}` : undefined;
}

function brokenSizeOf(
  size: number,
  least: Value | undefined,
  most: Value | undefined,
  noun: string,
): string | undefined {
  if (typeof least === "number" && size < least) return `have at least ${count(least, noun)}`;
  return typeof most === "number" && size > most ? `have at most ${count(most, noun)}` : undefined;
}

/** Undefined means that it cannot be told here. */
type Fit = boolean | undefined;

function allFit(results: readonly Fit[]): Fit {
  return results.includes(false) ? false : results.includes(undefined) ? undefined : true;
}

function combinationsFit(field: Field, { allOf, anyOf, oneOf, not }: Mapping, budget: Budget): Fit {
  if (!(allOf ?? anyOf ?? oneOf ?? not)) return true;
  const fitsEach = (schemas: Value | undefined): Fit[] =>
    listAt(schemas).map((each) => fits(field, mappingAt(each), budget));
  const fitsSome = (schemas: Value | undefined, most: number): Fit => {
    const results = fitsEach(schemas);
    const sure = results.filter(Boolean).length;
    if (sure > most) return false;
    return results.includes(undefined) ? undefined : sure > 0 || results.length === 0;
  };
  const excluded = isMapping(not) && fits(field, not, budget);
  return allFit([
    ...fitsEach(allOf),
    fitsSome(anyOf, Infinity),
    fitsSome(oneOf, 1),
    excluded === undefined ? undefined : !excluded,
  ]);
}

/** Whether a field and its children fit one of the schemas under `allOf`, `anyOf`, `oneOf` or `not`. */
function fits(field: Field, schema: Mapping, budget: Budget): Fit {
  budget.spend(1 + field.children.size);
  if (field.unknown || field.value === null) return undefined;
  if (plainViolationsOf(field, schema, budget).length > 0) return false;
  const ofChildren = Array.from(field.children, ([step, child]) => {
    const inner = typeof step === "number" ? schema.items : valueAt(schema.properties, [step]);
    return isMapping(inner) ? fits(child, inner, budget) : true;
  });
  // Passing the tests here does not prove these keywords met.
  const isLoose =
    (schema.format ?? schema.type ?? schema.multipleOf) !== undefined ||
    (schema.enum !== undefined && typeof field.value === "object") ||
    (typeof schema.pattern === "string" && budget.matches(schema.pattern, "") === undefined) ||
    listAt(schema, "required").some((name) => field.children.get(textAt(name) ?? "")?.unknown === "presence");
  return allFit([...ofChildren, combinationsFit(field, schema, budget), isLoose ? undefined : true]);
}
