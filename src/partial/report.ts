// The report on a run that was stopped at its timeout or its memory limit: the findings so far, and the rest as unchecked.
import { withAnnouncedBreaks } from "../check/major-version.js";
import type { Problem } from "../check/problem.js";
import { type ConfigRequest, policyFilesOf } from "../config/config.js";
import type { RunStopped } from "../errors.js";
import { OutOfMemory } from "../memory.js";
import { clockOf } from "../processes/clock.js";
import { acceptorOf, type AcceptRequest } from "../report/acceptance.js";
import { reportOf } from "../report/build-report.js";
import { collectFindings } from "../report/collect.js";
import type { Report } from "../report/finding.js";
import { policyChangesOf } from "../report/policy-changes.js";
import { type GateRequest, summarize } from "../report/summary.js";
import { SEVERITIES } from "../rules/severity.js";
import type { RunContext } from "../run/context.js";
import type { WorkspaceRequest } from "../source/workspace.js";
import type { FileCoverage } from "../units/coverage.js";
import type { Snapshot } from "../verify/snapshot/load.js";
import { predictedFor, type VerifyRequest } from "../verify/verify.js";
import { Allowance } from "./allowance.js";
import { allUnchecked, GAPS, withFinishedFiles } from "./coverage.js";
import { finishedChecksOf } from "./finished-checks.js";
import { finishedRendersOf } from "./finished-renders.js";
import type { Milestones } from "./milestones.js";

type Request = WorkspaceRequest & ConfigRequest & VerifyRequest & GateRequest & AcceptRequest;
type Parts = Omit<Parameters<typeof reportOf>[0], "policyChanges">;

/** If not all problems can be made into findings, this many of the most urgent still can. */
const FEW_PROBLEMS = 100;
const NO_POLICY_CHANGES = { configFiles: [], suppressions: [] };

export async function partialReport(
  stop: RunStopped,
  milestones: Milestones,
  snapshot: Snapshot | undefined,
  request: Request,
): Promise<Report> {
  const clock = clockOf(request.signal);
  await clock?.stopWatching();
  const stoppedBy = stop instanceof OutOfMemory ? "memory" : "timeout";
  const { run } = milestones;
  if (!run) return reportBeforeLoad(stoppedBy, request);

  // Nothing here waits, so what is left of the stopped stages cannot run in between.
  const allowance = new Allowance(clock);
  const coverage = allUnchecked(run, GAPS[stoppedBy]);
  const nothing = { findings: [], suppressed: 0, silenced: () => [], objects: [], coverage };
  const parts = finishedParts(coverage, { milestones, run, snapshot, request }, allowance) ?? nothing;
  const policyChanges =
    allowance.attempt("report", () => policyChangesOf(run.workspace, policyFilesOf(request, run), run.reads)) ??
    NO_POLICY_CHANGES;

  // An entry of --accept may be meant for a finding that is missing, so none is complained about.
  const accepted = await acceptorOf(request, { ...run, progress: undefined })(parts.findings);
  // Whether a fix breaks a patch or another template shows only in further renders.
  const findings = accepted.map((finding) => ({ ...finding, fix: undefined }));
  return reportOf({ ...parts, findings, policyChanges, stoppedBy }, run, request);
}

interface StoppedRun {
  readonly milestones: Milestones;
  readonly run: RunContext;
  readonly snapshot: Snapshot | undefined;
  readonly request: Request;
}

/** Until the deployers are known, so is no object's applier or final form, and any finding could be false. */
function finishedParts(
  unchecked: readonly FileCoverage[],
  { milestones, run, snapshot, request }: StoppedRun,
  allowance: Allowance,
): Parts | undefined {
  const { listed, plan, isVerified } = milestones;
  const renders = listed && finishedRendersOf(milestones, listed, allowance);
  const checks = renders && finishedChecksOf(milestones, renders, listed, allowance);
  if (!checks) return undefined;
  const { checked, judged } = checks;
  const verified = allowance.attempt("trace", milestones.verified ?? (() => predictedFor(checked, snapshot)));
  if (!verified) return undefined;

  const problems = [...verified.problems, ...(plan?.problems ?? [])].sort((a, b) => rankOf(a) - rankOf(b));
  const traced = allowance.attemptEach("trace", problems, trace).length;
  const collect = (amount: number): ReturnType<typeof collectFindings> & { amount: number } => ({
    ...collectFindings(withAnnouncedBreaks(problems.slice(0, amount), checked.baseVersionOf, run), run),
    amount,
  });
  const collected =
    allowance.attempt("collect", () => collect(traced)) ??
    allowance.attempt("report", () => collect(Math.min(traced, FEW_PROBLEMS)));
  if (!collected) return undefined;
  const untraced = problems.slice(collected.amount).flatMap(({ manifest }) => manifest ?? []);
  const open = [...checks.open, ...untraced];
  const lacksStage =
    (request.dryRun !== undefined && !isVerified) ||
    (run.baseSettings !== undefined && !plan) ||
    // Any changed file may be the one that lays a claim on an object in an unchanged file.
    open.some(({ isInScope }) => !isInScope);
  const finished = { ...renders, ...checks, open, lacksStage };
  return {
    ...collected,
    coverage:
      allowance.attempt("report", () => withFinishedFiles(unchecked, finished, milestones, listed.head)) ?? unchecked,
    objects: judged.filter(({ isInScope }) => isInScope),
    plan: plan?.steps,
    snapshot: verified.snapshot,
  };
}

function rankOf({ isNew, severity }: Problem): number {
  return SEVERITIES.indexOf(severity) + (isNew ? 0 : SEVERITIES.length);
}

/** Finding the lines is the slow part of making a finding, and each problem remembers them. */
function trace({ origin, related = [] }: Problem): void {
  origin();
  for (const location of related) location.origin();
}

/** The files are not even listed yet, so the paths that were asked for stand for them. */
function reportBeforeLoad(stoppedBy: keyof typeof GAPS, request: Request): Report {
  const coverage = request.paths.map((file): FileCoverage => ({ file, status: "unchecked", ...GAPS[stoppedBy] }));
  const none = (): boolean => false;
  return {
    summary: summarize([], coverage, request, { suppressed: 0, files: 0, objects: 0 }, false, stoppedBy),
    findings: [],
    coverage,
    isDecidedByCoverage: true,
    units: () => [],
    rules: [],
    root: request.cwd,
    policyChanges: NO_POLICY_CHANGES,
    checkedScope: {
      reads: none,
      reports: none,
      isTouched: none,
      isRuleOn: none,
      fileAt: () => undefined,
      settingsOf: () => [],
      silenced: () => [],
    },
  };
}
