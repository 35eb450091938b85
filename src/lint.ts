// The stages of a run. Both the command and the Action call `lint`.
import { check } from "./check/check.js";
import { withConfigChange } from "./check/config-change.js";
import { withAnnouncedBreaks } from "./check/major-version.js";
import { withSearchedValues } from "./check/search-stage.js";
import { policyFilesOf } from "./config/config.js";
import { coverageOf } from "./coverage/coverage.js";
import { load, type LoadRequest } from "./load.js";
import { planOf } from "./plan/plan.js";
import type { RenderResult } from "./render/job.js";
import { acceptorOf, type AcceptRequest } from "./report/acceptance.js";
import { buildReport } from "./report/build-report.js";
import type { Report } from "./report/finding.js";
import { lapsedSuppressions } from "./report/lapsed-suppressions.js";
import type { GateRequest } from "./report/summary.js";
import { pairObjects } from "./scope/affected-objects.js";
import { renderAffected } from "./scope/render-affected.js";
import { loadSnapshot } from "./verify/snapshot/load.js";
import { verify, type VerifyRequest } from "./verify/verify.js";

export type LintRequest = LoadRequest & VerifyRequest & GateRequest & AcceptRequest;

export async function lint(request: LintRequest): Promise<Report> {
  // A snapshot that cannot be read should fail the run before any time is spent on rendering.
  const snapshot = request.snapshot === undefined ? undefined : loadSnapshot(request.cwd, request.snapshot);
  const run = await load({ ...request, crds: request.dryRun?.crds });
  try {
    const accept = acceptorOf(request, run);
    const { jobs, rendered: written } = await renderAffected(run);
    const rendered = await withSearchedValues(jobs, written, run);
    const objects = pairObjects(rendered, run);
    const checked = await withConfigChange(check(objects, rendered, run), run);
    const plan = await planOf(jobs, rendered, checked);
    const verified = await verify(checked, snapshot, request);
    const gaps = checked.gaps.filter(({ isLeftToServer }) => !(isLeftToServer && request.dryRun));
    const coverage = await coverageOf(jobs, rendered, { gaps }, policyFilesOf(request, run));
    const lapsed = await lapsedSuppressions(objects.candidates, verified.problems, run);
    const problems = [...verified.problems, ...lapsed, ...(plan?.problems ?? [])];
    return await buildReport(
      { ...verified, problems: withAnnouncedBreaks(problems, checked.baseVersionOf, run), plan: plan?.steps },
      coverage,
      rendered.head,
      run,
      { ...request, accept },
    );
  } finally {
    await run.sandbox.close();
  }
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
