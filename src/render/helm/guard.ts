import type { Origin } from "../../manifest/origin.js";
import { guardsAt } from "./templates.js";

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
