import { tmpdir } from "node:os";
import * as core from "@actions/core";
import { context } from "@actions/github";
import { messageOf } from "./errors.js";
import { defuse } from "./github/log.js";
import { writeFailureSummary } from "./github/outputs.js";
import { run } from "./github/run.js";
import { setCrashGuard } from "./processes/crash-guard.js";

const { env } = process;

// The post step reads this, in case this process is killed before it can clean up.
const folders: string[] = [];
setCrashGuard((folder) => {
  folders.push(folder);
  core.saveState("folders", folders);
  return undefined;
});

function fail(error: unknown): void {
  core.error(defuse(`ssa-lint could not run: ${messageOf(error)}`));
  writeFailureSummary({ summaryFile: env.GITHUB_STEP_SUMMARY }, messageOf(error));
  core.setOutput("passed", false);
  process.exitCode = 2;
}

// Node's own status would be 1, which means that there are findings.
process.on("uncaughtException", (error) => {
  fail(error);
  process.exit();
});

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
}).then((passed) => {
  // Not setFailed: its message would take one of the ten places for error annotations.
  process.exitCode = passed ? 0 : 1;
}, fail);
