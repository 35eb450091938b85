// What `--base` promises: every finding that a whole run has at the head and not at the base is reported as new.
import type { Finding } from "../../src/report/finding.js";
import { isAtLeast } from "../../src/rules/severity.js";

/** A gap has no object, and its message may hold line numbers. */
function subjectOf({ object, field, message }: Finding): unknown {
  return object ? [object.kind, object.namespace, object.name, field] : message.replace(/\d+/g, "");
}

/** The ways to recognise a finding in another revision, the strictest first. */
const KEYS: readonly ((finding: Finding) => unknown)[] = [
  (finding) => [finding.file, subjectOf(finding)],
  // The object has moved to another file.
  subjectOf,
  // A line that several overlays render is one finding, which names only one of the objects.
  ({ file, line, field }) => [file, line, field],
  // One finding lists all the gaps of a type, so its message changes when one of them goes.
  ({ file, object }) => (object ? undefined : file),
];

/** The findings that are left when each of `others` cancels one that is the same and no more severe. */
function without(findings: readonly Finding[], others: readonly Finding[]): Finding[] {
  const [left, unused] = [new Set(findings), new Set(others)];
  for (const keyOf of KEYS) {
    const keys = new Map([...left, ...unused].map((finding) => [finding, JSON.stringify(keyOf(finding))]));
    for (const finding of left) {
      const match = [...unused].find(
        (other) =>
          other.rule === finding.rule &&
          keyOf(finding) !== undefined &&
          keys.get(other) === keys.get(finding) &&
          isAtLeast(other.severity, finding.severity),
      );
      if (match && unused.delete(match)) left.delete(finding);
    }
  }
  return [...left];
}

export interface Runs {
  readonly wholeBase: readonly Finding[];
  readonly wholeHead: readonly Finding[];
  /** The run with `--base`. */
  readonly change: readonly Finding[];
}

/** The findings that the change causes, and those among them that the run with a base did not report as new. */
export function differenceOf({ wholeBase, wholeHead, change }: Runs): { caused: Finding[]; missed: Finding[] } {
  const caused = without(wholeHead, wholeBase);
  const reported = change.filter(({ isNew }) => isNew);
  // Among equal findings, which one counts as the new one is arbitrary. So those that were reported are taken out first.
  return { caused, missed: without(without(wholeHead, reported), wholeBase) };
}

export function headlineOf({ file, line, severity, rule, message }: Finding): string {
  return `${file}:${line} ${severity} ${rule}: ${message}`;
}
