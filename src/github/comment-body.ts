// Writes the text of a review comment.
import { fullHelpOf } from "../report/acceptance.js";
import { applierSentenceOf } from "../report/applier-reason.js";
import type { Finding } from "../report/finding.js";
import { digestOf, fingerprintOf } from "../report/fingerprint.js";
import { ACCEPTED_ICON, SEVERITY_ICONS } from "../report/markdown.js";
import { codeSpan, fenced, inline, placeLink, proseToMarkdown } from "../report/markdown-text.js";
import { shorten } from "../words.js";
import { formatMarker, type Marker, type State } from "./marker.js";
import type { Placement } from "./placement.js";
import { type Suggestion, suggestionOf } from "./suggestion.js";

/** GitHub allows 65,536 characters. Counting bytes is safe whether it counts characters or bytes. */
const MAX_BYTES = 65_000;
const MAX_MESSAGE_CHARACTERS = 2000;
const MAX_RELATED = 5;

export interface RunInfo {
  readonly job: string;
  readonly head: string;
  readonly filesUrl: string;
}

export function markerOf(finding: Finding, job: string): Marker {
  const { rule, severity, message, related, fix } = finding;
  const help = fullHelpOf(finding);
  const suggestion = fix && suggestionOf(fix);
  const files = [...new Set([finding, ...related.slice(0, MAX_RELATED)].map(({ file }) => file))];
  return {
    job,
    rule,
    fingerprint: fingerprintOf(finding),
    files,
    isIndirect: finding.isRendered === true || finding.evidence !== "static",
    // The deleted lines could hold a secret, so only their number goes into the digest.
    content: digestOf([severity, message, help, files, fix?.isSafe, suggestion?.before.length, suggestion?.after]),
    state: finding.accepted ? "accepted" : "open",
  };
}

/** `placement` is undefined for an outdated comment, whose lines are unknown. */
export function openBody(finding: Finding, placement: Placement | undefined, { job, filesUrl }: RunInfo): string {
  const { severity, rule, message, accepted, related, file, line } = finding;
  const anchor = placement?.anchor;
  const isOnItsLine = anchor?.path === file && anchor.first <= line && line <= anchor.last;
  const title = accepted
    ? `${ACCEPTED_ICON} **Accepted** ssa-lint ${severity}`
    : `${SEVERITY_ICONS[severity]} **ssa-lint ${severity}**`;
  const opening = [
    formatMarker(markerOf(finding, job)),
    `${title} ${codeSpan(rule)}${isOnItsLine ? "" : ` at ${placeLink(finding, filesUrl)}`}`,
    inline(shorten(message.replace(/\s*\n\s*/g, " "), MAX_MESSAGE_CHARACTERS)),
  ];
  const evidence = related
    .slice(0, MAX_RELATED)
    .map((place) => `- ${placeLink(place, filesUrl)}: ${inline(shorten(place.message, MAX_MESSAGE_CHARACTERS))}`)
    .concat(related.length > MAX_RELATED ? `- and ${related.length - MAX_RELATED} more` : []);
  const rest = [
    evidence.join("\n"),
    inline(applierSentenceOf(finding) ?? ""),
    proseToMarkdown(fullHelpOf(finding)),
    ...suggestionBlockOf(finding, placement?.suggestion),
  ];
  const body = [...opening, ...rest].filter(Boolean).join("\n\n");
  if (Buffer.byteLength(body) <= MAX_BYTES) return body;
  return [...opening, "Cut to GitHub's size limit. The rest is in the log and the JSON report."].join("\n\n");
}

function suggestionBlockOf({ fix }: Finding, suggestion: Suggestion | undefined): string[] {
  if (!fix || !suggestion) return [];
  const block = suggestion.after[0] === "" ? "```suggestion\n\n```" : fenced("suggestion", suggestion.after.join("\n"));
  return fix.isSafe ? [block] : ["**Commit this only after the step above.**", block];
}

export type ClosedState = Exclude<State, "open" | "accepted">;

const CLOSING_LINES: Record<ClosedState, (commit: string) => string> = {
  fixed: (commit) => `✅ **Fixed** as of ${commit}.`,
  existing: (commit) => `ℹ️ **No longer new** as of ${commit}: it is still there, but the base has it too.`,
  silenced: (commit) => `🔇 **Silenced** as of ${commit}, by a suppression or the configuration.`,
};

/** Keeps the message, so that replies still make sense, and drops the advice and the suggested change. */
export function closedBody(body: string, marker: Marker, state: ClosedState, { head }: RunInfo): string {
  const message = body.split(/\r?\n\r?\n/)[2]?.replace(/^> /, "") ?? "";
  return [formatMarker({ ...marker, state }), CLOSING_LINES[state](head.slice(0, 7)), `> ${message}`].join("\n\n");
}
