// SARIF 2.1.0, within the limits of GitHub code scanning.
import type * as Sarif from "sarif";
import packageJson from "../../package.json" with { type: "json" };
import type { Rule } from "../rules/schema.js";
import { count } from "../words.js";
import { fullHelpOf } from "./acceptance.js";
import { describeRule } from "./explain.js";
import type { Finding, Fix, Location, Report } from "./finding.js";
import { digestOf, fingerprintOf } from "./fingerprint.js";
import { type GapGroup, gapGroupsOf } from "./gaps.js";
import { publicCoverage } from "./json.js";
import { encodePath, proseToMarkdown } from "./markdown-text.js";
import { plainLines } from "./prose.js";
import { byUrgency } from "./summary.js";

const LEVELS = { error: "error", warning: "warning", notice: "note" } as const;
const MAX_RESULTS = 25_000;
const MAX_RELATED = 100;
const DESCRIPTION_LENGTH = 1024;

export function formatSarif(report: Report): string {
  const { rules, findings } = report;
  const occurrences = new Map<string, number>();
  const results = byUrgency(findings)
    .slice(0, MAX_RESULTS)
    .map((finding): Sarif.Result => {
      const digest = digestOf([fingerprintOf(finding), finding.file]);
      const occurrence = (occurrences.get(digest) ?? 0) + 1;
      occurrences.set(digest, occurrence);
      return {
        ...resultOf(finding, report),
        partialFingerprints: { primaryLocationLineHash: `${digest}:${occurrence}` },
      };
    });
  const omitted = findings.length - results.length;
  const cut = { message: { text: `Cut to code scanning's limit: ${count(omitted, "finding")} left out.` } };
  const notifications = [...(omitted > 0 ? [cut] : []), ...gapGroupsOf(report).map(notificationOf)];
  const log: Sarif.Log = {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [
      {
        tool: { driver: { name: "ssa-lint", semanticVersion: packageJson.version, rules: rules.map(descriptorOf) } },
        invocations: [
          {
            executionSuccessful: !report.summary.stoppedBy,
            toolExecutionNotifications: notifications.length > 0 ? notifications : undefined,
          },
        ],
        // YAML also ends a line at a lone carriage return. SARIF's default does not, which would put a fix on the wrong
        // line.
        newlineSequences: ["\r\n", "\n", "\r"],
        columnKind: "utf16CodeUnits",
        results,
        properties: { verdict: report.summary.verdict, coverage: report.coverage.map(publicCoverage) },
      },
    ],
  };
  return `${JSON.stringify(log, null, 2)}\n`;
}

/** A gap is a limit of the run and no fault of the file, so it is a notification and opens no alert. */
function notificationOf({ gaps, why, help }: GapGroup): Sarif.Notification {
  return {
    level: "warning",
    message: messageOf(`Not checked: ${count(gaps.length, "file")}. ${why}\n\n${help}`),
    locations: gaps.slice(0, MAX_RELATED).map(({ file, lines: [range] = [] }) => ({
      physicalLocation: {
        artifactLocation: { uri: encodePath(file) },
        region: range && { startLine: range[0], endLine: range[1] },
      },
    })),
  };
}

function descriptorOf(rule: Rule): Sarif.ReportingDescriptor {
  const help = describeRule(rule) || rule.summary;
  const sources = rule.evidence.map((url) => `- <${new URL(url).href}>`).join("\n");
  return {
    id: rule.id,
    shortDescription: { text: rule.summary.slice(0, DESCRIPTION_LENGTH) },
    fullDescription: { text: (rule.description?.trim() || rule.summary).slice(0, DESCRIPTION_LENGTH) },
    help: {
      text: plainText(help),
      markdown: `${proseToMarkdown(describeRule({ ...rule, evidence: [] }) || rule.summary)}\n\n${sources}`.trim(),
    },
    helpUri: rule.evidence[0],
    defaultConfiguration: { level: LEVELS[rule.severity] },
    properties: { tags: ["kubernetes"] },
  };
}

function resultOf(finding: Finding, { rules, base }: Report): Sarif.Result {
  const { rule, message, accepted, acceptance = "", related, fix } = finding;
  return {
    ruleId: rule,
    ruleIndex: rules.findIndex(({ id }) => id === rule),
    // Code scanning does not read `suppressions`, and would fail its own check for an accepted error.
    level: LEVELS[accepted ? "notice" : finding.severity],
    message: messageOf(`${accepted ? "Accepted: " : ""}${message}\n\n${fullHelpOf(finding)}`),
    suppressions: accepted && [{ kind: "external", status: "accepted", justification: plainText(acceptance) }],
    locations: [locationOf(finding)],
    relatedLocations: related
      .slice(0, MAX_RELATED)
      .map((place, index) => ({ id: index + 1, ...locationOf(place), message: messageOf(place.message) })),
    baselineState: base === undefined ? undefined : finding.isNew ? "new" : "unchanged",
    fixes: fix && [fixOf(fix, finding)],
  };
}

function plainText(prose: string): string {
  return plainLines(prose, Infinity).join("\n");
}

/** Breaks up `[text](target)`, which SARIF reads as a link even in plain text. */
function messageOf(prose: string): Sarif.Message {
  return { text: plainText(prose).replaceAll("](", "] (") };
}

function locationOf({ file, line, column, endLine }: Location): Sarif.Location {
  const region = { startLine: line, startColumn: column, endLine };
  return { physicalLocation: { artifactLocation: { uri: encodePath(file) }, region } };
}

/** The fix gives only positions, so it cannot reveal a secret value. */
function fixOf({ isSafe, document: { file }, cut }: Fix, { field = "the field" }: Finding): Sarif.Fix {
  const [start, end] = [file.positionAt(cut.start), file.positionAt(cut.end)];
  const deletedRegion = { startLine: start.line, startColumn: start.column, endLine: end.line, endColumn: end.column };
  return {
    description: messageOf(isSafe ? `Delete ${field}.` : `Take the step in the message first. Then delete ${field}.`),
    artifactChanges: [{ artifactLocation: { uri: encodePath(file.path) }, replacements: [{ deletedRegion }] }],
    properties: { isSafe },
  };
}
