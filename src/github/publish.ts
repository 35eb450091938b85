// Publishes the report as a review, a check run, annotations and a job summary, as far as the token allows.
import type { Report } from "../report/finding.js";
import { headlineOf } from "../report/verdict.js";
import type { Api } from "./api.js";
import { postCheckRun } from "./check-run.js";
import type { Recheck } from "./closed-states.js";
import type { Trigger } from "./event.js";
import type { PublishInputs } from "./inputs.js";
import { annotate, info, warn } from "./log.js";
import { writeJobSummary } from "./outputs.js";
import { CHECK, PublishWarnings, REVIEW } from "./publish-warnings.js";
import { review } from "./review.js";
import type { Runner } from "./runner.js";

export interface PublishContext extends PublishInputs {
  /** Absent without a token. */
  readonly api: Api | undefined;
  readonly runner: Runner;
  readonly trigger: Trigger;
  /** The commit that gets the comments and the check run. */
  readonly head: string;
  readonly recheck: Recheck;
}

export async function publish(report: Report, publication: PublishContext): Promise<void> {
  const { runner, trigger, head, api } = publication;
  const { pullRequest } = trigger;
  const repositoryUrl = `${runner.serverUrl}/${runner.repository}`;
  const links = {
    filesUrl: `${repositoryUrl}/blob/${head}`,
    runUrl: runner.runId && `${repositoryUrl}/actions/runs/${runner.runId}`,
  };
  const notes = new PublishWarnings(pullRequest?.isFork === true && !trigger.isPrivileged);

  let hasCheckRun = false;
  if (api) {
    if (publication.postsReview && pullRequest) {
      const context = { ...publication, ...links, head, notes, pull: pullRequest.number };
      await notes.attempt(REVIEW, () => review(api, report, context));
    }
    if (publication.postsCheck) {
      const context = { ...links, head, name: publication.checkName, notes: notes.all };
      hasCheckRun = await notes.attempt(CHECK, () => postCheckRun(api, report, context));
    }
  } else info("There is no token, so nothing is posted.");

  // GitHub shows only ten warnings of a step, so log these before the findings.
  notes.warnings.forEach(warn);
  // Without a check run that says so, an incomplete check would show only as a green job.
  if (!hasCheckRun && report.isDecidedByCoverage) warn(`${headlineOf(report)}. The job's summary says why.`);
  // A check run has its own annotations, and these would show each finding twice.
  if (!hasCheckRun) notes.remarks.push(...annotate(report.findings));
  notes.remarks.forEach(info);
  writeJobSummary(runner, report, { filesUrl: links.filesUrl, notes: notes.all });
}
