// The `ssa-lint` command: reads the arguments, runs the check and prints the report.
import { readdirSync } from "node:fs";
import packageJson from "../../package.json" with { type: "json" };
import { APPLIER_NAMES } from "../appliers/appliers.js";
import { dryRunSettings, type ReadSetting, rejectInapplicableFlags } from "../cluster/settings.js";
import { CONFIG_SOURCES, loadConfig } from "../config/config.js";
import { SetupError } from "../errors.js";
import { PLATFORMS } from "../kubernetes/platforms.js";
import { lint, type LintRequest } from "../lint.js";
import { timeoutAfter } from "../processes/clock.js";
import { formatExplanation, formatRuleList } from "../report/explain.js";
import type { Finding, Report } from "../report/finding.js";
import { formatJson } from "../report/json.js";
import { formatMarkdown } from "../report/markdown.js";
import { plainLines } from "../report/prose.js";
import { formatSarif } from "../report/sarif.js";
import { GATES } from "../report/summary.js";
import { formatText, formatUnits } from "../report/text.js";
import type { TextOptions } from "../report/text-options.js";
import { timeoutMsOf, untilDeadline } from "../run/deadline.js";
import { throttledStatus } from "../run/status.js";
import { refuseOversize, SourceFile, STREAM_NAME } from "../source/file.js";
import { openWorkspace } from "../source/workspace.js";
import { count, oneOf, optionalOneOf, printable } from "../words.js";
import { applyFixes } from "./apply-fixes.js";
import { type Arguments, parseArguments, USAGE } from "./arguments.js";
import type { Host } from "./host.js";

const FORMATS = {
  text: formatText,
  json: formatJson,
  sarif: formatSarif,
  markdown: (report) => formatMarkdown(report),
} satisfies Record<string, (report: Report, options: TextOptions) => string>;

const STATUS_INTERVAL_MS = 200;

/** Resolves to true unless the verdict is `failed`. At the timeout it prints the report so far, and then throws. */
export async function run(args: string[], given: Host): Promise<boolean> {
  const host = { ...given, print: (text: string) => printWhole(text, given) };
  const [command, ...rest] = args;
  if (command === "snapshot" || command === "owners") {
    await (await import("./subcommands.js"))[command](rest, host);
    return true;
  }
  const { values, positionals } = parseArguments(args);
  const infoText = await infoTextFor(values, host);
  if (infoText !== undefined) {
    host.print(infoText);
    return true;
  }
  const format = FORMATS[oneOf("format", values.format ?? "text", Object.keys(FORMATS) as (keyof typeof FORMATS)[])];
  const request = await requestOf({ values, positionals }, host);
  const display = host.showStatus && throttledStatus(STATUS_INTERVAL_MS, host.showStatus);
  const report = await untilDeadline(values.timeout, (signal) =>
    lintAndFix({ ...request, signal, status: display?.status }, values, host),
  ).finally(() => {
    display?.end();
    host.showStatus?.("");
  });
  // An empty folder usually means that a CI job lacks its checkout, which must not pass as a clean result.
  if (request.paths.includes(".") && request.base === undefined && readdirSync(host.cwd).length === 0)
    throw new SetupError("the current folder is empty, so there is nothing to check. Is the checkout missing?");
  if (values["show-units"] && format === formatText) host.print(formatUnits(report));
  host.print(format(report, { ...host.terminal, showsWholePlan: values["show-plan"] }));
  if (report.summary.stoppedBy === "timeout") throw timeoutAfter(timeoutMsOf(values.timeout));
  return report.summary.passed;
}

/**
 * If standard output is a file and the disk fills up, Node silently drops what does not fit, and only the next write
 * fails. The final line break is therefore a separate write, which reveals the error.
 */
function printWhole(text: string, { print }: Host): void {
  for (const part of text.split(/(?=\n$)/)) print(part);
}

async function lintAndFix(request: LintRequest, values: Arguments["values"], host: Host): Promise<Report> {
  const report = await lint(request);
  if (!values.fix && !values["unsafe-fixes"]) return report;
  if (report.summary.stoppedBy) {
    host.log("Nothing was fixed, because the run did not finish.");
    return report;
  }
  const { fixed, changed, failures } = applyFixes(report.findings, report.root, values["unsafe-fixes"] ?? false);
  describeFixes(fixed, host);
  for (const path of changed)
    host.log(printable(`${path} changed during the run, so it was not edited. Run the command again to fix it.`));
  if (failures.length > 0) throw new SetupError(failures.join("\n"));
  return fixed.length + changed.length > 0 ? lint(request) : report;
}

async function infoTextFor(values: Arguments["values"], { terminal, cwd, env }: Host): Promise<string | undefined> {
  if (values.help) return USAGE;
  if (values.version) return `${packageJson.version}\n`;
  if (!values["list-rules"] && values.explain === undefined) return undefined;
  const { rules } = await loadConfig({ cwd, config: values.config }, openWorkspace({ cwd, env, paths: ["."] }));
  return values.explain === undefined
    ? formatRuleList(rules.all)
    : formatExplanation(rules.get(values.explain), terminal.width);
}

async function requestOf({ values, positionals }: Arguments, host: Host): Promise<LintRequest> {
  const readsInput = positionals.includes("-");
  if (readsInput && (values.fix || values["unsafe-fixes"]))
    throw new SetupError("--fix edits files, and cannot edit standard input.");
  if (values["show-plan"] && values.base === undefined)
    throw new SetupError("--show-plan needs --base, because a plan is made from a change.");
  const setting: ReadSetting = (name) => values[name];
  rejectInapplicableFlags(setting, values.crds ?? []);
  return {
    cwd: host.cwd,
    env: host.env,
    paths: positionals.length === 0 ? ["."] : positionals.filter((path) => path !== "-"),
    exclude: values.exclude,
    base: values.base,
    snapshot: values.snapshot,
    platform: optionalOneOf("platform", values.platform, PLATFORMS),
    kubernetesVersion: values["kubernetes-version"],
    allowRemote: values["allow-remote"],
    cache: !values["no-cache"],
    applier: optionalOneOf("applier", values.applier, APPLIER_NAMES),
    fieldManager: values["field-manager"],
    failOn: optionalOneOf("--fail-on level", values["fail-on"], GATES),
    failOnUnchecked: values["fail-on-unchecked"],
    accept: values.accept,
    config: values.config,
    configFrom: optionalOneOf("--config-from value", values["config-from"], CONFIG_SOURCES),
    dryRun: dryRunSettings(setting, values.crds ?? []),
    progress: (line) => host.log(printable(line)),
    stream: readsInput ? streamOf(await host.readInput()) : undefined,
  };
}

function streamOf(bytes: Buffer): SourceFile {
  // Empty input usually means that a renderer failed earlier in the pipe, which must not pass as a clean result.
  if (bytes.length === 0) throw new SetupError("standard input is empty.");
  return new SourceFile(STREAM_NAME, () => {
    refuseOversize(bytes.length);
    return bytes;
  });
}

function describeFixes(fixed: readonly Finding[], { log, terminal }: Host): void {
  for (const { file, line, field, fix, help } of fixed) {
    log(printable(`${file}:${line}: removed ${field ?? "the field"}`));
    // An unsafe fix needs a manual step. The fixed finding is no longer in the report, so print its help here.
    if (!fix?.isSafe) for (const text of plainLines(help, terminal.width - 2)) log(text && `  ${text}`);
  }
  log(`Fixed ${count(fixed.length, "finding")}.`);
}
