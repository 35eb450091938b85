// Writes the step's outputs, the JSON and SARIF reports, and the job summary.
import {
  appendFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  realpathSync,
  rmSync,
  statSync,
  truncateSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import * as core from "@actions/core";
import { messageOf, SetupError } from "../errors.js";
import type { Report } from "../report/finding.js";
import { formatJson } from "../report/json.js";
import { formatMarkdown, type MarkdownOptions } from "../report/markdown.js";
import { fenced } from "../report/markdown-text.js";
import { formatSarif } from "../report/sarif.js";
import { isOutside, relativePath } from "../source/folders.js";
import { replaceFile } from "../source/replace-file.js";
import { warn } from "./log.js";
import type { Runner } from "./runner.js";

/** GitHub drops a larger summary entirely. */
const JOB_SUMMARY_BYTES = 1024 * 1024;
const MAX_FAILURE_CHARACTERS = 10_000;

export function setOutputs(report: Report, { tempFolder }: Runner): void {
  const json = formatJson(report);
  const path = writing("report.json", () => {
    const file = join(mkdtempSync(join(tempFolder, "ssa-lint-report-")), "report.json");
    replaceFile(file, json);
    return file;
  });
  const { errors, warnings, passed, verdict } = report.summary;
  for (const [name, value] of Object.entries({ errors, warnings, passed, verdict, report: path }))
    writing(`the output "${name}"`, () => core.setOutput(name, value));
}

/**
 * Follows no symbolic link in the workspace, because a pull request could put one at the path or at one of its folders.
 */
export function writeSarif(report: Report, name: string, { workspace }: Runner): void {
  const path = resolve(workspace, name);
  let folder = dirname(path);
  while (!existsSync(folder)) folder = dirname(folder);
  const expected = resolve(realpathSync(workspace), relativePath(workspace, folder));
  if (!isOutside(relativePath(workspace, path)) && realpathSync(folder) !== expected)
    throw new SetupError(`a folder of the sarif-file "${name}" is a link, which is not followed.`);
  const sarif = formatSarif(report);
  writing(`the sarif-file "${name}"`, () => {
    mkdirSync(dirname(path), { recursive: true });
    if (lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) rmSync(path);
    replaceFile(path, sarif);
  });
}

function writing<Result>(name: string, write: () => Result): Result {
  try {
    return write();
  } catch (error) {
    throw new SetupError(`could not write ${name}: ${messageOf(error)}`);
  }
}

export function writeJobSummary(runner: Runner, report: Report, options: MarkdownOptions): void {
  appendToSummary(runner, formatMarkdown(report, { ...options, maxBytes: JOB_SUMMARY_BYTES }));
}

export function writeFailureSummary(runner: Pick<Runner, "summaryFile">, message: string): void {
  appendToSummary(runner, `## ❌ ssa-lint could not run\n\n${fenced("", message.slice(0, MAX_FAILURE_CHARACTERS))}\n`);
}

function appendToSummary({ summaryFile }: Pick<Runner, "summaryFile">, text: string): void {
  try {
    if (summaryFile) appendWhole(summaryFile, text);
  } catch (error) {
    warn(`Could not write the job summary: ${messageOf(error)}`);
  }
}

/** Undoes a partial write, because a truncated summary would silently hide findings. */
function appendWhole(path: string, text: string): void {
  const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  try {
    appendFileSync(path, text);
  } catch (error) {
    if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > size) truncateSync(path, size);
    throw error;
  }
}
