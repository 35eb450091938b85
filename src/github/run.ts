// The Action: reads its inputs, fetches the base, runs the check and publishes the report.
import { realpathSync } from "node:fs";
import { lint } from "../lint.js";
import type { Report } from "../report/finding.js";
import { formatText } from "../report/text.js";
import { withDeadline } from "../run/deadline.js";
import { Git } from "../source/git.js";
import { repositoryOf, targetOf } from "../source/targets.js";
import { fetchCommits } from "./commits.js";
import { triggerOf } from "./event.js";
import { dryRunInputs, lintInputs, publishInputs } from "./inputs.js";
import { info } from "./log.js";
import { setOutputs, writeSarif } from "./outputs.js";
import { publish } from "./publish.js";
import type { Runner } from "./runner.js";

/** Resolves to true if the check passes under `fail-on`. */
export async function run(runner: Runner): Promise<boolean> {
  const { env, input, workspace, serverUrl } = runner;
  const inputs = lintInputs(input);
  const publication = publishInputs(input);
  const trigger = triggerOf(runner.eventName, runner.payload);
  const dryRun = dryRunInputs(input, trigger, runner.tempFolder);
  const git = checkoutOf(runner, inputs.paths);
  const commits = await fetchCommits(git, trigger, { serverUrl, token: publication.token });
  info(
    commits.base
      ? `Comparing with the merge base of ${commits.base}.`
      : "There is no base to compare with, so every finding counts as new.",
  );

  const configFrom = trigger.isPrivileged ? "base" : commits.base ? inputs.configFrom : "head";
  const check = (alsoCheck?: ReadonlySet<string>): Promise<Report> =>
    withDeadline(input("timeout"), (signal) =>
      lint({ alsoCheck, ...inputs, ...commits, configFrom, cwd: workspace, env, dryRun, signal, progress: info }),
    );
  const report = await check();

  info(formatText(report, { hasColour: false, width: 120 }));
  setOutputs(report, runner);
  if (publication.sarifFile) writeSarif(report, publication.sarifFile, runner);
  await publish(report, { ...publication, runner, trigger, recheck: check });
  return report.summary.passed;
}

/**
 * Finds the git repository. With the `path` input of actions/checkout it is in a subfolder, which `paths` points into.
 */
function checkoutOf({ workspace, env }: Runner, paths: readonly string[]): Git | undefined {
  const cwd = realpathSync(workspace);
  return (
    Git.around(cwd, env) ??
    repositoryOf(
      cwd,
      paths.map((path) => targetOf(cwd, path)),
      env,
    )
  );
}
