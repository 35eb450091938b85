// The report stage: turns problems into findings, and sums them up. The formats print its result.
import { type ConfigRequest, policyFilesOf } from "../config/config.js";
import type { RenderResult } from "../render/job.js";
import { settingsFilesOf } from "../render/renderers.js";
import type { RunContext } from "../run/context.js";
import { matcherOf } from "../source/globs.js";
import { type FileCoverage, hasGap } from "../units/coverage.js";
import { identityOf, type Manifest } from "../units/unit.js";
import type { Verified } from "../verify/verify.js";
import type { Acceptor } from "./acceptance.js";
import { collectFindings } from "./collect.js";
import type { Report, Summary } from "./finding.js";
import { withoutCredentialsIn } from "./gaps.js";
import { policyChangesOf } from "./policy-changes.js";
import { failsOnFindings, type GateRequest, summarize } from "./summary.js";
import { listUnits } from "./units.js";
import { unusedSuppressions } from "./unused-suppressions.js";
import { withholdHarmfulFixes } from "./withhold.js";

export async function buildReport(
  { problems, snapshot, plan }: Verified & Pick<Report, "plan">,
  coverage: readonly FileCoverage[],
  head: RenderResult,
  run: RunContext,
  request: ConfigRequest & GateRequest & { readonly accept: Acceptor },
): Promise<Report> {
  const { workspace, config, rules, isInScope } = run;
  const isCustomRule = matcherOf(config.customRules);
  const checkedFiles = [...workspace.head.files].flatMap(([path, file]) =>
    /\.(?:ya?ml|tpl)$/i.test(path) && isInScope(path) && !isCustomRule(path) ? file : [],
  );
  const unused = unusedSuppressions(checkedFiles, problems, rules);
  const collected = collectFindings([...problems, ...unused], run);
  const findings = await withholdHarmfulFixes(await request.accept(collected.findings), workspace.head, run);
  const objects = head.units.flatMap((unit) => unit.objectsInScope());
  const policyChanges = policyChangesOf(workspace, policyFilesOf(request, run), run.reads);
  return reportOf({ ...collected, findings, coverage, objects, plan, snapshot, policyChanges }, run, request);
}

interface ReportParts
  extends
    ReturnType<typeof collectFindings>,
    Pick<Report, "coverage" | "plan" | "snapshot" | "policyChanges">,
    Pick<Summary, "stoppedBy"> {
  /** The objects in scope that were checked. */
  readonly objects: readonly Manifest[];
}

export function reportOf(parts: ReportParts, run: RunContext, gate: GateRequest): Report {
  const { findings, suppressed, silenced, coverage, objects, stoppedBy } = parts;
  const { workspace, config, rules, reads, reports, isTouched } = run;
  const counts = {
    suppressed,
    files: new Set(objects.map(({ file }) => file)).size,
    // A chart is rendered with many sets of values, but each of its objects counts once.
    objects: new Set(objects.map((manifest) => `${manifest.sourceRoot} ${identityOf(manifest)}`)).size,
  };
  return {
    summary: summarize(findings, coverage, gate, counts, run.hasBase, stoppedBy),
    findings,
    coverage: coverage.map(withoutCredentialsIn),
    plan: parts.plan,
    isDecidedByCoverage: (coverage.some(hasGap) || stoppedBy !== undefined) && !failsOnFindings(findings, gate),
    units: () => listUnits(objects),
    rules: rules.all,
    root: workspace.root,
    base: workspace.change?.baseCommit,
    snapshot: parts.snapshot,
    policyChanges: parts.policyChanges,
    checkedScope: {
      reads,
      reports,
      isTouched,
      silenced,
      fileAt: (path) => workspace.head.files.get(path),
      settingsOf: (folder) => settingsFilesOf(folder, workspace.head, config),
      isRuleOn: (id) => config.rules[id] !== "off",
    },
  };
}
