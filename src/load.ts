// The load stage: opens the revisions, the configuration and the rules, and builds the run's context from them.
import { lazy } from "./collections.js";
import { type ConfigRequest, loadConfig } from "./config/config.js";
import { type ApplierFlags, applySettingsFrom } from "./config/policy.js";
import { settingsForObject } from "./deployers/object-settings.js";
import { SetupError } from "./errors.js";
import type { Platform } from "./kubernetes/platforms.js";
import { renderDefinitions } from "./render/plain.js";
import { templatePatternsOf } from "./rules/template-patterns.js";
import type { RunContext } from "./run/context.js";
import { Sandbox } from "./run/sandbox.js";
import { type PathRequest, pathsInScope } from "./scope/paths.js";
import { GitError } from "./source/git.js";
import { openWorkspace, type WorkspaceRequest } from "./source/workspace.js";

export interface LoadRequest extends WorkspaceRequest, ConfigRequest, ApplierFlags, PathRequest {
  readonly platform?: Platform;
  /** Files or folders of CRDs that the repository does not deploy. */
  readonly crds?: readonly string[];
  /** URL prefixes that rendering may fetch from. */
  readonly allowRemote?: readonly string[];
  readonly signal?: AbortSignal;
  readonly progress?: (line: string) => void;
}

/**
 * The caller must close the context's sandbox. Close it last, because tracing a field to its line uses the files in it.
 */
export async function load(request: LoadRequest): Promise<RunContext> {
  const { cwd, env, signal, stream, progress, allowRemote = [], crds = [] } = request;
  const workspace = openWorkspace(request);
  await workspace.history?.fetchContents(signal);
  await workspace.sparseFiles?.fetchManifests(signal).catch((error: unknown) => {
    if (!(error instanceof GitError)) throw error;
    const reason = `the files outside the sparse checkout could not be fetched. ${error.message}`;
    // A whole run reports each unreadable file. A run with a base would pass over those that the change leaves alone.
    if (workspace.change) throw new SetupError(reason);
    progress?.(`Warning: ${reason}`);
  });
  const { config, rules } = await loadConfig(request, workspace);
  const applySettingsAt = applySettingsFrom(request, config, settingsForObject);
  return {
    ...pathsInScope(request, workspace, config),
    workspace,
    config,
    rules,
    platform: request.platform ?? config.platform,
    sandbox: new Sandbox({ root: workspace.root, env, allowRemote, signal }),
    stream,
    extraDefinitions: crds.map((path) => renderDefinitions(cwd, path, applySettingsAt)),
    templatePatterns: templatePatternsOf(rules.all),
    hasBase: workspace.change !== undefined,
    progress,
    remotes: lazy(() => workspace.git?.remotes() ?? []),
    applySettingsAt,
  };
}
