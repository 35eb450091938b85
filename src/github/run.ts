import { appendFileSync, mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as core from "@actions/core";
import { SetupError } from "../errors.js";
import { lint } from "../lint.js";
import type { Mapping } from "../manifest/value.js";
import type { Report } from "../report/finding.js";
import { formatJson } from "../report/json.js";
import { formatMarkdown } from "../report/markdown.js";
import { formatText } from "../report/text.js";
import { type Environment, Git } from "../source/git.js";
import { fetchCommits } from "./commits.js";
import { triggerOf } from "./event.js";
import { lintInputs, type ReadInput } from "./inputs.js";
import { annotate, info } from "./log.js";

/** What the Action gets from the runner. */
export interface Runner {
  readonly env: Environment;
  readonly input: ReadInput;
  readonly eventName: string;
  readonly payload: Mapping;
  readonly sha: string;
  /** "owner/name". */
  readonly repository: string;
  readonly serverUrl: string;
  readonly apiUrl: string;
  readonly workspace: string;
  readonly tempFolder: string;
  readonly summaryFile: string | undefined;
}

const JOB_SUMMARY_BYTES = 1024 * 1024;

/** Resolves to whether the gate passes. */
export async function run(runner: Runner): Promise<boolean> {
  const { env, input, workspace, serverUrl } = runner;
  const inputs = lintInputs(input);
  const trigger = triggerOf(runner.eventName, runner.payload);
  const git = Git.around(workspace, env);
  if (!git) throw new SetupError("the workspace is not a git repository. Run actions/checkout before this step.");
  const commits = fetchCommits(git, trigger, { serverUrl, token: input("token") ?? "" });
  info(
    commits.base
      ? `Comparing with the merge base of ${commits.base}.`
      : "There is no base to compare with, so every finding counts as new.",
  );

  const configFrom = trigger.isPrivileged ? "base" : commits.base ? inputs.configFrom : "head";
  const report = await lint({ ...inputs, ...commits, configFrom, cwd: workspace, env });

  info(formatText(report, { hasColour: false, width: 120 }));
  setOutputs(report, runner.tempFolder);
  annotate(report.findings);
  const filesUrl = `${serverUrl}/${runner.repository}/blob/${commits.head ?? runner.sha}`;
  if (runner.summaryFile)
    appendFileSync(runner.summaryFile, formatMarkdown(report, { filesUrl, maxBytes: JOB_SUMMARY_BYTES }));
  return report.summary.passed;
}

function setOutputs(report: Report, tempFolder: string): void {
  const path = join(mkdtempSync(join(tempFolder, "ssa-lint-report-")), "report.json");
  writeFileSync(path, formatJson(report));
  const { errors, warnings, passed } = report.summary;
  for (const [name, value] of Object.entries({ errors, warnings, passed, report: path })) core.setOutput(name, value);
}
