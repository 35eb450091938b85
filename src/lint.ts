// The pipeline that both entry points run: source, render, check, report.
import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { type Analysis, check } from "./check/check.js";
import type { Testimony } from "./check/observation.js";
import { withTestimony } from "./check/testimony.js";
import type { Cluster, TargetOptions } from "./cluster/target.js";
import { lazy } from "./collections.js";
import { configPaths, type ConfigRequest, loadConfig } from "./config/config.js";
import { type ApplierFlags, deployersOf } from "./config/policy.js";
import type { Platform } from "./kubernetes/platforms.js";
import { identityOf } from "./manifest/unit.js";
import { renderDefinitions, renderStream } from "./render/plain.js";
import { render } from "./render/render.js";
import { combine } from "./render/rendering.js";
import { Workshop } from "./render/workshop.js";
import { collectFindings } from "./report/collect.js";
import type { Report } from "./report/finding.js";
import { policyChangesOf } from "./report/policy-changes.js";
import { settingsOf } from "./report/settings.js";
import { type Gate, summarize } from "./report/summary.js";
import { listUnits } from "./report/units.js";
import { unusedSuppressions } from "./report/unused-suppressions.js";
import { cluesOf } from "./rules/clues.js";
import type { SourceFile } from "./source/file.js";
import { relativePath } from "./source/folders.js";
import { generatedAmong } from "./source/generated.js";
import { matcherOf } from "./source/globs.js";
import { isBareGlob, scopeOf } from "./source/scope.js";
import { openWorkspace, type Workspace, type WorkspaceRequest } from "./source/workspace.js";

export interface LintRequest extends WorkspaceRequest, ConfigRequest, ApplierFlags {
  /** Globs, relative to `cwd`. They add to those of the configuration. */
  readonly exclude?: readonly string[];
  /** Manifests that were rendered elsewhere. */
  readonly stream?: SourceFile;
  readonly failOn?: Gate;
  readonly platform?: Platform;
  /** URL prefixes that rendering may fetch from. */
  readonly allowRemote?: readonly string[];
  /** Files to check as if the change touched them. */
  readonly alsoCheck?: ReadonlySet<string>;
  readonly dryRun?: Omit<TargetOptions, "env" | "signal" | "progress"> & {
    /** Files or folders of CRDs that the repository does not deploy. */
    readonly crds?: readonly string[];
  };
  /** A cluster that is open already, for the dry run to use in place of its own. It is left running and clean. */
  readonly cluster?: Cluster;
  readonly signal?: AbortSignal;
  readonly progress?: (line: string) => void;
}

export async function lint(request: LintRequest): Promise<Report> {
  const workspace = openWorkspace(request);
  const workshop = new Workshop({
    root: workspace.root,
    env: request.env,
    allowRemote: request.allowRemote ?? [],
    signal: request.signal,
  });
  try {
    return await lintWorkspace(request, workspace, workshop);
  } finally {
    workshop.close();
  }
}

async function lintWorkspace(request: LintRequest, workspace: Workspace, workshop: Workshop): Promise<Report> {
  const { stream, progress } = request;
  const { change } = workspace;
  const { config, rules } = await loadConfig(request, workspace);
  const scope = scopeOf({
    paths: workspace.patterns,
    names: workspace.names,
    include: config.include,
    exclude: [
      ...config.exclude,
      ...(request.exclude ?? []).map((pattern) =>
        isBareGlob(pattern) ? pattern : relativePath(workspace.root, resolve(realpathSync(request.cwd), pattern)),
      ),
    ],
  });
  const isTouched = (path: string): boolean =>
    !change || change.paths.has(path) || request.alsoCheck?.has(path) === true;
  const deployerAt = deployersOf(request, config);
  const isSubject = (path: string): boolean => isTouched(path) && scope.reports(path);
  const settings = {
    ...scope,
    workshop,
    config,
    clues: cluesOf(rules.all),
    remotes: lazy(() => workspace.git?.remotes() ?? []),
    hasBase: change !== undefined,
    progress,
    isSubject,
    deployerAt,
  };
  const rendered =
    request.paths.length > 0 ? await render({ head: workspace.head, base: change?.base }, settings) : undefined;
  const head = combine([...(rendered ? [rendered.head] : []), ...(stream ? [renderStream(stream, deployerAt)] : [])]);
  const extraDefinitions = request.dryRun?.crds?.map((path) => renderDefinitions(request.cwd, path, deployerAt)) ?? [];
  const analysis = check({
    head,
    base: rendered?.base,
    rules,
    platform: request.platform ?? config.platform,
    extraDefinitions,
  });
  const testimony = await askServer(request, analysis);
  const verdicts = testimony ? withTestimony(analysis.verdicts, testimony, rules) : analysis.verdicts;

  const isCustomRule = matcherOf(config.customRules);
  const checkedFiles = [...workspace.head.files].flatMap(([path, file]) =>
    /\.(?:ya?ml|tpl)$/i.test(path) && isSubject(path) && !isCustomRule(path) ? file : [],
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
  const subjects = head.units.flatMap((unit) => unit.subjects());
  // A chart is rendered many times over, but holds each object once.
  const objects = new Set(subjects.map((manifest) => `${manifest.home} ${identityOf(manifest)}`)).size;
  const files = new Set(subjects.map(({ file }) => file)).size;
  const summary = summarize(findings, request.failOn ?? "error", { suppressed, files, objects }, change !== undefined);
  return {
    summary,
    findings,
    units: () => listUnits(subjects),
    rules: rules.all,
    root: workspace.root,
    base: change?.baseCommit,
    policyChanges: policyChangesOf(
      workspace,
      [...configPaths(request, workspace), ...[...(change?.paths ?? [])].filter(isCustomRule)],
      scope.reads,
    ),
    reach: {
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
  analysis: Analysis,
): Promise<Testimony | undefined> {
  if (!dryRun || analysis.concerned.length === 0) return undefined;
  const [{ openCluster }, { rehearse }] = await Promise.all([
    import("./cluster/open.js"),
    import("./rehearsal/rehearse.js"),
  ]);
  if (shared) return rehearse(shared, analysis, { progress, leavesClean: true });
  const cluster = await openCluster({ ...dryRun, env, signal, progress });
  try {
    return await rehearse(cluster, analysis, { progress });
  } finally {
    await cluster.stop();
  }
}
