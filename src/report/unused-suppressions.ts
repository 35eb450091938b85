import type { Problem } from "../check/problem.js";
import { type Suppression, suppressionsIn, suppressionsOf } from "../check/suppressions.js";
import { lazy } from "../collections.js";
import { originAt } from "../manifest/origin.js";
import { fill } from "../rules/expression.js";
import type { RuleSet } from "../rules/rule-set.js";
import type { Rule } from "../rules/schema.js";
import { type SourceFile, UnreadableFile } from "../source/file.js";
import { code, unknownChoice } from "../words.js";

/** Matches a branch in a template. With other values, it may print the line that a comment suppresses. */
const BRANCH = /\{\{-?\s*(?:if|with|range|define)\b/;

/**
 * Whether the rule fires only in some kinds of run, such as one with a base. Then its comment may be needed in another
 * run.
 */
function isOccasional({ examples: { wrong }, faults }: Rule): boolean {
  return (
    faults.some(({ changed }) => changed) ||
    (wrong.length > 0 && wrong.every(({ before, dryRun, platform }) => before !== undefined || dryRun || platform))
  );
}

/** `files` are the files that are in scope. */
export function unusedSuppressions(
  files: readonly SourceFile[],
  problems: readonly Problem[],
  rules: RuleSet,
): Problem[] {
  const written = files.flatMap((file) => suppressionsWrittenIn(file).map((suppression) => ({ file, suppression })));
  if (written.length === 0) return [];
  const used = new Set(problems.flatMap((problem) => suppressionsOf(problem)));
  // If something could not be rendered, the suppressed finding may lie in that part.
  const isComplete = !problems.some(
    ({ manifest, rule }) => !manifest && !["not-checked", "unused-suppression"].includes(rule.id),
  );
  const unchecked = new Set(problems.flatMap((problem) => (problem.manifest ? [] : problem.origin().file.path)));
  const isInSight = (file: SourceFile): boolean => isComplete && !unchecked.has(file.path) && !BRANCH.test(file.text);
  const rule = rules.get("unused-suppression");
  return written.flatMap(({ file, suppression }) => {
    const isKnown = rules.ids.includes(suppression.rule);
    if (used.has(suppression) || (isKnown && (!isInSight(file) || isOccasional(rules.get(suppression.rule)))))
      return [];
    const words = {
      rule: code(suppression.rule),
      unknown: isKnown ? "" : unknownChoice("rule", suppression.rule, rules.ids),
    };
    const start =
      file.offsetOfLine(suppression.line) + Math.max(0, file.lineText(suppression.line).indexOf("ssa-lint-ignore"));
    const message = fill(rule.messages[isKnown ? "default" : "unknown"] ?? "", words);
    return {
      isNew: true,
      rule,
      severity: rule.severity,
      evidence: "static",
      origin: lazy(() => originAt(file, start, true)),
      message,
      help: fill(rule.advice, words),
    };
  });
}

function suppressionsWrittenIn(file: SourceFile): Suppression[] {
  try {
    return suppressionsIn(file);
  } catch (error) {
    if (error instanceof UnreadableFile) return [];
    throw error;
  }
}
