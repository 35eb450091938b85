// Turns problems into findings: traces each to its line, applies the configuration and suppressions, and merges them.
import type { Problem } from "../check/problem.js";
import { isSuppressedInSource } from "../check/suppressions.js";
import { printsLiveValue } from "../check/visibility.js";
import { compareText, groupBy, lazy } from "../collections.js";
import { ignoresOf } from "../config/policy.js";
import { isAliased } from "../fix/hazards.js";
import { limitedCutFinder } from "../fix/remove-field.js";
import { reserveMemory } from "../memory.js";
import type { RunContext } from "../run/context.js";
import { isReported } from "../scope/paths.js";
import { generatedAmong } from "../source/generated.js";
import { foldCopies } from "./copies.js";
import type { Finding } from "./finding.js";
import { merge } from "./merge.js";
import { withoutFix } from "./withhold.js";

const BYTES_PER_FINDING = 4000;

const ALIASED =
  "a YAML anchor or alias ties this field to another place in the file. Write the two out separately first.";

export function collectFindings(
  problems: readonly Problem[],
  run: RunContext,
): { findings: readonly Finding[]; suppressed: number; silenced: () => Finding[] } {
  const { config, workspace, stream } = run;
  const reported = problems.flatMap((problem): Problem[] => {
    const { isNew, isLive } = problem;
    const severity = config.rules[problem.rule.id] ?? problem.severity;
    if (severity === "off") return [];
    const origin = problem.origin();
    // Something that could not be checked is always reported, because it was only rendered if the run is about it.
    if (!problem.manifest) return [{ ...problem, severity }];
    if (printsLiveValue(problem)) return [];
    const place = { origin, sourceRoot: problem.manifest.sourceRoot };
    return isReported({ ...place, mustBeSeen: isNew || isLive === true }, run) ? [{ ...problem, severity }] : [];
  });

  const isIgnored = ignoresOf(config);
  const isSilenced = (problem: Problem): boolean =>
    isSuppressedInSource(problem) || isIgnored(problem.rule.id, problem.origin().file.path, problem.manifest);
  const groups = [...groupBy(foldCopies(reported), keyOf).values()].map((group) =>
    group.filter((entry) => !isSilenced(entry)),
  );
  const fixable = new Set(reported.flatMap(({ removal, origin }) => (removal ? origin().file : [])));
  const uneditable = new Set([...generatedAmong([...fixable], workspace.git), ...(stream ? [stream] : [])]);
  const findCut = limitedCutFinder();
  const isDeleted = (path: string): boolean =>
    !workspace.head.files.has(path) && workspace.change?.base.files.has(path) === true;
  const findings = groups.flatMap((group) => {
    reserveMemory(BYTES_PER_FINDING);
    const finding = merge(group, uneditable, findCut);
    if (!finding) return [];
    if (finding.isAboutChange && isDeleted(finding.file))
      return { ...finding, deletedFrom: workspace.change?.baseCommit };
    return !finding.fix && isSharedByAlias(group) ? withoutFix(finding, ALIASED) : finding;
  });
  findings.sort(
    (a, b) => compareText(a.file, b.file) || a.line - b.line || a.column - b.column || compareText(a.rule, b.rule),
  );
  const silenced = lazy(() =>
    reported.filter(isSilenced).flatMap((entry) => merge([entry], uneditable, findCut) ?? []),
  );
  return { findings, suppressed: groups.length - findings.length, silenced };
}

function isSharedByAlias(group: readonly Problem[]): boolean {
  const field = group[0]?.origin().field;
  return field !== undefined && group.every(({ removal }) => removal) && isAliased(field.document, field.path);
}

/** Uses the offset and not the line, because minified JSON has every object on one line. */
function keyOf(problem: Problem): string {
  const { file, start } = problem.origin();
  return [problem.rule.id, file.path, start, problem.subject].join("\n");
}
