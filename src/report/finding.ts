// The types of a report, from which every output format is made.
import type { ApplierName } from "../appliers/appliers.js";
import type { Evidence, Outcome } from "../check/problem.js";
import type { Deletion } from "../fix/edit-file.js";
import type { Rule } from "../rules/schema.js";
import type { Severity } from "../rules/severity.js";
import type { SourceFile } from "../source/file.js";
import type { PathMatcher } from "../source/globs.js";
import type { FileCoverage } from "../units/coverage.js";
import type { PlanStep } from "../units/plan.js";
import type { SnapshotUse } from "../verify/snapshot/check-snapshot.js";
import type { PolicyChanges } from "./policy-changes.js";
import type { UnitEntry } from "./units.js";

export interface Location {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly endLine: number;
  /** The source line and the width of the key on it. Absent where it could show a Secret's value. */
  readonly excerpt?: { readonly text: string; readonly width: number };
}

export interface Related extends Location {
  readonly message: string;
}

/** Deletes one field. */
export interface Fix extends Deletion {
  /** An unsafe fix needs the step in the finding's help first. */
  readonly isSafe: boolean;
}

/** Messages and help are plain text in which `code` and fenced blocks are marked as in Markdown. */
export interface Finding extends Location {
  readonly rule: string;
  readonly severity: Severity;
  readonly isNew: boolean;
  /** It was seen to fail on the user's own cluster, so it can fail the check even if it is not new. */
  readonly isLive?: boolean;
  /** It is about the step from the base to the head, and about no fault that stays, so it can be accepted. */
  readonly isAboutChange?: boolean;
  /** The break is intended, so it does not fail the check. */
  readonly accepted?: true;
  /** For a finding about the change: a sentence on how to accept it, or on what has accepted it. */
  readonly acceptance?: string;
  /** Present if the change deletes the finding's file. It is the base commit, which the line numbers are then of. */
  readonly deletedFrom?: string;
  /** Where the base declares the object, if the change deletes that file. The finding itself may be in another. */
  readonly deletedAt?: Pick<Location, "file" | "line">;
  readonly object?: {
    readonly apiVersion: string;
    readonly kind: string;
    readonly name: string;
    readonly namespace?: string;
  };
  readonly field?: string;
  readonly manager?: string;
  /** All the owners, where the field has more than one. */
  readonly managers?: readonly string[];
  readonly applier?: ApplierName;
  /** Why it has that applier, with the file and the line that show it. */
  readonly applierReason?: string;
  /** Nothing shows the applier. */
  readonly isApplierAssumed?: boolean;
  readonly outcome?: Outcome;
  readonly evidence: Evidence;
  readonly message: string;
  readonly help: string;
  readonly related: readonly Related[];
  readonly fix?: Fix;
  /** Its object comes from a chart or a Kustomize root, so it can depend on files that the finding does not name. */
  readonly isRendered?: boolean;
  /** The `sourceRoot` of each object for which it is new. */
  readonly newIn?: readonly string[];
}

export type Verdict = "passed" | "incomplete" | "failed";

export interface Summary {
  /** Whether the exit status is 0. It is for an `incomplete` verdict too, except after the timeout. */
  readonly passed: boolean;
  readonly verdict: Verdict;
  /** Present if the run did not finish. The report then has only the findings so far. */
  readonly stoppedBy?: "timeout" | "memory";
  readonly errors: number;
  readonly warnings: number;
  readonly notices: number;
  /** How many of those findings are accepted. Absent if none. */
  readonly accepted?: number;
  readonly suppressed: number;
  readonly files: number;
  readonly objects: number;
  readonly notChecked: number;
  /** How many of `notChecked` are new in this change. Absent if none. */
  readonly changedNotChecked?: number;
}

/** What a run checked. It tells a finding that was fixed from one that was not looked for. */
export interface CheckedScope {
  /** The head's version of a file. */
  readonly fileAt: (path: string) => SourceFile | undefined;
  readonly reads: PathMatcher;
  readonly reports: PathMatcher;
  readonly isTouched: PathMatcher;
  /** The files that decide which objects a chart or a Kustomize root renders. */
  readonly settingsOf: (folder: string) => readonly string[];
  readonly isRuleOn: (id: string) => boolean;
  /** The findings that suppressions and the configuration's ignores kept out of the report. */
  readonly silenced: () => readonly Finding[];
}

export interface Report {
  readonly snapshot?: SnapshotUse;
  readonly summary: Summary;
  /** Sorted by file and line. */
  readonly findings: readonly Finding[];
  /** Sorted by file. With a base it has every changed path, and without one only the files that have a gap. */
  readonly coverage: readonly FileCoverage[];
  /** Present with a base. Deletions come first. */
  readonly plan?: readonly PlanStep[];
  /** No finding fails the check, so the gaps in `coverage` are why the verdict is not `passed`. */
  readonly isDecidedByCoverage: boolean;
  readonly units: () => readonly UnitEntry[];
  readonly rules: readonly Rule[];
  /** The absolute path that file names are relative to. */
  readonly root: string;
  /** The commit that the head was compared with. */
  readonly base?: string;
  readonly policyChanges: PolicyChanges;
  readonly checkedScope: CheckedScope;
}
