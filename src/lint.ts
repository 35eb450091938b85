// The pipeline that both entry points run: source, render, check, report.
import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { type Analysis, check } from "./check/check.js";
import type { Testimony } from "./check/observation.js";
import { withTestimony } from "./check/testimony.js";
import type { TargetOptions } from "./cluster/target.js";
import { configPaths, type ConfigRequest, loadConfig } from "./config/config.js";
import { type ApplierFlags, deployersOf } from "./config/policy.js";
import { render, renderDefinitions, renderStream } from "./render/render.js";
import type { Rendering } from "./render/rendering.js";
import { collectFindings } from "./report/collect.js";
import type { Report } from "./report/finding.js";
import { policyChangesOf } from "./report/policy-changes.js";
import { type Gate, summarize } from "./report/summary.js";
import { BUILT_IN_RULES } from "./rules/built-in.js";
import { Rulebook } from "./rules/rulebook.js";
import type { SourceFile } from "./source/file.js";
import { relativePath } from "./source/folders.js";
import { generatedAmong } from "./source/generated.js";
import type { Revision } from "./source/revision.js";
import { isBareGlob, scopeOf } from "./source/scope.js";
import { openWorkspace, type WorkspaceRequest } from "./source/workspace.js";

export interface LintRequest extends WorkspaceRequest, ConfigRequest, ApplierFlags {
  /** Globs, relative to `cwd`. They add to those of the configuration. */
  readonly exclude?: readonly string[];
  /** Manifests that were rendered elsewhere. */
  readonly stream?: SourceFile;
  readonly failOn?: Gate;
  /** Files to check as if the change touched them. */
  readonly alsoCheck?: ReadonlySet<string>;
  readonly dryRun?: Omit<TargetOptions, "env" | "signal" | "progress"> & {
    /** Files or folders of CRDs that the repository does not deploy. */
    readonly crds?: readonly string[];
  };
  readonly signal?: AbortSignal;
  readonly progress?: (line: string) => void;
}

export async function lint(request: LintRequest): Promise<Report> {
  const { stream } = request;
  const workspace = openWorkspace(request);
  const { change } = workspace;
  const rules = new Rulebook(BUILT_IN_RULES);
  const config = await loadConfig(request, workspace, rules.ids);
  const scope = scopeOf({
    paths: workspace.patterns,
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
  const renderAt = (revision: Revision): Rendering =>
    request.paths.length === 0
      ? { units: [], obstacles: [] }
      : render({
          revision,
          reads: scope.reads,
          isNamed: scope.isNamed,
          isSubject: (path) => isTouched(path) && scope.reports(path),
          deployerAt,
        });

  const parts = [renderAt(workspace.head), ...(stream ? [renderStream(stream, deployerAt)] : [])];
  const head = { units: parts.flatMap(({ units }) => units), obstacles: parts.flatMap(({ obstacles }) => obstacles) };
  const extraDefinitions = request.dryRun?.crds?.map((path) => renderDefinitions(request.cwd, path, deployerAt)) ?? [];
  const analysis = check({ head, base: change && renderAt(change.base), rules, extraDefinitions });
  const testimony = await askServer(request, analysis);
  const verdicts = testimony ? withTestimony(analysis.verdicts, testimony, rules) : analysis.verdicts;

  const { findings, suppressed, silenced } = collectFindings(verdicts, {
    config,
    isTouched,
    reports: (path) => path === stream?.path || scope.reports(path),
    uneditableAmong: (files) => new Set([...generatedAmong(files, workspace.git), ...(stream ? [stream] : [])]),
  });
  const subjects = head.units.flatMap((unit) => unit.subjects());
  const files = new Set(subjects.map(({ file }) => file)).size;
  const summary = summarize(findings, request.failOn ?? "error", { suppressed, files, objects: subjects.length });
  return {
    summary,
    findings,
    rules: rules.all,
    root: workspace.root,
    base: change?.baseCommit,
    policyChanges: policyChangesOf(workspace, configPaths(request, workspace), scope.reads),
    reach: {
      ...scope,
      isTouched,
      silenced,
      fileAt: (path) => workspace.head.files.get(path),
      isRuleOn: (id) => config.rules[id] !== "off",
    },
  };
}

async function askServer(
  { dryRun, env, signal, progress = () => undefined }: LintRequest,
  analysis: Analysis,
): Promise<Testimony | undefined> {
  if (!dryRun || analysis.concerned.length === 0) return undefined;
  const [{ openCluster }, { rehearse }] = await Promise.all([
    import("./cluster/open.js"),
    import("./rehearsal/rehearse.js"),
  ]);
  const cluster = await openCluster({ ...dryRun, env, signal, progress });
  try {
    return await rehearse(cluster, analysis, { progress });
  } finally {
    await cluster.stop();
  }
}
