// The pipeline that both entry points run: source, render, check, report.
import { check, type CheckResult } from "./check/check.js";
import type { Verdict } from "./check/problem.js";
import type { Cluster, TargetOptions } from "./cluster/target.js";
import { configPaths } from "./config/config.js";
import { type Inventory, type InventoryRequest, withInventory } from "./inventory.js";
import type { Platform } from "./kubernetes/platforms.js";
import { renderDefinitions } from "./render/plain.js";
import { collectFindings } from "./report/collect.js";
import type { Report } from "./report/finding.js";
import { policyChangesOf } from "./report/policy-changes.js";
import { settingsOf } from "./report/settings.js";
import { type Gate, summarize } from "./report/summary.js";
import { listUnits } from "./report/units.js";
import { unusedSuppressions } from "./report/unused-suppressions.js";
import { withholdHarmfulFixes } from "./report/withhold.js";
import { generatedAmong } from "./source/generated.js";
import { matcherOf } from "./source/globs.js";
import { identityOf } from "./units/unit.js";
import { mergeObservations } from "./verify/merge-observations.js";
import type { VerifyResult } from "./verify/observation.js";
import { checkSnapshot } from "./verify/snapshot/check-snapshot.js";
import { loadSnapshot } from "./verify/snapshot/load.js";

export interface LintRequest extends InventoryRequest {
  readonly failOn?: Gate;
  readonly platform?: Platform;
  readonly dryRun?: Omit<TargetOptions, "env" | "signal" | "progress"> & {
    /** Files or folders of CRDs that the repository does not deploy. */
    readonly crds?: readonly string[];
  };
  /** A cluster that is open already, for the dry run to use in place of its own. It is left running and clean. */
  readonly cluster?: Cluster;
}

export async function lint(request: LintRequest): Promise<Report> {
  const snapshot = request.snapshot === undefined ? undefined : loadSnapshot(request.cwd, request.snapshot);
  return withInventory(request, async (inventory) => {
    const { head, base, rules, config, applySettingsAt } = inventory;
    const extraDefinitions =
      request.dryRun?.crds?.map((path) => renderDefinitions(request.cwd, path, applySettingsAt)) ?? [];
    const checked = check({ head, base, rules, platform: request.platform ?? config.platform, extraDefinitions });
    const consulted = snapshot && checkSnapshot(snapshot, checked);
    const offline = consulted?.verdicts ?? checked.verdicts;
    const verified = await askServer(request, checked);
    return {
      ...(await reportOf(verified ? mergeObservations(offline, verified, rules) : offline, inventory, request)),
      snapshot: consulted?.use,
    };
  });
}

async function reportOf(verdicts: readonly Verdict[], inventory: Inventory, request: LintRequest): Promise<Report> {
  const { workspace, config, rules, scope, isTouched, isInScope, head } = inventory;
  const { change } = workspace;
  const { stream } = request;
  const isCustomRule = matcherOf(config.customRules);
  const checkedFiles = [...workspace.head.files].flatMap(([path, file]) =>
    /\.(?:ya?ml|tpl)$/i.test(path) && isInScope(path) && !isCustomRule(path) ? file : [],
  );
  const { findings, suppressed, silenced } = collectFindings(
    [...verdicts, ...unusedSuppressions(checkedFiles, verdicts, rules)],
    {
      config,
      isTouched,
      reports: (path) => path === stream?.path || scope.reports(path),
      uneditableAmong: (files) => new Set([...generatedAmong(files, workspace.git), ...(stream ? [stream] : [])]),
    },
  );
  const objectsInScope = head.units.flatMap((unit) => unit.objectsInScope());
  // A chart is rendered many times over, but holds each object once.
  const objects = new Set(objectsInScope.map((manifest) => `${manifest.sourceRoot} ${identityOf(manifest)}`)).size;
  const files = new Set(objectsInScope.map(({ file }) => file)).size;
  const summary = summarize(findings, request.failOn ?? "error", { suppressed, files, objects }, change !== undefined);
  return {
    summary,
    findings: await withholdHarmfulFixes(findings, workspace.head, inventory.settings),
    units: () => listUnits(objectsInScope),
    rules: rules.all,
    root: workspace.root,
    base: change?.baseCommit,
    policyChanges: policyChangesOf(
      workspace,
      [...configPaths(request, workspace), ...[...(change?.paths ?? [])].filter(isCustomRule)],
      scope.reads,
    ),
    checkedScope: {
      ...scope,
      isTouched,
      silenced,
      fileAt: (path) => workspace.head.files.get(path),
      settingsOf: (folder) => settingsOf(folder, workspace.head, config),
      isRuleOn: (id) => config.rules[id] !== "off",
    },
  };
}

async function askServer(
  { dryRun, cluster: shared, env, signal, progress = () => undefined }: LintRequest,
  checked: CheckResult,
): Promise<VerifyResult | undefined> {
  if (!dryRun || checked.affectedObjects.length === 0) return undefined;
  const [{ openCluster }, { rehearse }] = await Promise.all([
    import("./cluster/open.js"),
    import("./verify/dry-run/rehearse.js"),
  ]);
  if (shared) return rehearse(shared, checked, { progress, leavesClean: true });
  const cluster = await openCluster({ ...dryRun, env, signal, progress });
  try {
    return await rehearse(cluster, checked, { progress });
  } finally {
    await cluster.stop();
  }
}
