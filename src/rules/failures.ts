// Remembers the expressions that failed on an object, so that a rule which could not judge it does not pass in silence.
import type { EvaluationError } from "@marcbachmann/cel-js";
import { isMapping, type Value, valueAt } from "../manifest/value.js";

/** Keyed by the object's `metadata`, which a Secret shares with the stored form that rules see. */
const failures = new WeakMap<object, Map<string, string>>();

/** Reading what is absent is how a condition is meant to be false. An absent `value` or variable is `null`. */
const ABSENT = /^(?:No such key|Unknown variable|Optional value)|\bnull\b/;

/** These messages name only types. Any other may quote a value, which may be a Secret's. */
const NAMES_TYPES = /^(?:no such overload|found no matching overload|Logical operator)/;

export function recordFailure(body: Value, expression: string, { message }: EvaluationError): void {
  const [summary = ""] = message.split("\n", 1);
  const metadata = valueAt(body, ["metadata"]);
  if (ABSENT.test(summary) || !isMapping(metadata)) return;
  const why = NAMES_TYPES.test(summary) ? summary : summary.replace(/:.*/, "");
  failures.set(metadata, (failures.get(metadata) ?? new Map<string, string>()).set(expression, why));
}

/** Each expression that has failed on the object so far, with its error. */
export function failuresOn(body: Value): [expression: string, error: string][] {
  const metadata = valueAt(body, ["metadata"]);
  return isMapping(metadata) ? [...(failures.get(metadata) ?? [])] : [];
}
