// Merges the problems of one rule on one line into a single finding, however many units that line reaches.
import { adviceInsteadOfDeleting } from "../check/alternatives.js";
import type { Problem } from "../check/problem.js";
import { groupBy } from "../collections.js";
import type { CutFinder } from "../fix/remove-field.js";
import type { Origin } from "../manifest/origin.js";
import { textAt, valueAt } from "../manifest/value.js";
import { SEVERITIES } from "../rules/severity.js";
import { type SourceFile, STREAM_NAME } from "../source/file.js";
import { hasDefaultApplier } from "../units/apply-settings.js";
import { identityOf } from "../units/unit.js";
import { code, codeBlock, listOf } from "../words.js";
import { reasonFor } from "./applier-reason.js";
import type { Finding, Fix, Location, Related } from "./finding.js";
import { type Advice, mergedHelp } from "./merged-help.js";

const MAX_RELATED = 10;

export function merge(
  all: readonly Problem[],
  uneditable: ReadonlySet<SourceFile>,
  findCut: CutFinder,
): Finding | undefined {
  const group = withoutNeedlessOverrides(all);
  const rank = ({ severity, evidence, isNew, outcome }: Problem): number =>
    8 * SEVERITIES.indexOf(severity) +
    4 * Number(evidence === "static") +
    2 * Number(!isNew) +
    Number(outcome === "reset");
  const ranked = group.toSorted((a, b) => rank(a) - rank(b));
  const [problem] = ranked;
  if (!problem) return undefined;
  const origin = problem.origin();
  const { manifest } = problem;
  const deletedAt = problem.deletedAt && locate(problem.deletedAt());
  const managers = [...new Set(group.flatMap((entry) => (entry.evidence === "static" ? [] : (entry.manager ?? []))))];
  const isNeeded = group.some((entry) => entry.removal) && isNeededElsewhere(all);
  const isGenerated = uneditable.has(origin.file) && origin.file.path !== STREAM_NAME;
  const advice = [...groupBy(ranked, deployedObjectOf).values()].map(([entry]) => adviceFor(entry, isNeeded));
  return {
    rule: problem.rule.id,
    severity: problem.severity,
    isNew: group.some(({ isNew }) => isNew),
    isLive: group.some(({ isLive }) => isLive),
    isAboutChange: group.every(({ isAboutChange }) => isAboutChange),
    ...locate(origin),
    deletedAt: deletedAt && { file: deletedAt.file, line: deletedAt.line },
    object: manifest && {
      apiVersion: manifest.apiVersion,
      kind: manifest.kind,
      name: manifest.name,
      namespace: textAt(manifest.body, "metadata", "namespace"),
    },
    field: problem.field,
    manager: problem.manager,
    managers: managers.length > 1 ? managers : undefined,
    applier: manifest?.applySettings.applier,
    applierReason: manifest && reasonFor(manifest.applySettings),
    isApplierAssumed: manifest && hasDefaultApplier(manifest.applySettings),
    outcome: problem.outcome,
    evidence: problem.evidence,
    isRendered: group.some((entry) => (entry.manifest?.unit.type ?? "plain") !== "plain"),
    newIn: group.flatMap((entry) => (entry.isNew && entry.manifest ? entry.manifest.sourceRoot : [])),
    message: [
      problem.message,
      managers.length > 1 && `It is shared by ${listOf(managers.map(code))}.`,
      unitsOf(group),
      origin.isGuess && "The line is a guess.",
    ]
      .filter(Boolean)
      .join(" "),
    help: [
      isGenerated && "This file is generated, so make the change in its source. ",
      mergedHelp(advice),
      manifest?.unit.command && `\n\nTo see the object:\n\n${codeBlock("sh", manifest.unit.command)}`,
    ]
      .filter(Boolean)
      .join(""),
    related: relatedOf([problem, ...group]),
    fix:
      uneditable.has(origin.file) || advice.some(({ keepsLine }) => keepsLine) || origin.isGuess
        ? undefined
        : fixOf(origin, group, findCut),
  };
}

/** The renders of a chart with several sets of values hold the same object, which needs its advice once. */
function deployedObjectOf({ manifest }: Problem): string {
  if (!manifest) return "";
  const { applier, declaredBy } = manifest.applySettings;
  return [identityOf(manifest), manifest.sourceRoot, applier, declaredBy?.file, declaredBy?.id].join("\n");
}

function adviceFor(problem: Problem, isNeeded: boolean): Advice & { keepsLine: boolean } {
  const { manifest, removal, help } = problem;
  const instead =
    manifest && removal ? adviceInsteadOfDeleting(problem, manifest, problem.origin(), isNeeded) : undefined;
  return { manifest, help: instead ?? help, keepsLine: instead !== undefined };
}

/** Leaves out a problem found with values overrides if fewer of those overrides show it too. */
function withoutNeedlessOverrides(all: readonly Problem[]): Problem[] {
  const overridesOf = ({ manifest }: Problem): string[] => manifest?.unit.valuesOverride?.split(",") ?? [];
  const lists = [...groupBy(all.map(overridesOf), String).values()].map(([first]) => first);
  return all.filter((entry) => {
    const own = overridesOf(entry);
    return !lists.some((other) => other.length < own.length && other.every((setting) => own.includes(setting)));
  });
}

function unitsOf(group: readonly Problem[]): string | undefined {
  const units = [...new Set(group.flatMap(({ manifest }) => manifest?.unit ?? []))].filter(({ label }) => label);
  const parts = [...groupBy(units, ({ label }) => label)].map(([label = "", variants]) => {
    const names = variants.flatMap(({ variant }) => variant ?? []);
    return names.length > 0 ? `${label} with ${listOf(names, 2, "or")}` : label;
  });
  return parts.length > 0 ? `Affects ${listOf(parts, 5)}.` : undefined;
}

function relatedOf(group: readonly Problem[]): Related[] {
  const pointers = group.flatMap((problem) => {
    const { via } = problem.origin();
    return [...(problem.related ?? []), ...(via ? [{ origin: () => via.origin, message: via.message }] : [])];
  });
  const byLine = new Map<string, Related>();
  for (const { origin, message } of pointers) {
    // Finding a line is slow, so it stops at as many as are shown.
    if (byLine.size === MAX_RELATED) break;
    const location = locate(origin());
    const key = `${location.file}:${location.line}`;
    if (!byLine.has(key)) byLine.set(key, { ...location, message });
  }
  return [...byLine.values()];
}

function fixOf({ field }: Origin, problems: readonly Problem[], findCut: CutFinder): Fix | undefined {
  if (!field || !problems.every(({ removal }) => removal)) return undefined;
  const { document, path } = field;
  const cut = findCut(document, path);
  const isSafe = problems.every(({ removal }) => removal?.isSafe);
  return cut && { isSafe, document, path, cut: { start: document.start + cut.start, end: document.start + cut.end } };
}

function locate({ file, start, keyEnd, end, isSensitive, isUnreadable }: Origin): Location {
  if (isUnreadable) return { file: file.path, line: 1, column: 1, endLine: 1 };
  const { line, column } = file.positionAt(start);
  const excerpt = isSensitive ? undefined : { text: file.lineText(line), width: keyEnd - start };
  return { file: file.path, line, column, endLine: file.positionAt(end).line, excerpt };
}

/** Whether the line of these problems also serves an object that has none of them. */
function isNeededElsewhere(problems: readonly Problem[]): boolean {
  const faulty = new Set(problems.flatMap(({ manifest }) => manifest ?? []));
  const ids = new Set([...faulty].map(({ unit }) => unit.id));
  const byUnit = new Map(problems.map((problem) => [problem.manifest?.unit, problem]));
  return [...byUnit].some(([unit, problem]) => {
    const origin = problem.origin();
    const { path = [] } = problem;
    if (!unit || !origin.usedBy) return false;
    if (origin.usedBy().some(({ id }) => !ids.has(id))) return true;
    // Within one unit, a loop, a helper or a patch's target can carry a line into several objects.
    return unit.objectsInScope().some((other) => {
      const traced = faulty.has(other) || valueAt(other.body, path) === undefined ? undefined : other.trace(path);
      return traced?.file === origin.file && traced.start === origin.start;
    });
  });
}
