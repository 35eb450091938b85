// Problems become findings: placed on a line, filtered by the user's wishes, and merged to one for a line and a rule.
import type { Verdict } from "../check/check.js";
import type { Problem } from "../check/problem.js";
import { isSuppressedInSource } from "../check/suppressions.js";
import { compareText, groupBy, lazy } from "../collections.js";
import { ignoresOf } from "../config/policy.js";
import type { Config } from "../config/schema.js";
import { cutFor } from "../fix/remove-field.js";
import type { Origin } from "../manifest/origin.js";
import { textAt } from "../manifest/value.js";
import { SEVERITIES } from "../rules/severity.js";
import { type SourceFile, STREAM_NAME } from "../source/file.js";
import type { PathMatcher } from "../source/globs.js";
import type { Finding, Fix, Location } from "./finding.js";

export interface CollectContext {
  readonly config: Config;
  readonly reports: PathMatcher;
  /** Where findings that are not new are reported too. */
  readonly isTouched: PathMatcher;
  readonly uneditableAmong: (files: readonly SourceFile[]) => ReadonlySet<SourceFile>;
}

interface Placed extends Verdict {
  readonly origin: Origin;
}

export function collectFindings(
  verdicts: readonly Verdict[],
  context: CollectContext,
): { findings: Finding[]; suppressed: number; silenced: () => Finding[] } {
  const { config, reports, isTouched } = context;
  const placed = verdicts.flatMap(({ problem, isNew, isLive }): Placed[] => {
    const severity = config.rules[problem.rule.id] ?? problem.severity;
    if (severity === "off") return [];
    const origin = problem.origin();
    const isWanted = [origin.file.path, problem.manifest?.home].some((path) => path !== undefined && reports(path));
    return isWanted && (isNew || isLive || isTouched(origin.file.path))
      ? [{ problem: { ...problem, severity }, isNew, isLive, origin }]
      : [];
  });

  const isIgnored = ignoresOf(config);
  const isSilenced = ({ problem, origin }: Placed): boolean =>
    isSuppressedInSource(problem) || isIgnored(problem.rule.id, origin.file.path, problem.manifest);
  const groups = [...groupBy(placed, keyOf).values()].map((group) => group.filter((entry) => !isSilenced(entry)));
  const uneditable = context.uneditableAmong([
    ...new Set(placed.flatMap(({ problem, origin }) => (problem.removal ? origin.file : []))),
  ]);
  const findings = groups.flatMap((group) => merge(group, uneditable) ?? []);
  findings.sort(
    (a, b) => compareText(a.file, b.file) || a.line - b.line || a.column - b.column || compareText(a.rule, b.rule),
  );
  const silenced = lazy(() => placed.filter(isSilenced).flatMap((entry) => merge([entry], uneditable) ?? []));
  return { findings, suppressed: groups.length - findings.length, silenced };
}

/** By offset, not line: in minified JSON, one line holds every object. */
function keyOf({ problem, origin }: Placed): string {
  return [problem.rule.id, origin.file.path, origin.start].join("\n");
}

function merge(group: readonly Placed[], uneditable: ReadonlySet<SourceFile>): Finding | undefined {
  const rank = ({ problem, isNew }: Placed): number =>
    4 * SEVERITIES.indexOf(problem.severity) + 2 * Number(problem.evidence === "static") + Number(!isNew);
  const [worst] = group.toSorted((a, b) => rank(a) - rank(b));
  if (!worst) return undefined;
  const { problem, origin } = worst;
  const { manifest } = problem;
  const related = group
    .flatMap((entry) => entry.problem.related ?? [])
    .map(({ origin, message }) => ({ ...locate(origin()), message }));
  return {
    rule: problem.rule.id,
    severity: problem.severity,
    isNew: group.some(({ isNew }) => isNew),
    isLive: group.some(({ isLive }) => isLive),
    ...locate(origin),
    object: manifest && {
      apiVersion: manifest.apiVersion,
      kind: manifest.kind,
      name: manifest.name,
      namespace: textAt(manifest.body, "metadata", "namespace"),
    },
    field: problem.field,
    manager: problem.manager,
    applier: manifest?.deployer.applier,
    outcome: problem.outcome,
    evidence: problem.evidence,
    isRendered: group.some((entry) => (entry.problem.manifest?.unit.type ?? "plain") !== "plain"),
    message: problem.message,
    help:
      uneditable.has(origin.file) && origin.file.path !== STREAM_NAME
        ? `This file is generated, so make the change in its source. ${problem.help}`
        : problem.help,
    related: [...groupBy(related, ({ file, line }) => `${file}:${line}`).values()].map(([first]) => first),
    fix: uneditable.has(origin.file)
      ? undefined
      : fixOf(
          origin,
          group.map((entry) => entry.problem),
        ),
  };
}

function fixOf({ field }: Origin, problems: readonly Problem[]): Fix | undefined {
  if (!field || !problems.every(({ removal }) => removal)) return undefined;
  const { document, path } = field;
  const cut = cutFor(document.tree(), path);
  const isSafe = problems.every(({ removal }) => removal?.isSafe);
  return cut && { isSafe, document, path, cut: { start: document.start + cut.start, end: document.start + cut.end } };
}

function locate({ file, start, keyEnd, end, isSensitive, isUnreadable }: Origin): Location {
  if (isUnreadable) return { file: file.path, line: 1, column: 1, endLine: 1 };
  const { line, column } = file.positionAt(start);
  const excerpt = isSensitive ? undefined : { text: file.lineText(line), width: keyEnd - start };
  return { file: file.path, line, column, endLine: file.positionAt(end).line, excerpt };
}
