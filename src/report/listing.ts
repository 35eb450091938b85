// Limits how many findings of one file are printed. All of them still count for the summary and the exit status.
import { groupBy } from "../collections.js";
import { LIMITS } from "../limits.js";
import { count } from "../words.js";
import type { Finding } from "./finding.js";
import { byUrgency } from "./summary.js";

export interface Listing {
  /** In the order given. */
  readonly listed: readonly Finding[];
  readonly omitted: number;
}

export function listingOf(findings: readonly Finding[]): Listing {
  const surplus = new Set([...groupBy(findings, ({ file }) => file).values()].flatMap(surplusOf));
  return { listed: findings.filter((finding) => !surplus.has(finding)), omitted: surplus.size };
}

/**
 * The least urgent findings beyond the limit. An `unreadable-file` finding is always listed, so that the reader learns
 * that part of the file was not checked.
 */
function surplusOf(findings: readonly Finding[]): Finding[] {
  const unreadable = findings.findLast(({ rule }) => rule === "unreadable-file");
  return byUrgency(findings)
    .slice(LIMITS.findings)
    .filter((finding) => finding !== unreadable);
}

export function describeOmission({ omitted }: Listing): string[] {
  return omitted > 0
    ? [
        `Cut to the limit of ${LIMITS.findings} findings a file: ${count(omitted, "more finding")} counted, but not listed.`,
      ]
    : [];
}
