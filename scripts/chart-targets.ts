// Measures how much of real charts ssa-lint reaches with no configuration.
//
//   npm run benchmark:charts -- [--every N] [--commits N] [--against OLD_CLI] [--timed N] [--except NAME] REPOSITORY...
//
// `--every N` takes each Nth chart of a repository, and 0 takes none.
// `--except NAME` leaves out the chart in a folder of that name, and the edits to it. It can be repeated.
// `--commits N` also checks that many commits of each repository which edit a template, in a temporary clone.
// `--against` times dist/cli.js and an older one, on the first `--timed` of those commits that edit one template.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, posix, resolve } from "node:path";
import { parseArgs } from "node:util";
import { lint } from "../src/lint.js";
import { branchesOfLine, changedTemplateLines } from "../src/render/helm/changes.js";
import { chartsOf } from "../src/render/helm/chart.js";
import { includeGraphOf } from "../src/render/helm/includes.js";
import type { Report } from "../src/report/finding.js";
import type { SourceFile } from "../src/source/file.js";
import { openWorkspace } from "../src/source/workspace.js";

const CLI = resolve(import.meta.dirname, "../dist/cli.js");
const { values: options, positionals: repositories } = parseArgs({
  allowPositionals: true,
  options: {
    every: { type: "string", default: "1" },
    commits: { type: "string", default: "0" },
    against: { type: "string" },
    except: { type: "string", multiple: true, default: [] },
    timed: { type: "string", default: "Infinity" },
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

/** Processor time, Helm's included, which other work on the machine hardly changes. */
function secondsForChange(cli: string, cwd: string): number {
  const timed = ["-c", 'TIMEFORMAT="%U %S"; time "$@"', "bash", "node", cli, "--base=HEAD~"];
  const { status, stderr } = spawnSync("bash", timed, { cwd, encoding: "utf8", stdio: ["ignore", "ignore", "pipe"] });
  if (status !== 0 && status !== 1) throw new Error(stderr);
  const [user, system] = stderr.trim().split(/\s/).slice(-2);
  return Number(user) + Number(system);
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
  const entry = coverage.find((each) => each.file === file.path);
  const gap = entry?.status === "partial" || entry?.status === "unchecked" ? entry : undefined;
  const isMissed = (line: number): boolean =>
    gap?.lines?.some(([first, last]) => first <= line && line <= last) ?? gap?.status === "unchecked";
  const missed = wanted.filter(isMissed);
  if (missed.length > 0) console.error(`  ${file.path}: not reached: ${missed.join(",")}`);
  share.add(wanted.length - missed.length, wanted.length);
}

function lacksDependency({ findings }: Report): boolean {
  return findings.some(({ message }) => /missing dependency's helpers|dependency \S+ is missing/.test(message));
}

async function measureCharts(cwd: string): Promise<void> {
  const { head } = openWorkspace({ cwd, env: process.env, paths: ["."] });
  const all = head.pathsNamed(["Chart.yaml"]).flatMap((path) => chartsOf(head)(posix.dirname(path)) ?? []);
  const own = all.filter((chart) => !all.some((other) => chart.folder.startsWith(`${other.folder}/charts/`)));
  for (const chart of own.filter((_, index) => index % Number(options.every) === 0)) {
    const branches = [...includeGraphOf(chart).live.keys()].filter(({ file }) =>
      file.path.startsWith(`${chart.folder}/`),
    );
    // A library, or a chart that only bundles others, prints nothing itself.
    if (branches.length === 0 || options.except.includes(posix.basename(chart.folder))) continue;
    const report = await lint({ cwd, env: process.env, paths: [chart.folder] });
    console.error(`${chart.folder}: ${report.summary.objects} objects`);
    note(report);
    if (lacksDependency(report)) continue;
    charts.add(Number(report.summary.objects > 0), 1);
    for (const file of new Set(branches.map((branch) => branch.file)))
      count(lines, report, file, [
        ...new Set(branches.flatMap((each) => (each.file === file ? [...each.printedLines] : []))),
      ]);
    console.error(`  so far, ${lines.toString()} of lines`);
  }
}

async function measureCommit(cwd: string, commit: string, times: number[]): Promise<void> {
  git(cwd, "checkout", "--quiet", "--force", commit);
  const { head, change } = openWorkspace({ cwd, env: process.env, paths: ["."], base: "HEAD~" });
  const templates = [...(change?.paths ?? [])].flatMap((path) =>
    /\/templates\/.*(?<!NOTES\.txt)$/.test(path) ? (head.files.get(path) ?? []) : [],
  );
  const report = await lint({ cwd, env: process.env, paths: ["."], base: "HEAD~" });
  console.error(`${commit}: ${templates.length} templates`);
  note(report);
  if (options.against && templates.length === 1 && times.length < Number(options.timed)) {
    const [now, before] = [secondsForChange(CLI, cwd), secondsForChange(resolve(options.against), cwd)];
    console.error(`  ${now.toFixed(1)} s against ${before.toFixed(1)} s`);
    times.push(now / before);
  }
  if (lacksDependency(report)) return;
  commits++;
  for (const file of templates) {
    const prints = (line: number): boolean =>
      branchesOfLine(file, line).some(({ printedLines }) => printedLines.has(line));
    count(changedLines, report, file, changedTemplateLines(change?.base.files.get(file.path), file).filter(prints));
  }
  console.error(`  so far, ${changedLines.toString()} of changed lines`);
}

async function measureCommits(repository: string): Promise<void> {
  const clone = mkdtempSync(join(tmpdir(), "ssa-lint-charts-"));
  try {
    git(repository, "clone", "--quiet", "--shared", "--no-checkout", ".", clone);
    const log = ["log", "--format=%h", "--min-parents=1", "--max-parents=1", `--max-count=${options.commits}`];
    const excluded = options.except.map((name) => `:(glob,exclude)**/${name}/**`);
    const times: number[] = [];
    for (const commit of git(clone, ...log, "--", ":(glob)**/templates/**", ...excluded))
      await measureCommit(clone, commit, times);
    ratios.push(...times);
  } finally {
    rmSync(clone, { recursive: true, force: true });
  }
}

for (const repository of repositories) {
  if (options.every !== "0") await measureCharts(resolve(repository));
  if (options.commits !== "0") await measureCommits(resolve(repository));
}
const ratio = ratios.toSorted((a, b) => a - b)[ratios.length >> 1];
console.log(`| Measure | Result | Target |
|---|---|---|
| Charts that give objects | ${charts.toString()} | 97% |
| Template lines that print something, reached | ${lines.toString()} | 90% |
| Changed template lines reached, over ${commits} commits | ${changedLines.toString()} | 95% |
| Errors to read | ${errors.size} | none is false |
| Time for the median one-template change | ${ratio ? `${ratio.toFixed(2)} times the older release's, over ${ratios.length} commits` : "not measured"} | 2 times |`);
