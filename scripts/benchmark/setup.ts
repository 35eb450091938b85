// What all rows share: the options, a temporary folder, the command under test and the table's format.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import type { Command, Cost } from "./measure.js";
import type { Tree } from "./trees.js";

export const { values: options } = parseArgs({
  options: {
    "crd-heavy": { type: "string" },
    "many-files": { type: "string" },
    overlays: { type: "string" },
    history: { type: "string" },
    commits: { type: "string", default: "30" },
    release: { type: "string", default: "223a15f" },
    only: { type: "string", default: "" },
    rounds: { type: "string", default: "5" },
    cli: { type: "string", default: "dist/cli.js" },
  },
});

export const rounds = Number(options.rounds);

/** For the commands that take many seconds. */
export const fewRounds = Math.min(rounds, 3);

export const scratch = mkdtempSync(join(tmpdir(), "ssa-lint-benchmark-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

export function git(cwd: string, ...args: string[]): Buffer {
  const settings = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", "-c", "gc.auto=0"];
  return execFileSync("git", [...settings, ...args], { cwd, maxBuffer: 2 ** 30 });
}

/**
 * Git reads every file that is as new as its index, in case it has changed within the same second. A user's checkout is
 * older than that by the time it is checked.
 */
export function settle(cwd: string): void {
  execFileSync("sleep", ["1"]);
  git(cwd, "update-index", "--refresh");
}

/** Writes the tree into a new repository, and returns its folder. */
export function commit(tree: Tree): string {
  const cwd = mkdtempSync(join(scratch, "tree-"));
  for (const [path, content] of tree) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), content);
  }
  git(cwd, "init", "-q");
  git(cwd, "add", "-Af");
  git(cwd, "commit", "-q", "--no-gpg-sign", "-m", "Base");
  settle(cwd);
  return cwd;
}

export function ssaLintWithCache(cwd: string, ...args: string[]): Command {
  return { cwd, argv: [process.execPath, resolve(options.cli), ...args] };
}

export function ssaLint(cwd: string, ...args: string[]): Command {
  return ssaLintWithCache(cwd, "--no-cache", ...args);
}

export function show({ seconds, megabytes }: Pick<Cost, "seconds" | "megabytes">): string {
  return `${seconds.toFixed(2)} s, ${megabytes.toFixed(0)} MB`;
}

/** The target is for wall time. Processor time is shown too, because other work on the machine disturbs it far less. */
export function speedUp(ours: Cost, peer: Cost, target: number): [result: string, isMet: boolean] {
  const [wall, cpu] = [peer.seconds / ours.seconds, peer.cpuSeconds / ours.cpuSeconds];
  return [`${wall.toFixed(1)} times faster (target ${target}); ${cpu.toFixed(1)} by processor time`, wall >= target];
}

export function row(work: string, ours: Cost, peer: string, result: string, isMet: boolean): void {
  console.log(`| ${work} | ${show(ours)} | ${peer} | ${result} | ${isMet ? "met" : "missed"} |`);
}
