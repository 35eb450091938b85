// The entry point of the GitHub Action.
import { tmpdir } from "node:os";
import * as core from "@actions/core";
import { context } from "@actions/github";
import { messageOf, RunStopped } from "./errors.js";
import { escapeCommands } from "./github/log.js";
import { writeFailureSummary } from "./github/outputs.js";
import { run } from "./github/run.js";
import { setCrashGuard } from "./processes/crash-guard.js";

const { env } = process;

// The post step removes these temporary folders if this process is killed before it can clean up.
const folders: string[] = [];
setCrashGuard((folder) => {
  folders.push(folder);
  core.saveState("folders", folders);
  return undefined;
});

function fail(error: unknown): void {
  core.error(escapeCommands(`ssa-lint could not run: ${messageOf(error)}`));
  writeFailureSummary({ summaryFile: env.GITHUB_STEP_SUMMARY }, messageOf(error));
  core.setOutput("passed", false);
  core.setOutput("verdict", error instanceof RunStopped ? "incomplete" : "failed");
  process.exitCode = 2;
}

/** Work that was interrupted never stops what it has started, such as a control plane. Exiting does. */
function exitAfterStop(): void {
  process.stdout.write("", () => process.exit(2));
}

// Node would exit with status 1, which ssa-lint reserves for a run with findings.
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
}).then(
  ({ passed, stoppedBy }) => {
    // `core.setFailed` is avoided because its message would use up one of the ten error annotations that GitHub shows.
    process.exitCode = passed ? 0 : 1;
    if (stoppedBy === "timeout") exitAfterStop();
  },
  (error: unknown) => {
    fail(error);
    if (error instanceof RunStopped) exitAfterStop();
  },
);
