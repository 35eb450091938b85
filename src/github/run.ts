// The Action: reads its inputs, fetches the base, runs the check and publishes the report.
import { lazy } from "../collections.js";
import { lint } from "../lint.js";
import { timeoutAfter } from "../processes/clock.js";
import type { Report, Summary } from "../report/finding.js";
import { formatText } from "../report/text.js";
import { DEFAULT_TIMEOUT_SECONDS, timeoutMsOf, untilDeadline } from "../run/deadline.js";
import { connect } from "./api.js";
import { fetchedCommit, openCheckout } from "./checkout.js";
import { fetchCommits } from "./commits.js";
import { triggerOf } from "./event.js";
import { dryRunInputs, lintInputs, publishInputs } from "./inputs.js";
import { hasLabel } from "./label.js";
import { error, info, withProgressGroup } from "./log.js";
import { setOutputs, writeSarif } from "./outputs.js";
import { publish } from "./publish.js";
import type { Runner } from "./runner.js";

export async function run(runner: Runner): Promise<Summary> {
  const { env, input, workspace } = runner;
  const inputs = lintInputs(input);
  const publication = publishInputs(input);
  const trigger = triggerOf(runner.eventName, runner.payload);
  const dryRun = dryRunInputs(input, trigger, runner.tempFolder);
  const timeout = input("timeout") ?? String(DEFAULT_TIMEOUT_SECONDS);
  const timeoutMs = timeoutMsOf(timeout);
  const git = openCheckout(runner, inputs.paths, publication.token);
  // For a pull request `runner.sha` is the merge commit, on which GitHub would show neither comments nor checks.
  const head = trigger.head ?? (git && fetchedCommit(git, runner)) ?? runner.sha;
  const commits = await fetchCommits(git?.with({ idleMs: timeoutMs }), trigger);
  info(
    commits.base
      ? `Comparing with the merge base of ${commits.base}.`
      : "There is no base to compare with, so every finding counts as new.",
  );

  const api = publication.token ? connect(publication.token, runner.apiUrl, runner.repository) : undefined;
  const label = input("accept-label") ?? "ssa-lint:accept";
  const isRerun = Number(env.GITHUB_RUN_ATTEMPT) > 1;
  const acceptLabel = { name: label, isSet: lazy(() => hasLabel(label, { api, trigger, git, isRerun })) };
  // One workflow serves events with and without a base, so `accept` is no mistake where there is none.
  const accept = commits.base ? inputs.accept : [];
  const configFrom = trigger.isPrivileged ? "base" : commits.base ? inputs.configFrom : "head";
  const check = (alsoCheck?: ReadonlySet<string>): Promise<Report> =>
    withProgressGroup((logs) =>
      untilDeadline(timeout, (signal) =>
        lint({
          alsoCheck,
          ...inputs,
          ...commits,
          accept,
          acceptLabel,
          configFrom,
          cwd: workspace,
          env,
          gitEnv: git?.env,
          dryRun,
          signal,
          ...logs,
        }),
      ),
    );
  const report = await check();

  info(formatText(report, { hasColour: false, width: 120, showsWholePlan: true }));
  if (report.summary.stoppedBy === "timeout") error(`ssa-lint: ${timeoutAfter(timeoutMs).message}`);
  setOutputs(report, runner);
  if (publication.sarifFile) writeSarif(report, publication.sarifFile, runner);
  await publish(report, { ...publication, api, runner, trigger, head, recheck: check });
  return report.summary;
}
