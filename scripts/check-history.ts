// Lints each of a repository's last commits, with the commit's parent as the base. It checks that
// `--base` misses nothing that two whole runs show, and counts the verdicts. docs/development.md has the usage.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { groupBy } from "../src/collections.js";
import { SetupError } from "../src/errors.js";
import { lint } from "../src/lint.js";
import type { Report } from "../src/report/finding.js";
import { hasGap } from "../src/units/coverage.js";
import { differenceOf, headlineOf } from "./history/difference.js";

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    commits: { type: "string", default: "50" },
    "verdicts-only": { type: "boolean", default: false },
    "allow-remote": { type: "string", multiple: true },
  },
});
const [repository] = positionals;
if (repository === undefined || !(Number(options.commits) > 0)) {
  console.error("Usage: npm run check:history -- FOLDER [--commits N] [--verdicts-only] [--allow-remote PREFIX]");
  process.exit(2);
}

const clone = mkdtempSync(join(tmpdir(), "ssa-lint-history-"));
process.on("exit", () => rmSync(clone, { recursive: true, force: true }));

function git(cwd: string, ...args: string[]): string {
  const { status, stdout, stderr, error } = spawnSync("git", args, { cwd, encoding: "utf8" });
  if (status === 0) return stdout.trim();
  console.error(`git ${args.join(" ")} failed in ${cwd}: ${error?.message ?? stderr.trim()}`);
  process.exit(2);
}

/** Returns nothing if the run ends with an error, as it does for a commit whose configuration is invalid. */
async function lintAt(commit: string, base?: string): Promise<Report | undefined> {
  git(clone, "checkout", "--quiet", "--force", "--detach", commit);
  try {
    return await lint({ cwd: clone, env: process.env, paths: ["."], base, allowRemote: options["allow-remote"] });
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    console.log(`${commit.slice(0, 9)} could not be checked: ${error.message}`);
    process.exitCode = 1;
    return undefined;
  }
}

function printCommonest(title: string, texts: readonly string[]): void {
  const groups = [...groupBy(texts, String)].sort(([, a], [, b]) => b.length - a.length);
  if (groups.length > 0) console.log(`\n${title}`);
  for (const [text, { length }] of groups.slice(0, 10)) console.log(`${String(length).padStart(5)}  ${text}`);
}

git(".", "clone", "--quiet", "--shared", "--no-checkout", repository, clone);
// A deployer's source is matched with the repository by the address of its remote.
const address = git(repository, "config", "--default", "", "--get", "remote.origin.url");
if (address) git(clone, "remote", "set-url", "origin", address);

const count = `--max-count=${Number(options.commits) + 1}`;
const [first = "", ...commits] = git(clone, "rev-list", "--first-parent", "--reverse", count, "HEAD").split("\n");
const wholeRunAt = async (commit: string): Promise<Report | undefined> =>
  options["verdicts-only"] ? undefined : lintAt(commit);
const [verdicts, reasons]: [string[], string[]] = [[], []];
const totals = { compared: 0, caused: 0, missed: 0 };

let base = await wholeRunAt(first);
for (const commit of commits) {
  const [head, change] = [await wholeRunAt(commit), await lintAt(commit, `${commit}^`)];
  verdicts.push(change?.summary.verdict ?? "not run");
  reasons.push(...new Set(change?.coverage.flatMap((entry) => (hasGap(entry) ? entry.cause : []))));
  if (base && head && change) {
    const { caused, missed } = differenceOf({
      wholeBase: base.findings,
      wholeHead: head.findings,
      change: change.findings,
    });
    totals.compared += 1;
    totals.caused += caused.length;
    totals.missed += missed.length;
    for (const finding of missed) console.log(`${commit.slice(0, 9)} missed ${headlineOf(finding)}`);
  }
  base = head;
}

printCommonest(`Verdicts of ${commits.length} commits:`, verdicts);
printCommonest("Reasons for what was not checked, by the number of commits:", reasons);
if (!options["verdicts-only"])
  console.log(`\n${totals.compared} commits caused ${totals.caused} findings, and --base missed ${totals.missed}.`);
if (totals.missed > 0) process.exitCode = 1;
