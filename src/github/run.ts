// The Action: reads its inputs, fetches the base, runs the check and publishes the report.
import { lint } from "../lint.js";
import type { Report } from "../report/finding.js";
import { formatText } from "../report/text.js";
import { withDeadline } from "../run/deadline.js";
import { fetchedCommit, openCheckout } from "./checkout.js";
import { fetchCommits } from "./commits.js";
import { triggerOf } from "./event.js";
import { dryRunInputs, lintInputs, publishInputs } from "./inputs.js";
import { info } from "./log.js";
import { setOutputs, writeSarif } from "./outputs.js";
import { publish } from "./publish.js";
import type { Runner } from "./runner.js";

/** Resolves to true unless the verdict is `failed`. */
export async function run(runner: Runner): Promise<boolean> {
  const { env, input, workspace } = runner;
  const inputs = lintInputs(input);
  const publication = publishInputs(input);
  const trigger = triggerOf(runner.eventName, runner.payload);
  const dryRun = dryRunInputs(input, trigger, runner.tempFolder);
  const git = openCheckout(runner, inputs.paths, publication.token);
  // For a pull request `runner.sha` is the merge commit, on which GitHub would show neither comments nor checks.
  const head = trigger.head ?? (git && fetchedCommit(git, runner)) ?? runner.sha;
  const commits = await fetchCommits(git, trigger);
  info(
    commits.base
      ? `Comparing with the merge base of ${commits.base}.`
      : "There is no base to compare with, so every finding counts as new.",
  );

  const configFrom = trigger.isPrivileged ? "base" : commits.base ? inputs.configFrom : "head";
  const check = (alsoCheck?: ReadonlySet<string>): Promise<Report> =>
    withDeadline(input("timeout"), (signal) =>
      lint({
        alsoCheck,
        ...inputs,
        ...commits,
        configFrom,
        cwd: workspace,
        env,
        gitEnv: git?.env,
        dryRun,
        signal,
        progress: info,
      }),
    );
  const report = await check();

  info(formatText(report, { hasColour: false, width: 120 }));
  setOutputs(report, runner);
  if (publication.sarifFile) writeSarif(report, publication.sarifFile, runner);
  await publish(report, { ...publication, runner, trigger, head, recheck: check });
  return report.summary.passed;
}
