import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Finding, Report } from "../report/finding.js";
import { listingOf } from "../report/listing.js";
import { formatMarkdown, type MarkdownOptions } from "../report/markdown.js";
import { byUrgency } from "../report/summary.js";
import { headlineOf } from "../report/verdict.js";
import { type Api, ifAllowed, isTransient, RETRY_PAUSES_MS } from "./api.js";
import { annotationLevel, annotationText, annotationTitle } from "./log.js";

const ANNOTATIONS_PER_REQUEST = 50;
/** GitHub documents this limit in characters, but counts bytes. */
const SUMMARY_BYTES = 65_535;
/** The limit is 64 KB, and a character takes up to three bytes. */
const MESSAGE_CHARACTERS = 21_000;
const TITLE_CHARACTERS = 255;
const LEVELS = { error: "failure", warning: "warning", notice: "notice" } as const;
const CONCLUSIONS = { passed: "success", incomplete: "neutral", failed: "failure" } as const;

export interface CheckContext extends MarkdownOptions {
  readonly name: string;
  readonly head: string;
  readonly runUrl: string | undefined;
}

interface Annotation {
  readonly path: string;
  readonly start_line: number;
  readonly end_line: number;
  readonly start_column?: number;
  readonly end_column?: number;
  readonly annotation_level: (typeof LEVELS)[keyof typeof LEVELS];
  readonly title: string;
  readonly message: string;
}

/** The first request already marks the check run as completed, so a later failure cannot leave it pending forever. */
export async function postCheckRun({ octokit, repo }: Api, report: Report, context: CheckContext): Promise<void> {
  const { name, head, runUrl } = context;
  const annotations = byUrgency(listingOf(report.findings).listed).map(annotationOf);
  const texts = { title: headlineOf(report), summary: formatMarkdown(report, { ...context, maxBytes: SUMMARY_BYTES }) };
  const externalId = randomUUID();
  const pauses = [...RETRY_PAUSES_MS];
  let id: number | undefined;
  for (let sent = 0; sent === 0 || sent < annotations.length;) {
    const output = { ...texts, annotations: annotations.slice(sent, sent + ANNOTATIONS_PER_REQUEST) };
    try {
      if (id === undefined) {
        const { data } = await octokit.rest.checks.create({
          ...repo,
          name,
          head_sha: head,
          external_id: externalId,
          details_url: runUrl,
          status: "completed",
          conclusion: CONCLUSIONS[report.summary.verdict],
          output,
        });
        id = data.id;
      } else await octokit.rest.checks.update({ ...repo, check_run_id: id, output });
      sent += ANNOTATIONS_PER_REQUEST;
    } catch (error) {
      if (!isTransient(error) || pauses.length === 0) throw error;
      await sleep(pauses.shift());
      // The failed request may have been carried out. Updates append annotations, so ask how many GitHub has, and
      // continue from there.
      const query = { ...repo, ref: head, check_name: name, filter: "all", per_page: 100 } as const;
      const listed = await ifAllowed(octokit.rest.checks.listForRef(query));
      const run = listed?.data.check_runs.find(({ external_id }) => external_id === externalId);
      if (run) [id, sent] = [run.id, Math.max(ANNOTATIONS_PER_REQUEST, run.output.annotations_count)];
    }
  }
}

function annotationOf(finding: Finding): Annotation {
  const { file, line, endLine, column, excerpt } = finding;
  return {
    path: file,
    start_line: line,
    end_line: endLine,
    // GitHub rejects columns on an annotation that spans several lines.
    ...(line === endLine && { start_column: column, end_column: column + Math.max(0, (excerpt?.width ?? 0) - 1) }),
    annotation_level: LEVELS[annotationLevel(finding)],
    title: annotationTitle(finding).slice(0, TITLE_CHARACTERS),
    message: annotationText(finding).slice(0, MESSAGE_CHARACTERS),
  };
}
