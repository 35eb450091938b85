// The load stage: opens the revisions, the configuration and the rules, and builds the run's context from them.
import { parseVersion } from "./cluster/version.js";
import { lazy } from "./collections.js";
import { configPaths, type ConfigRequest, loadBaseConfig, loadConfig, type LoadedConfig } from "./config/config.js";
import { type ApplierFlags, applySettingsFrom } from "./config/policy.js";
import { generatedFilesOf } from "./deployers/generated-files.js";
import { settingsForObject } from "./deployers/object-settings.js";
import { sourceFinderFor } from "./deployers/used-sources.js";
import { SetupError } from "./errors.js";
import type { Platform } from "./kubernetes/platforms.js";
import { renderDefinitions } from "./render/plain.js";
import { templatePatternsOf } from "./rules/template-patterns.js";
import { RenderCache } from "./run/cache/render-cache.js";
import type { RunContext, Settings } from "./run/context.js";
import { allowsBase } from "./run/remote/permission.js";
import { Sandbox, type SandboxOptions } from "./run/sandbox.js";
import { type PathRequest, pathsInScope } from "./scope/paths.js";
import { isWithin } from "./source/folders.js";
import { GitError } from "./source/git.js";
import { openWorkspace, type Workspace, type WorkspaceRequest } from "./source/workspace.js";

export interface LoadRequest extends WorkspaceRequest, ConfigRequest, ApplierFlags, PathRequest {
  readonly platform?: Platform;
  /** The version of the user's cluster, such as 1.34 or 1.34.3. */
  readonly kubernetesVersion?: string;
  /** Files or folders of CRDs that the repository does not deploy. */
  readonly crds?: readonly string[];
  /** URL prefixes that rendering may fetch from, and `base` for the sources that the base uses. */
  readonly allowRemote?: readonly string[];
  /** Whether to use the render cache. */
  readonly cache?: boolean;
  readonly progress?: (line: string) => void;
  readonly status?: RunContext["status"];
}

/**
 * The caller must close the context's sandbox. Close it last, because tracing a field to its line uses the files in it.
 */
export async function load(request: LoadRequest, generatedFiles?: readonly string[]): Promise<RunContext> {
  const { env, signal, progress, allowRemote = [] } = request;
  const clusterVersion = request.kubernetesVersion === undefined ? undefined : parseVersion(request.kubernetesVersion);
  const workspace = openWorkspace(request, generatedFiles);
  const isUsedByBase = baseSourceFinder(request, workspace, () => sandbox.offline);
  const hasChangeIn = (folder: string): boolean =>
    [...(workspace.change?.paths ?? [])].some((path) => isWithin(path, folder));
  const sandbox: Sandbox = new Sandbox({
    clusterVersion,
    root: workspace.root,
    env,
    allowRemote,
    isUsedByBase,
    hasChangeIn,
    signal,
    cache: request.cache
      ? new RenderCache(workspace, {
          env,
          readsInput: request.stream !== undefined,
          configPaths: configPaths(request, workspace),
        })
      : undefined,
  });
  if (allowsBase(allowRemote) && !isUsedByBase)
    progress?.("Warning: there is no base, so --allow-remote base allows nothing in this run.");
  await workspace.history?.fetchContents(signal);
  await workspace.sparseFiles?.fetchManifests(signal).catch((error: unknown) => {
    if (!(error instanceof GitError)) throw error;
    const reason = `the files outside the sparse checkout could not be fetched. ${error.message}`;
    // A whole run reports each unreadable file. A run with a base would pass over those that the change leaves alone.
    if (workspace.change) throw new SetupError(reason);
    progress?.(`Warning: ${reason}`);
  });
  const run = await contextOf(request, workspace, sandbox);
  const generated = generatedFiles ? [] : generatedFilesOf(run);
  return generated.length > 0 ? load(request, generated) : run;
}

/** The base is read only when the first remote source is asked for, and never with the change's configuration. */
function baseSourceFinder(
  request: LoadRequest,
  workspace: Workspace,
  sandboxOf: () => Sandbox,
): SandboxOptions["isUsedByBase"] {
  const { change } = workspace;
  if (!change) return undefined;
  // An author can choose an old merge base, with an address that has since been given up, so permission comes from the
  // base branch as it is now. Without `base` the answer only chooses a remedy, which is not worth reading that commit.
  const revision = allowsBase(request.allowRemote) ? change.baseTip() : change.base;
  const atBase = { ...workspace, change: { ...change, baseTip: () => revision } };
  const finder = lazy(() =>
    contextOf({ ...request, configFrom: "base", allowRemote: [], crds: [] }, atBase, sandboxOf()).then(
      (run) => sourceFinderFor(revision, run),
      (error: unknown) => {
        if (!(error instanceof SetupError)) throw error;
        // The change may be the one that mends the configuration, so the run goes on.
        request.progress?.(`Warning: the base's remote sources are not known. At the base, ${error.message}`);
        return () => false;
      },
    ),
  );
  return async (source) => (await finder())(source);
}

async function contextOf(request: LoadRequest, workspace: Workspace, sandbox: Sandbox): Promise<RunContext> {
  const { cwd, stream, progress, allowRemote = [], crds = [] } = request;
  const settingsFrom = ({ config, rules }: LoadedConfig): Settings & ReturnType<typeof pathsInScope> => ({
    ...pathsInScope(request, workspace, config),
    config,
    rules,
    platform: request.platform ?? config.platform,
    templatePatterns: templatePatternsOf(rules.all),
    applySettingsAt: applySettingsFrom(request, config, settingsForObject),
  });
  const current = await loadConfig(request, workspace);
  const earlier = await loadBaseConfig(request, workspace, current);
  const settings = settingsFrom(current);
  return {
    ...settings,
    baseSettings: earlier && settingsFrom(earlier),
    workspace,
    mayFetch: allowRemote.length > 0,
    sandbox,
    stream,
    extraDefinitions: crds.map((path) => renderDefinitions(cwd, path, settings.applySettingsAt)),
    hasBase: workspace.change !== undefined,
    status: request.status,
    progress,
    remotes: lazy(() => workspace.git?.remotes() ?? []),
  };
}
