// Says why the findings assume their appliers.
import { placeOf } from "../manifest/origin.js";
import type { ApplySettings } from "../units/apply-settings.js";
import { code, listOf } from "../words.js";
import type { Finding } from "./finding.js";

/** With the file and the line that show it, if any does. */
export function reasonFor({ reason, declaredBy }: ApplySettings): string {
  // The reason for a command has its line already.
  if (!declaredBy?.object || !reason.includes(declaredBy.title)) return reason;
  return reason.replace(declaredBy.title, (title) => `${title} in ${code(placeOf(declaredBy.origin()))}`);
}

/** A sentence for a finding whose outcome depends on its applier. For an assumed one, the summary says it once. */
export function applierSentenceOf({ applier, applierReason, outcome, isApplierAssumed }: Finding): string | undefined {
  return applier && applierReason && outcome && !isApplierAssumed
    ? `Applier: ${code(applier)} (${applierReason}).`
    : undefined;
}

export function describeAssumedAppliers(findings: readonly Finding[]): string[] {
  const assumed = findings.filter(({ isApplierAssumed, outcome }) => isApplierAssumed && outcome);
  const names = [...new Set(assumed.flatMap(({ applier }) => (applier ? code(applier) : [])))];
  if (names.length === 0) return [];
  return [
    `Where nothing shows how a file is deployed, ${listOf(names)} ${names.length > 1 ? "are" : "is"} assumed. If that is wrong, set \`applier\` in \`.ssa-lint.yaml\`.`,
  ];
}
