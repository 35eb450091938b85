// Decides what a deploy does to a field that a controller also writes: it conflicts, resets the field, or does no harm.
import { deployerOf } from "../deployers/deployers.js";
import { titleOfPlatform } from "../kubernetes/platforms.js";
import { isRequiredSecretKey } from "../kubernetes/secrets.js";
import { type Path, startsWith, valueAt } from "../manifest/value.js";
import { type Claim, managersOf } from "../rules/claims.js";
import { type Bindings, fill, holds } from "../rules/expression.js";
import { matchesIn } from "../rules/matches.js";
import type { RuleSet } from "../rules/rule-set.js";
import type { Rule } from "../rules/schema.js";
import { atMost } from "../rules/severity.js";
import { applierOf } from "../units/apply-settings.js";
import { titleOf } from "../units/unit.js";
import { code, listOf } from "../words.js";
import { HANDOVER, handoverAdvice } from "./handover-advice.js";
import {
  adviceForRelease,
  adviceOf,
  locationOf,
  messageVariables,
  type Problem,
  problemAt,
  type RelatedLocation,
} from "./problem.js";

export function checkClaim(claim: Claim, rules: RuleSet): Problem | undefined {
  const { rule, spec, target, path } = claim;
  const { applySettings } = target;
  const { mode, mergeFor, resetsOmittedFields, hasRebaseRules } = applierOf(target);
  const isSet = valueAt(target.body, path) !== undefined;
  if (mode === "create" || (!isSet && !resetsOmittedFields) || (spec.unless && holds(spec.unless, claim.bindings)))
    return undefined;
  // An ignore rule that names managers spares the field only while one of them owns it, so it must name every writer.
  const managers = managersOf(claim);
  const ignoreModes = managers.map((manager) =>
    [path, ...ignorablePartsOf(claim)].map((part) => applySettings.ignoreModeOf?.(target, part, manager)).find(Boolean),
  );
  const unignored = managers.filter((_, index) => !ignoreModes[index]);
  const ignoreMode = (unignored.length === 0 ? ignoreModes[0] : undefined) ?? (hasRebaseRules ? spec.kapp : undefined);
  if (ignoreMode === "kept" || (mode === "patch" && spec.patchMerges && holds(spec.patchMerges, claim.bindings)))
    return undefined;
  const undoesDrift = applySettings.correctsDrift && ignoreMode !== "hidden";
  if (mergeFor?.(target.groupKind) === "two-way" && !undoesDrift) return undefined;

  const words = {
    ...messageVariables(target, path),
    ...claim.bindings,
    manager: claim.manager ? code(claim.manager) : "the controller",
  };
  // The server tracks no owner for `stringData`, so it overwrites the value without a conflict.
  const isOwned = path[0] !== "stringData" && !(spec.leavesNoOwner && holds(spec.leavesNoOwner, claim.bindings));
  const failure = mode === "apply" && isOwned ? "conflict" : "reset";
  // A PUT replaces what the controller wrote as well, so the server sees no invalid mix of the two.
  const refusal = mode === "put" ? undefined : spec.refusal;
  const outcome = refusal ? "rejected" : failure;
  if (outcome === "reset" && spec.expectsReset && holds(spec.expectsReset, claim.bindings)) return undefined;
  const severity = outcome === "reset" ? (rule.severityOnReset ?? rule.severity) : rule.severity;
  const doubt = doubtAbout(claim, words);
  const replaceRule = rules.get("replace-resets-field");
  const deployer = deployerOf(target);
  const hiding = ignoreMode === "hidden" ? deployer?.hiddenDrift : undefined;
  // This applier also resets a field that is left out, so deleting the line would not help.
  const needsIgnoreRule = resetsOmittedFields ?? hiding?.needsIgnoreRule;
  const ignoreAdvice =
    needsIgnoreRule || (hasRebaseRules && !ignoreMode) ? deployer?.ignoreAdvice?.(target, path) : undefined;
  const sentences = [
    spec.says ?? "${field} of ${title} is written by ${manager}.",
    isSet ? (refusal ?? CONSEQUENCES[failure]) : replaceRule.messages.default,
    outcome === "reset" && spec.harm,
    hiding?.says,
  ];
  const partlyIgnored =
    unignored.length > 0 &&
    unignored.length < managers.length &&
    `The ignore rule must also name ${listOf(unignored.flatMap((name) => name ?? []).map(code))}, which writes the field too.`;
  return problemAt(isSet ? rule : replaceRule, target, path, {
    severity: atMost(severity, hiding?.atMost ?? (doubt ? "warning" : "error")),
    manager: claim.manager,
    outcome,
    message: [...sentences.map((sentence) => sentence && fill(sentence, words)), partlyIgnored, doubt]
      .filter(Boolean)
      .join(" "),
    related: evidenceOf(claim),
    ...(needsIgnoreRule || ignoreAdvice
      ? { help: ignoreAdvice ?? adviceOf(replaceRule, target, words, deployer?.name) }
      : remedyOf(claim, words, rules)),
  });
}

/**
 * Argo CD copies an ignored value from the live object into the manifest. So it is enough to ignore the parts of an
 * atomic field that the controller changes.
 */
export function ignorablePartsOf({ spec, target, path }: Claim): Path[] {
  const parts = deployerOf(target)?.copiesIgnoredValues ? matchesIn(target.body, spec.parts ?? []) : [];
  return parts.map((part) => part.path).filter((part) => startsWith(part, path));
}

function evidenceOf({ source, shownPlatform }: Claim): RelatedLocation[] | undefined {
  if (source) return [locationOf(source.manifest, source.path, `${titleOf(source.manifest)} refers to it here.`)];
  const origin = shownPlatform?.origin;
  return origin && [{ origin, message: `This points to ${titleOfPlatform(shownPlatform.platform)}.` }];
}

function doubtAbout({ source, isAmbiguous, spec, shownPlatform }: Claim, words: Bindings): string | undefined {
  if (shownPlatform)
    return `The platform is taken to be ${titleOfPlatform(shownPlatform.platform)}, because ${shownPlatform.because}.`;
  if (source && isAmbiguous)
    return `${titleOf(source.manifest)} could as well mean another copy of this object; this holds only if the two are deployed together.`;
  return spec.doubt && holds(spec.doubt.when, words) ? fill(spec.doubt.says, words) : undefined;
}

const CONSEQUENCES = {
  conflict:
    "This manifest sets ${field} too, so once ${manager} has changed it, ${applier} fails with a conflict on every ${deploy}.",
  reset: "This manifest sets ${field} too, so ${applier} overwrites what ${manager} wrote on every ${deploy}.",
};

const REQUIRED_KEY_ADVICE =
  "The server refuses a Secret of this type without the key. Have it applied only when it is created or, if the controller creates it itself, stop deploying it without pruning it.";

function remedyOf(claim: Claim, words: Bindings, rules: RuleSet): Pick<Problem, "help" | "removal"> {
  const { rule, spec, target, path } = claim;
  const ownAdvice = isRequiredSecretKey(target.body, path) ? REQUIRED_KEY_ADVICE : spec.advice;
  const advice = ownAdvice ? fill(ownAdvice, words) : adviceOf(rule, target, words);
  const fix = ownAdvice === REQUIRED_KEY_ADVICE ? undefined : (spec.fix ?? (ownAdvice ? undefined : rule.fix));
  if (!fix || !holds(fix.when, words)) {
    // If the rule has its own advice for a HelmRelease, leave out the advice to ignore the field.
    const standsAlone = target.applySettings.declaredBy && adviceForRelease(rule, target);
    const setting = standsAlone ? undefined : deployerOf(target)?.ignoreAdvice?.(target, path);
    return { help: [advice, setting].filter(Boolean).join("\n\n") };
  }
  const step = fix.firstDo && adviceOfStep(rules.get(fix.firstDo), claim, words);
  const help = [advice, step].filter(Boolean).join(" ");
  if (fix.notFor.includes(target.applySettings.applier)) return { help };
  const isOtherwiseSafe = holds(fix.safeWhen, words);
  const removal = {
    isSafe: !step && isOtherwiseSafe,
    // If the step is not enough, the rule's own advice says what else must come first.
    firstStep: step && !isOtherwiseSafe ? help : step,
    needsOnlyHandover: fix.firstDo === HANDOVER && isOtherwiseSafe,
  };
  return { help, removal };
}

function adviceOfStep(step: Rule, { target, path }: Claim, words: Bindings): string {
  return step.id === HANDOVER
    ? handoverAdvice(step, target, words, valueAt(target.body, path))
    : adviceOf(step, target, words);
}
