import { groupBy } from "../collections.js";
import { withoutCredentials } from "../credentials.js";
import type { RenderResult } from "../render/job.js";
import { fill } from "../rules/expression.js";
import type { RuleSet } from "../rules/rule-set.js";
import { keyOfNotChecked, type NotChecked } from "../units/not-checked.js";
import { code, listOf } from "../words.js";
import type { Problem } from "./problem.js";

const RULE_OF: Record<NotChecked["type"], string> = {
  syntax: "invalid-manifest",
  unreadable: "unreadable-file",
  tooManyFindings: "unreadable-file",
  failed: "render-failed",
  tool: "render-failed",
  remote: "remote-base",
  template: "not-checked",
  malformed: "not-checked",
  unlisted: "not-checked",
  defaults: "not-checked",
  otherVersion: "not-checked",
  upgrade: "not-checked",
  remoteChart: "not-checked",
  plugin: "not-checked",
  elsewhere: "not-checked",
  unresolved: "not-checked",
  command: "not-checked",
};

/** Many entries of these types share a remedy, so they are reported once for each remedy. */
const REPORTED_ONCE: ReadonlySet<NotChecked["type"]> = new Set(["tool", "remote", "remoteChart", "plugin"]);

/** Findings of these rules mean that something went unchecked. */
export const GAP_RULES: ReadonlySet<string> = new Set(Object.values(RULE_OF));

export function reportNotChecked(
  notChecked: readonly NotChecked[],
  base: RenderResult | undefined,
  rules: RuleSet,
): Problem[] {
  const earlier = groupBy(base?.notChecked ?? [], keyOfNotChecked);
  const rendered = new Set(base?.units.map(({ id, deployedFrom }) => deployedFrom ?? id));
  for (const id of base?.releases ?? []) rendered.add(id);
  // A unit that was built without one of its parts does not count as rendered.
  for (const { type, unit } of base?.notChecked ?? []) if (type === "failed") rendered.delete(unit?.id ?? "");
  const wasThere = (gap: NotChecked): boolean => {
    const before = earlier.get(keyOfNotChecked(gap))?.pop();
    // An unreadable file is reported as new whenever it is edited, because the edit was not checked.
    return before !== undefined && (gap.type !== "unreadable" || before.origin.file === gap.origin.file);
  };
  const judged = notChecked.map((gap) => ({
    ...gap,
    // A reason may quote a path that is really a URL with a password.
    reason: withoutCredentials(gap.reason),
    isNew: !wasThere(gap),
  }));
  // A remote chart that the change affects gets a finding of its own, on the line that chooses its version.
  const isShared = ({ type, isNew }: NotChecked & { isNew: boolean }): boolean =>
    REPORTED_ONCE.has(type) && !(base && isNew && type === "remoteChart");
  return [...groupBy(judged, (gap) => (isShared(gap) ? `${gap.type} ${gap.remedy ?? ""}` : gap)).values()].map(
    (group) => {
      const sorted = group.toSorted((a, b) => Number(b.isNew) - Number(a.isNew));
      const { type, origin, reason, remedy, unit, isNew, renderedAtBase } = sorted[0] ?? group[0];
      const rule = rules.get(RULE_OF[type]);
      // A failure with a remedy of its own, such as a server that is down, is not the fault of the change.
      const isBroken = type === "failed" && !remedy && (renderedAtBase ?? rendered.has(unit?.id ?? ""));
      const words = {
        reason,
        quotedReason: code(reason),
        reasons: listOf([...new Set(sorted.map((gap) => code(gap.reason)))]),
        unit: unit?.label,
        units: listOf([...new Set(sorted.flatMap((gap) => gap.unit?.label ?? []))]),
        isChange: base !== undefined && isNew,
        isBroken,
      };
      const [message, help] = [
        fill(rule.messages[type] ?? rule.summary, words),
        remedy ?? fill(rule.snippets[type] ?? rule.advice, words),
      ];
      return {
        isNew: isNew || isBroken,
        rule,
        severity: isBroken ? "error" : rule.severity,
        evidence: "static",
        origin: () => origin,
        message,
        help,
      };
    },
  );
}
