// A flood of findings in one file is counted in full, and decides the gate in full, but is not printed in full.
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

/** However urgent the others, the reader must learn that part of the file went unchecked. */
function surplusOf(findings: readonly Finding[]): Finding[] {
  const refusal = findings.findLast(({ rule }) => rule === "unreadable-file");
  return byUrgency(findings)
    .slice(LIMITS.findings)
    .filter((finding) => finding !== refusal);
}

export function describeOmission({ omitted }: Listing): string[] {
  return omitted > 0
    ? [
        `Cut to the limit of ${LIMITS.findings} findings a file: ${count(omitted, "more finding")} counted, but not listed.`,
      ]
    : [];
}
