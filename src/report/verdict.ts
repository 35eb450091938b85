// Words the verdict: the last line of the terminal's report, and the first of a summary.
import type { FileCoverage } from "../units/coverage.js";
import { count } from "../words.js";
import type { Finding, Report } from "./finding.js";
import { distinctFindingsOf } from "./gaps.js";
import { isGated, tally } from "./summary.js";

const NAMES = { passed: "Passed", incomplete: "Incomplete", failed: "Failed" } as const;
const STOPS = { timeout: "the run was stopped at its timeout", memory: "the run was stopped at its memory limit" };

/** The whole result in one line, such as "Incomplete: 3 of 5 changed files were checked. No findings." */
export function resultLineOf(report: Report): string {
  const findings = distinctFindingsOf(report).filter(({ accepted }) => !accepted);
  const [fresh, old] = [true, false].map((isNew) => tally(findings.filter((finding) => finding.isNew === isNew)));
  const found = withAccepted(fresh && `${fresh}${old ? " new" : ""}`, report) || `no ${old ? "new " : ""}findings`;
  const { headline, details } = wordsOf(report, `${found}${old ? `; ${old} already at the base` : ""}`);
  return `${headline}. ${details}`;
}

export interface VerdictWords {
  /** The verdict and what decided it, such as "Failed: 2 new errors". */
  readonly headline: string;
  /** The rest of the result, in full sentences. */
  readonly details: string;
}

/** The words for a summary, which counts only the errors and warnings that can fail the check. */
export function summaryWordsOf(report: Report): VerdictWords {
  const { findings, base } = report;
  const tallyOf = (isCounted: (finding: Finding) => boolean): string =>
    tally(findings.filter(isCounted), ["error", "warning"]);
  const gated = tallyOf((finding) => isGated(finding) && finding.isNew).replace(/\d+ /g, base ? "$&new " : "$&");
  const fresh = withAccepted(gated, report);
  const live = tallyOf((finding) => isGated(finding) && !finding.isNew);
  return wordsOf(
    report,
    `${fresh || `no ${base ? "new " : ""}errors or warnings`}${live && `, ${live} on the cluster`}`,
  );
}

function withAccepted(others: string | undefined, { findings }: Report): string {
  const accepted = tally(findings.filter((finding) => finding.accepted)).replace(/\d+ /g, "$&accepted ");
  return [others, accepted].filter(Boolean).join(", ");
}

export function headlineOf(report: Report): string {
  return summaryWordsOf(report).headline;
}

function wordsOf(report: Report, found: string): VerdictWords {
  const { summary, isDecidedByCoverage } = report;
  const covered = coverageWordsOf(report);
  const [looked, ...others] = summary.stoppedBy ? ([STOPS[summary.stoppedBy], ...covered] as const) : covered;
  const [decisive, rest] = isDecidedByCoverage ? [looked, found] : [found, looked];
  const sentences = [
    isDecidedByCoverage && summary.verdict === "failed" ? "with `fail-on-unchecked`, that fails the check" : [],
    rest,
    others,
    summary.suppressed > 0 ? `${count(summary.suppressed, "finding")} suppressed` : [],
  ].flat();
  return {
    headline: `${NAMES[summary.verdict]}: ${decisive}`,
    details: sentences.map((text) => `${text.charAt(0).toUpperCase()}${text.slice(1)}.`).join(" "),
  };
}

/** Says how much was checked. The first clause is the one that can explain a verdict. */
function coverageWordsOf({ coverage, base, summary: { objects, files } }: Report): [string, ...string[]] {
  const amountOf = (status: FileCoverage["status"]): number =>
    coverage.filter((entry) => entry.status === status).length;
  const [partial, unchecked, unrelated] = [amountOf("partial"), amountOf("unchecked"), amountOf("unrelated")];
  const total = `checked ${count(objects, "object")} in ${count(files, "file")}`;
  if (base === undefined) {
    const gaps = [
      unchecked > 0 ? `${filesWere(unchecked)} not checked` : [],
      partial > 0 ? `${filesWere(partial)} checked only in part` : [],
    ].flat();
    if (gaps.length === 0) return [objects > 0 ? total : "found no Kubernetes object"];
    return objects > 0 ? [gaps.join(", and "), total] : [gaps.join(", and ")];
  }
  // Prose and program code are left out of the count, or a change with many of them would seem mostly unchecked.
  const related = coverage.length - unrelated;
  const aside = "unrelated to a cluster, or excluded";
  if (related === 0) {
    if (objects > 0) return [total];
    if (unrelated === 0) return ["no file has changed"];
    return [
      `nothing to check: ${unrelated === 1 ? "the changed file is" : `the ${unrelated} changed files are`} ${aside}`,
    ];
  }
  const share = `${amountOf("checked")} of ${filesWere(related, "changed file")} checked`;
  return [
    partial > 0 ? `${share} in full, and ${partial} in part` : share,
    ...(unrelated > 0 ? [`${count(unrelated, "other file")} ${unrelated === 1 ? "is" : "are"} ${aside}`] : []),
  ];
}

function filesWere(amount: number, noun = "file"): string {
  return `${count(amount, noun)} ${amount === 1 ? "was" : "were"}`;
}
