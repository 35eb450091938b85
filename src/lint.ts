// The stages of a run. Both the command and the Action call `lint`.
import { setTimeout as delay } from "node:timers/promises";
import { check } from "./check/check.js";
import { withConfigChange } from "./check/config-change.js";
import { withAnnouncedBreaks } from "./check/major-version.js";
import { withSearchedValues } from "./check/search-stage.js";
import { policyFilesOf } from "./config/config.js";
import { coverageOf } from "./coverage/coverage.js";
import { RunStopped } from "./errors.js";
import { load, type LoadRequest } from "./load.js";
import { Milestones } from "./partial/milestones.js";
import { partialReport } from "./partial/report.js";
import { planOf } from "./plan/plan.js";
import type { RenderResult } from "./render/job.js";
import { acceptorOf, type AcceptRequest } from "./report/acceptance.js";
import { buildReport } from "./report/build-report.js";
import type { Report } from "./report/finding.js";
import { lapsedSuppressions } from "./report/lapsed-suppressions.js";
import type { GateRequest } from "./report/summary.js";
import { beforeTimeout, unlessTimedOut } from "./run/deadline.js";
import { pairObjects } from "./scope/affected-objects.js";
import { renderAffected } from "./scope/render-affected.js";
import { loadSnapshot, type Snapshot } from "./verify/snapshot/load.js";
import { verify, type VerifyRequest } from "./verify/verify.js";

export type LintRequest = LoadRequest & VerifyRequest & GateRequest & AcceptRequest;

const CLOSING_MS = 1000;

/** If the run is stopped at its timeout or its memory limit, the report has what was found until then. */
export async function lint(request: LintRequest): Promise<Report> {
  // A snapshot that cannot be read should fail the run before any time is spent on rendering.
  const snapshot = request.snapshot === undefined ? undefined : loadSnapshot(request.cwd, request.snapshot);
  const done = new Milestones(request);
  try {
    return await unlessTimedOut(request.signal, () => runStages(request, snapshot, done));
  } catch (error) {
    if (!(error instanceof RunStopped)) throw error;
    done.isStopped = true;
    return await partialReport(error, done, snapshot, request);
  } finally {
    const closed = done.run?.sandbox.close();
    // An interruption can swallow the news that a program has ended, and the report must not wait for that.
    await (done.isStopped ? Promise.race([closed, delay(CLOSING_MS, undefined, { ref: false })]) : closed);
  }
}

async function runStages(request: LintRequest, snapshot: Snapshot | undefined, done: Milestones): Promise<Report> {
  done.say("Listing files");
  const run = (done.run = await load({ ...request, status: (text) => done.tell(text), crds: request.dryRun?.crds }));
  const accept = acceptorOf(request, run);
  done.say("Finding what is deployed");
  const { jobs, rendered: written } = await renderAffected(run, done);
  done.rendered = written;
  done.say("Searching the values of charts");
  const rendered = await withSearchedValues(jobs, written, run);
  done.say("Reading objects");
  const objects = pairObjects(rendered, run);
  done.paired = { rendered, objects };
  done.checked = beforeTimeout(request.signal, () => check(objects, rendered, run, done));
  const checked = (done.checked = await withConfigChange(done.checked, run));
  done.say("Planning the deploy");
  const plan = (done.plan = await planOf(jobs, rendered, checked));
  if (request.dryRun) done.say("Asking the API server");
  const verified = await verify(checked, snapshot, request, (soFar) => (done.verified = soFar));
  [done.verified, done.isVerified] = [() => verified, true];
  done.say("Writing the report");
  const gaps = checked.gaps.filter(({ isLeftToServer }) => !(isLeftToServer && request.dryRun));
  const coverage = await coverageOf(jobs, rendered, { gaps }, policyFilesOf(request, run));
  const lapsed = await lapsedSuppressions(objects.candidates, verified.problems, run);
  const problems = [...verified.problems, ...lapsed, ...(plan?.problems ?? [])];
  return buildReport(
    { ...verified, problems: withAnnouncedBreaks(problems, checked.baseVersionOf, run), plan: plan?.steps },
    coverage,
    rendered.head,
    run,
    { ...request, accept },
  );
}

/** Runs only the stages up to rendering, to learn which objects the repository deploys. */
export async function renderRepository(request: LoadRequest): Promise<RenderResult> {
  const run = await load(request);
  try {
    return (await renderAffected(run)).rendered.head;
  } finally {
    await run.sandbox.close();
  }
}
