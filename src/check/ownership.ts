// What becomes of a claimed field under each applier.
import { APPLIERS } from "../kubernetes/appliers.js";
import { titleOf } from "../manifest/unit.js";
import { valueAt } from "../manifest/value.js";
import type { Claim } from "../rules/claims.js";
import { type Bindings, fill, holds } from "../rules/expression.js";
import type { Rulebook } from "../rules/rulebook.js";
import { atMost } from "../rules/severity.js";
import { code } from "../words.js";
import { kappRebaseAdvice } from "./ignore-snippets.js";
import { adviceOf, pointerTo, type Problem, problemAt, wordsFor } from "./problem.js";

export function judgeClaim(claim: Claim, rules: Rulebook): Problem | undefined {
  const { rule, spec, target, path, source } = claim;
  const { applier } = target.deployer;
  const { mode } = APPLIERS[applier];
  const isSet = valueAt(target.body, path) !== undefined;
  const replacesWhole = applier === "replace" || applier === "update";
  if (mode === "create" || (!isSet && !replacesWhole) || (applier === "kapp" && spec.kapp === "keeps-live"))
    return undefined;
  if (spec.unless && holds(spec.unless, claim.bindings)) return undefined;

  const words = { ...wordsFor(target, path), ...claim.bindings, manager: code(spec.manager) };
  const outcome = mode === "apply" ? "conflict" : "reset";
  const severity = outcome === "reset" ? (rule.severityOnReset ?? rule.severity) : rule.severity;
  const doubt =
    source &&
    claim.isAmbiguous &&
    `${titleOf(source.manifest)} could as well mean another copy of this object; this holds only if the two are deployed together.`;
  const owner = fill(spec.says ?? "${manager} writes ${field} of ${title}.", words);
  const replaceRule = rules.get("replace-resets-field");
  const consequence = fill(isSet ? CONSEQUENCES[outcome] : (replaceRule.messages.default ?? ""), words);
  return problemAt(isSet ? rule : replaceRule, target, path, {
    severity: doubt ? atMost(severity, "warning") : severity,
    manager: spec.manager,
    outcome,
    message: [owner, consequence, outcome === "reset" && spec.harm && fill(spec.harm, words), doubt]
      .filter(Boolean)
      .join(" "),
    related: source && [pointerTo(source.manifest, source.path, `${titleOf(source.manifest)} refers to it here.`)],
    // Where the applier resets an absent field too, deleting it would trade one fault for another.
    ...(replacesWhole
      ? { help: adviceOf(replaceRule, target, words) }
      : applier === "kapp" && !spec.kapp
        ? { help: kappRebaseAdvice(target, path) }
        : remedyOf(claim, words, rules)),
  });
}

const CONSEQUENCES = {
  conflict:
    "This manifest sets ${field} too, so once ${manager} has changed it, ${applier} fails with a conflict on every ${deploy}.",
  reset: "This manifest sets ${field} too, so ${applier} overwrites what ${manager} wrote on every ${deploy}.",
};

function remedyOf({ rule, target }: Claim, words: Bindings, rules: Rulebook): Pick<Problem, "help" | "removal"> {
  const firstStep = rule.fix?.firstDo && adviceOf(rules.get(rule.fix.firstDo), target, words);
  return {
    help: [adviceOf(rule, target, words), firstStep].filter(Boolean).join(" "),
    removal:
      rule.fix && !rule.fix.notFor.includes(target.deployer.applier)
        ? { firstStep, isSafe: !firstStep && holds(rule.fix.safeWhen, words) }
        : undefined,
  };
}
