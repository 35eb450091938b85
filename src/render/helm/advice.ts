// Writes the template expressions that a finding's advice suggests for a chart.
import type { Origin } from "../../manifest/origin.js";
import { guardsAt } from "./templates.js";

/** A key and its value on one line. The value may mix text and template actions. */
const ENTRY = /^"?\w+"?: +((?:\{\{.*?\}\}|[^\s,{}#])+) *(?:[,}#]|\r?$)/;
const NOT_A_VALUE = /^(?:if|else|end|with|range|block|\/\*)(?!\w)|:=/;

/**
 * What a template prints for a field, as one argument of a template function: `name: {{ .Release.Name }}-web` gives
 * `(printf "%v-web" (.Release.Name))`. Undefined if the value has no action, or has control flow such as `if`.
 */
export function expressionAt({ file, start, isGuess }: Origin): string | undefined {
  const [line = ""] = file.text.slice(start).split("\n", 1);
  const value = isGuess ? undefined : ENTRY.exec(line)?.[1]?.replace(/^(["'])(.*)\1$/, "$2");
  const parts = value?.split(/\{\{-?\s*(.*?)\s*-?\}\}/) ?? [];
  const texts = parts.filter((_, index) => index % 2 === 0);
  const actions = parts.filter((_, index) => index % 2 === 1);
  if (actions.length === 0 || actions.some((action) => NOT_A_VALUE.test(action))) return undefined;
  const values = actions.map((action) => {
    // `template` prints its result, where `include` returns it. Quotes belong to the YAML and not to the value.
    const pipeline = action.replace(/^template\b/, "include").replace(/^s?quote\s+|\s*\|\s*s?quote$/, "");
    return `(${pipeline})`;
  });
  const format = texts.join("%v");
  return format === "%v" ? values[0] : `(printf ${JSON.stringify(format)} ${values.join(" ")})`;
}

/**
 * A template condition that is true when the chart does not render `evidence`, for advice to wrap around the line of
 * `field`. For an autoscaler inside `if .Values.hpa.enabled`, it is `not .Values.hpa.enabled`.
 */
export function guardAgainst(evidence: Origin, field: Origin): string | undefined {
  const chartOf = ({ file }: Origin): string => file.path.replace(/templates\/(?!.*templates\/).*/, "");
  if (chartOf(evidence) !== chartOf(field)) return undefined;
  const around = guardsAt(field.file, field.start);
  const own = guardsAt(evidence.file, evidence.start).filter(
    (guard) => !around.some(({ expression, holds }) => expression === guard.expression && holds === guard.holds),
  );
  // A condition that uses a variable or a relative `.` cannot be copied, as it means something else at the field's
  // line.
  const isPortable = own.every(
    ({ keyword, expression }) => keyword === "if" && !/\$\w|(?:^|[\s(])\.(?!Values\.)|\n/.test(expression),
  );
  if (own.length === 0 || !isPortable || around.some(({ keyword }) => keyword === "define")) return undefined;

  const wrap = (expression: string): string => (expression.includes(" ") ? `(${expression})` : expression);
  const opposites = own.map(({ expression, holds }) => (holds ? `not ${wrap(expression)}` : expression));
  const guard = opposites.length === 1 ? opposites.join("") : `or ${opposites.map(wrap).join(" ")}`;
  return around.every(({ keyword }) => keyword === "if") ? guard : guard.replace(/\$?\.Values\./g, "$$.Values.");
}
