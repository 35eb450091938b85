// What a repository deploys, as far as a request is about it: the first half of the pipeline.
import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { lazy } from "./collections.js";
import { type ConfigRequest, loadConfig } from "./config/config.js";
import { type ApplierFlags, applySettingsFrom } from "./config/policy.js";
import { combine, type RenderResult } from "./render/job.js";
import { renderStream } from "./render/plain.js";
import type { RuleSet } from "./rules/rule-set.js";
import { templatePatternsOf } from "./rules/template-patterns.js";
import type { RunContext } from "./run/context.js";
import { Sandbox } from "./run/sandbox.js";
import { render } from "./scope/select-jobs.js";
import type { SourceFile } from "./source/file.js";
import { relativePath } from "./source/folders.js";
import type { PathMatcher } from "./source/globs.js";
import { isBareGlob, type Scope, scopeOf } from "./source/scope.js";
import { openWorkspace, type Workspace, type WorkspaceRequest } from "./source/workspace.js";

export interface InventoryRequest extends WorkspaceRequest, ConfigRequest, ApplierFlags {
  /** Globs, relative to `cwd`. They add to those of the configuration. */
  readonly exclude?: readonly string[];
  /** Manifests that were rendered elsewhere. */
  readonly stream?: SourceFile;
  /** A cluster's recorded ownership. The file is itself never checked. */
  readonly snapshot?: string;
  /** URL prefixes that rendering may fetch from. */
  readonly allowRemote?: readonly string[];
  /** Files to check as if the change touched them. */
  readonly alsoCheck?: ReadonlySet<string>;
  readonly signal?: AbortSignal;
  readonly progress?: (line: string) => void;
}

export interface Inventory extends Pick<RunContext, "config" | "isInScope" | "applySettingsAt"> {
  readonly workspace: Workspace;
  readonly rules: RuleSet;
  readonly scope: Scope;
  readonly isTouched: PathMatcher;
  /** For rendering an edited copy of the head. */
  readonly settings: RunContext;
  readonly head: RenderResult;
  readonly base: RenderResult | undefined;
}

/** Fields can be traced to their lines only inside `use`, while the renderers' copies exist. */
export async function withInventory<Result>(
  request: InventoryRequest,
  use: (inventory: Inventory) => Promise<Result>,
): Promise<Result> {
  const { env, signal, stream, progress, allowRemote = [] } = request;
  const workspace = openWorkspace(request);
  const { root, change } = workspace;
  const { config, rules } = await loadConfig(request, workspace);
  const fromRoot = (path: string): string => relativePath(root, resolve(realpathSync(request.cwd), path));
  const exclude = [
    ...config.exclude,
    ...(request.exclude ?? []).map((pattern) => (isBareGlob(pattern) ? pattern : fromRoot(pattern))),
    // With a slash, a name that has brackets is not taken for a bare glob.
    ...(request.snapshot === undefined ? [] : [`./${fromRoot(request.snapshot)}`]),
  ];
  const scope = scopeOf({ paths: workspace.patterns, names: workspace.names, include: config.include, exclude });
  const isTouched: PathMatcher = (path) => !change || change.paths.has(path) || request.alsoCheck?.has(path) === true;
  const isInScope: PathMatcher = (path) => isTouched(path) && scope.reports(path);
  const applySettingsAt = applySettingsFrom(request, config);

  const sandbox = new Sandbox({ root, env, allowRemote, signal });
  try {
    const remotes = lazy(() => workspace.git?.remotes() ?? []);
    const settings = {
      ...scope,
      sandbox,
      config,
      templatePatterns: templatePatternsOf(rules.all),
      remotes,
      hasBase: change !== undefined,
      progress,
      isInScope,
      applySettingsAt,
    };
    const rendered =
      request.paths.length > 0 ? await render({ head: workspace.head, base: change?.base }, settings) : undefined;
    const head = combine([
      ...(rendered ? [rendered.head] : []),
      ...(stream ? [renderStream(stream, applySettingsAt)] : []),
    ]);
    return await use({
      workspace,
      config,
      rules,
      scope,
      isTouched,
      isInScope,
      applySettingsAt,
      settings,
      head,
      base: rendered?.base,
    });
  } finally {
    await sandbox.close();
  }
}
