#!/usr/bin/env node
import { existsSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { setFlagsFromString } from "node:v8";
import { run } from "./cli/run.js";
import { messageOf, RunStopped, SetupError } from "./errors.js";
import { setCrashGuard, watchdog } from "./processes/crash-guard.js";
import { printable } from "./words.js";

const { argv, env, stdout, stderr } = process;

// A run is too short to benefit from V8 inlining large functions, so only small ones are inlined.
setFlagsFromString("--max-inlined-bytecode-size=30");
// Optimizing waits three times as long as usual. That saves a sixth of the processor time, which Helm and Kustomize can use.
// Later versions of Node lack the flag, and would print an error.
if (process.versions.node.startsWith("20.")) setFlagsFromString("--interrupt-budget=200000");
setCrashGuard(watchdog(join(import.meta.dirname, "post.js")));

function fail(error: unknown): void {
  const cause = messageOf(error).split("\n").map(printable).join("\n  ");
  const isBug = !(error instanceof SetupError || error instanceof RunStopped);
  stderr.write(`ssa-lint: ${isBug ? "unexpected failure: " : ""}${cause}\n`);
  if (isBug)
    stderr.write(
      env.SSA_LINT_DEBUG && error instanceof Error
        ? `${error.stack ?? ""}\n`
        : "Set SSA_LINT_DEBUG=1 for a trace to report.\n",
    );
  process.exitCode = 2;
}

// `ssa-lint | head` closes the pipe early. That must not change the exit status.
stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") fail(new SetupError(`could not write the report: ${error.message}`));
});
// If standard error is closed, the run continues and still writes its report.
stderr.on("error", () => undefined);
// Node would exit with status 1, which ssa-lint reserves for a run with findings.
process.on("uncaughtException", (error) => {
  fail(error);
  process.exit();
});

function workingDirectory(): string {
  try {
    // Node caches the path, so `process.cwd()` still returns it after the folder is deleted.
    if (existsSync(process.cwd())) return process.cwd();
  } catch {
    // `process.cwd()` throws if the folder was deleted before Node started.
  }
  throw new SetupError("the working directory no longer exists. Change to a folder that does, and run again.");
}

let shownStatus = "";

function showStatus(line: string): void {
  // The line is cut to fit, because the carriage return could not undo a wrap.
  if (line || shownStatus) stderr.write(`\r\x1b[K${line.slice(0, (stderr.columns || 80) - 1)}`);
  shownStatus = line;
}

async function main(): Promise<void> {
  const passed = await run(argv.slice(2), {
    cwd: workingDirectory(),
    env,
    terminal: {
      hasColour: !env.NO_COLOR && (env.FORCE_COLOR ? env.FORCE_COLOR !== "0" : stdout.isTTY && env.TERM !== "dumb"),
      width: Math.min(stdout.columns || 100, 100),
    },
    readInput: () => buffer(process.stdin),
    print: (text) => stdout.write(text),
    log(line) {
      showStatus("");
      stderr.write(`${line}\n`);
    },
    showStatus: stderr.isTTY && env.TERM !== "dumb" ? showStatus : undefined,
    // If the working directory was deleted during the run, report that instead of the errors that it caused.
  }).finally(workingDirectory);
  process.exitCode ??= passed ? 0 : 1;
}

main().catch((error: unknown) => {
  fail(error);
  // Work that was interrupted never stops what it has started, such as a control plane. Exiting does.
  if (error instanceof RunStopped) stdout.write("", () => process.exit());
});
