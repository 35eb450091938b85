// Measures how much of real charts ssa-lint reaches with no configuration.
//
//   npm run benchmark:charts -- [--every N] [--commits N] [--against OLD_CLI] REPOSITORY...
//
// `--every N` takes each Nth chart of a repository, and 0 takes none.
// `--commits N` also checks that many commits of each repository which edit a template, in a temporary clone.
// `--against` times those that edit one template with an older dist/cli.js too.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, posix, resolve } from "node:path";
import { parseArgs } from "node:util";
import { branchesOfLine, changedTemplateLines } from "../src/render/helm/changes.js";
import { chartsOf } from "../src/render/helm/chart.js";
import { includeGraphOf } from "../src/render/helm/includes.js";
import type { SourceFile } from "../src/source/file.js";
import { openWorkspace } from "../src/source/workspace.js";

interface Report {
  readonly findings: { rule: string; severity: string; file: string; line: number; message: string }[];
  readonly coverage: { file: string; status: string; lines?: [number, number][] }[];
  readonly summary: { objects: number };
}

const CLI = resolve(import.meta.dirname, "../dist/cli.js");
const { values: options, positionals: repositories } = parseArgs({
  allowPositionals: true,
  options: {
    every: { type: "string", default: "1" },
    commits: { type: "string", default: "0" },
    against: { type: "string" },
  },
});

class Share {
  part = 0;
  whole = 0;

  add(part: number, whole: number): void {
    this.part += part;
    this.whole += whole;
  }

  toString(): string {
    return this.whole === 0
      ? "not measured"
      : `${((100 * this.part) / this.whole).toFixed(1)}% (${this.part} of ${this.whole})`;
  }
}

const [charts, lines, changedLines] = [new Share(), new Share(), new Share()];
const errors = new Set<string>();
const ratios: number[] = [];
let commits = 0;

function git(cwd: string, ...args: string[]): string[] {
  return execFileSync("git", args, { cwd, encoding: "utf8" }).split("\n").filter(Boolean);
}

/** The seconds are processor time, Helm's included, which other work on the machine hardly changes. */
function lint(cli: string, cwd: string, args: readonly string[]): { report: Report; seconds: number } {
  const timed = ["-c", 'TIMEFORMAT="%U %S"; time "$@"', "bash", "node", cli, "--format=json", ...args];
  const { stdout, stderr } = spawnSync("bash", timed, { cwd, encoding: "utf8", maxBuffer: 2 ** 28 });
  if (stdout === "") throw new Error(stderr);
  const [user, system] = stderr.trim().split(/\s/).slice(-2);
  return { report: JSON.parse(stdout) as Report, seconds: Number(user) + Number(system) };
}

/** Prints the findings, so that they can be read. */
function note({ findings }: Report): void {
  for (const { rule, severity, file, line, message } of findings.filter((finding) => finding.severity !== "notice")) {
    console.error(`  ${file}:${line} ${severity} ${rule}: ${message}`);
    if (severity === "error") errors.add(`${file} ${rule} ${message}`);
  }
}

/** Counts the lines among `wanted` that the report does not list as unchecked. */
function count(share: Share, { coverage }: Report, file: SourceFile, wanted: readonly number[]): void {
  const gap = coverage.find((entry) => entry.file === file.path && ["partial", "unchecked"].includes(entry.status));
  const isMissed = (line: number): boolean =>
    gap?.lines?.some(([first, last]) => first <= line && line <= last) ?? gap?.status === "unchecked";
  const missed = wanted.filter(isMissed);
  if (missed.length > 0) console.error(`  not reached: ${file.path}:${missed.join(",")}`);
  share.add(wanted.length - missed.length, wanted.length);
}

function lacksDependency({ findings }: Report): boolean {
  return findings.some(({ message }) => /missing dependency's helpers|dependency \S+ is missing/.test(message));
}

function measureCharts(cwd: string): void {
  const { head } = openWorkspace({ cwd, env: process.env, paths: ["."] });
  const all = head.pathsNamed(["Chart.yaml"]).flatMap((path) => chartsOf(head)(posix.dirname(path)) ?? []);
  const own = all.filter((chart) => !all.some((other) => chart.folder.startsWith(`${other.folder}/charts/`)));
  for (const chart of own.filter((_, index) => index % Number(options.every) === 0)) {
    const branches = [...includeGraphOf(chart).live.keys()].filter(({ file }) =>
      file.path.startsWith(`${chart.folder}/`),
    );
    // A library, or a chart that only bundles others, prints nothing itself.
    if (branches.length === 0) continue;
    const { report, seconds } = lint(CLI, cwd, [chart.folder]);
    console.error(`${chart.folder}: ${report.summary.objects} objects, ${seconds.toFixed(1)} s`);
    note(report);
    if (lacksDependency(report)) continue;
    charts.add(Number(report.summary.objects > 0), 1);
    for (const file of new Set(branches.map((branch) => branch.file)))
      count(lines, report, file, [
        ...new Set(branches.flatMap((each) => (each.file === file ? [...each.printedLines] : []))),
      ]);
  }
}

function measureCommit(cwd: string, commit: string): void {
  git(cwd, "checkout", "--quiet", commit);
  const { head, change } = openWorkspace({ cwd, env: process.env, paths: ["."], base: "HEAD~" });
  const templates = [...(change?.paths ?? [])].flatMap((path) =>
    /\/templates\/.*(?<!NOTES\.txt)$/.test(path) ? (head.files.get(path) ?? []) : [],
  );
  const { report, seconds } = lint(CLI, cwd, ["--base=HEAD~"]);
  const before =
    options.against && templates.length === 1 ? lint(options.against, cwd, ["--base=HEAD~"]).seconds : undefined;
  console.error(
    `${commit}: ${templates.length} templates, ${seconds.toFixed(1)} s${before ? ` against ${before.toFixed(1)} s` : ""}`,
  );
  note(report);
  if (before) ratios.push(seconds / before);
  if (lacksDependency(report)) return;
  commits++;
  for (const file of templates) {
    const prints = (line: number): boolean =>
      branchesOfLine(file, line).some(({ printedLines }) => printedLines.has(line));
    count(changedLines, report, file, changedTemplateLines(change?.base.files.get(file.path), file).filter(prints));
  }
}

function measureCommits(repository: string): void {
  const clone = mkdtempSync(join(tmpdir(), "ssa-lint-charts-"));
  try {
    git(repository, "clone", "--quiet", "--shared", ".", clone);
    const log = ["log", "--format=%h", "--min-parents=1", "--max-parents=1", `--max-count=${options.commits}`];
    for (const commit of git(clone, ...log, "--", ":(glob)**/templates/**")) measureCommit(clone, commit);
  } finally {
    rmSync(clone, { recursive: true, force: true });
  }
}

for (const repository of repositories) {
  if (options.every !== "0") measureCharts(resolve(repository));
  if (options.commits !== "0") measureCommits(resolve(repository));
  console.error(`After ${repository}: ${lines.toString()} of lines, ${changedLines.toString()} of changed lines`);
}
const ratio = ratios.toSorted((a, b) => a - b)[ratios.length >> 1];
console.log(`| Measure | Result | Target |
|---|---|---|
| Charts that give objects | ${charts.toString()} | 97% |
| Template lines that print something, reached | ${lines.toString()} | 90% |
| Changed template lines reached, over ${commits} commits | ${changedLines.toString()} | 95% |
| Errors to read | ${errors.size} | none is false |
| Time for the median one-template change | ${ratio ? `${ratio.toFixed(2)} times the older release's, over ${ratios.length} commits` : "not measured"} | 2 times |`);
