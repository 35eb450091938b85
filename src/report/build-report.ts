// The report stage: turns problems into findings, and sums them up. The formats print its result.
import { type ConfigRequest, policyFilesOf } from "../config/config.js";
import type { RenderResult } from "../render/job.js";
import { settingsFilesOf } from "../render/renderers.js";
import type { RunContext } from "../run/context.js";
import { matcherOf } from "../source/globs.js";
import { type FileCoverage, hasGap } from "../units/coverage.js";
import { identityOf } from "../units/unit.js";
import type { Verified } from "../verify/verify.js";
import type { Acceptor } from "./acceptance.js";
import { collectFindings } from "./collect.js";
import type { Report } from "./finding.js";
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
  const { workspace, config, rules, reads, reports, isTouched, isInScope } = run;
  const { change } = workspace;
  const isCustomRule = matcherOf(config.customRules);
  const checkedFiles = [...workspace.head.files].flatMap(([path, file]) =>
    /\.(?:ya?ml|tpl)$/i.test(path) && isInScope(path) && !isCustomRule(path) ? file : [],
  );
  const unused = unusedSuppressions(checkedFiles, problems, rules);
  const { findings: collected, suppressed, silenced } = collectFindings([...problems, ...unused], run);
  const findings = await request.accept(collected);

  const objectsInScope = head.units.flatMap((unit) => unit.objectsInScope());
  // A chart is rendered with many sets of values, but each of its objects counts once.
  const objects = new Set(objectsInScope.map((manifest) => `${manifest.sourceRoot} ${identityOf(manifest)}`)).size;
  const files = new Set(objectsInScope.map(({ file }) => file)).size;
  return {
    summary: summarize(findings, coverage, request, { suppressed, files, objects }, run.hasBase),
    findings: await withholdHarmfulFixes(findings, workspace.head, run),
    coverage: coverage.map(withoutCredentialsIn),
    plan,
    isDecidedByCoverage: coverage.some(hasGap) && !failsOnFindings(findings, request),
    units: () => listUnits(objectsInScope),
    rules: rules.all,
    root: workspace.root,
    base: change?.baseCommit,
    snapshot,
    policyChanges: policyChangesOf(workspace, policyFilesOf(request, run), reads),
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
