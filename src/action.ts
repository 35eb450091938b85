import { tmpdir } from "node:os";
import * as core from "@actions/core";
import { context } from "@actions/github";
import { messageOf } from "./errors.js";
import { defuse } from "./github/log.js";
import { writeFailureSummary } from "./github/outputs.js";
import { run } from "./github/run.js";

const { env } = process;

run({
  env,
  input: (name) => core.getInput(name) || undefined,
  eventName: context.eventName,
  payload: context.payload,
  sha: context.sha,
  repository: env.GITHUB_REPOSITORY ?? "",
  runId: env.GITHUB_RUN_ID,
  serverUrl: context.serverUrl,
  apiUrl: context.apiUrl,
  workspace: env.GITHUB_WORKSPACE ?? process.cwd(),
  tempFolder: env.RUNNER_TEMP ?? tmpdir(),
  summaryFile: env.GITHUB_STEP_SUMMARY,
}).then(
  (passed) => {
    // Not setFailed: its message would take one of the ten places for error annotations.
    process.exitCode = passed ? 0 : 1;
  },
  (error: unknown) => {
    core.error(defuse(`ssa-lint could not run: ${messageOf(error)}`));
    writeFailureSummary({ summaryFile: env.GITHUB_STEP_SUMMARY }, messageOf(error));
    core.setOutput("passed", false);
    process.exitCode = 2;
  },
);
