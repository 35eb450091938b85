import { spawnSync } from "node:child_process";
import path from "node:path";
import { lint, type LintRequest } from "../../src/lint.js";
import type { Finding, Report } from "../../src/report/finding.js";
import { BUNDLE } from "./paths.js";
import { CLEAN_ENV, type Folder } from "./repo.js";

export const CLI = path.join(BUNDLE, "cli.js");

export interface CliOptions {
  input?: string | Uint8Array;
  env?: Record<string, string>;
}

export interface CliResult {
  status: number | null;
  stdout: string;
  stderr: string;
}

/** Runs the bundled command. Where flags, output and exit status are not the point, `lintIn` is much faster. */
export function runCli(where: Folder | string, args: string[] = [], { input, env }: CliOptions = {}): CliResult {
  const { error, status, stdout, stderr } = spawnSync(process.execPath, [CLI, ...args], {
    cwd: folderOf(where),
    env: { ...CLEAN_ENV, ...env },
    input,
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  if (error && status === null) throw error;
  return { status, stdout, stderr };
}

/** Lints in this process, as `ssa-lint` with no path would. */
export function lintIn(where: Folder | string, request: Partial<LintRequest> = {}): Promise<Report> {
  return lint({ cwd: folderOf(where), env: CLEAN_ENV, paths: ["."], ...request });
}

/** "web.yaml:6 error autoscaled-replicas" for each finding, and "(old)" after one that the base had too. */
export function headlines({ findings }: { findings: readonly Finding[] }): string[] {
  return findings.map(
    ({ file, line, severity, rule, isNew }) => `${file}:${line} ${severity} ${rule}${isNew ? "" : " (old)"}`,
  );
}

function folderOf(where: Folder | string): string {
  return typeof where === "string" ? where : where.root;
}
