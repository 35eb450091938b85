// Finds and loads .ssa-lint.yaml and the custom rules that it names.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { SetupError } from "../errors.js";
import { BUILT_IN_RULES } from "../rules/built-in.js";
import { RuleSet } from "../rules/rule-set.js";
import { SourceFile } from "../source/file.js";
import { folderOf, relativePath } from "../source/folders.js";
import { matcherOf } from "../source/globs.js";
import type { Workspace } from "../source/workspace.js";
import type { Config } from "./schema.js";

export const CONFIG_SOURCES = ["head", "base"] as const;

export interface ConfigRequest {
  readonly cwd: string;
  readonly config?: string;
  readonly configFrom?: (typeof CONFIG_SOURCES)[number];
}

const DEFAULT_NAMES = [".ssa-lint.yaml", ".ssa-lint.yml"];

const NO_CONFIG: Config = {
  version: 1,
  include: [],
  exclude: [],
  appliers: [],
  charts: [],
  customRules: [],
  rules: {},
  ignore: [],
};

/** Returns the paths to try for the configuration, relative to the repository's root. */
export function configPaths(request: ConfigRequest, { root }: Workspace): string[] {
  return request.config === undefined ? DEFAULT_NAMES : [relativePath(root, resolve(request.cwd, request.config))];
}

/** The configuration's file, and the custom rules that the change touches. */
export function policyFilesOf(
  request: ConfigRequest,
  { workspace, config }: { workspace: Workspace; config: Config },
): string[] {
  const customRules = [...(workspace.change?.paths ?? [])].filter(matcherOf(config.customRules));
  return [...configPaths(request, workspace), ...customRules];
}

export interface LoadedConfig {
  readonly config: Config;
  readonly rules: RuleSet;
}

export async function loadConfig(request: ConfigRequest, workspace: Workspace): Promise<LoadedConfig> {
  const file = findConfig(request, workspace);
  if (!file) return { config: NO_CONFIG, rules: new RuleSet(BUILT_IN_RULES) };
  // Most runs have no configuration, so the validator is loaded only here.
  const { parseConfig } = await import("./schema.js");
  const { head, checkout, change } = workspace;
  const own = checkout.with(new Map([...(change?.paths ?? [])].map((path) => [path, head.files.get(path)])));
  const { config, rules } = parseConfig(
    file,
    request.configFrom === "base" && change ? change.baseTip() : own,
    BUILT_IN_RULES,
  );
  return { config, rules: new RuleSet(rules) };
}

/** The configuration as it was before the change. Returns nothing if it meant the same, or could not be read. */
export async function loadBaseConfig(
  request: ConfigRequest,
  workspace: Workspace,
  current: LoadedConfig,
): Promise<LoadedConfig | undefined> {
  const { change } = workspace;
  if (!change || request.configFrom === "base") return undefined;
  const editsRules = [...change.paths].some(matcherOf(current.config.customRules.map(folderOf)));
  if (!editsRules && !configPaths(request, workspace).some((path) => change.paths.has(path))) return undefined;
  try {
    const earlier = await loadConfig(request, { ...workspace, head: change.base });
    return editsRules || !isDeepStrictEqual(earlier.config, current.config) ? earlier : undefined;
  } catch (error) {
    if (error instanceof SetupError) return undefined;
    throw error;
  }
}

function findConfig(request: ConfigRequest, workspace: Workspace): SourceFile | undefined {
  const { head, checkout, change } = workspace;
  if (request.configFrom === "base" && !change)
    throw new SetupError("the configuration cannot come from the base, as there is no base.");
  const paths = configPaths(request, workspace);
  for (const path of paths) {
    // Unless the change edits the file, read it from the checkout, which includes later commits on the base branch.
    const ownRevision = change?.paths.has(path) ? head : checkout;
    const file = (request.configFrom === "base" && change ? change.baseTip() : ownRevision).files.get(path);
    if (file) return file;
  }
  // If the file is in the repository but not in the chosen revision, as when the change adds it, do not read it from
  // disk.
  if (request.config === undefined || paths.some((path) => head.files.has(path) || checkout.files.has(path)))
    return undefined;
  return fileOutsideGit(request.config, resolve(request.cwd, request.config));
}

function fileOutsideGit(name: string, absolute: string): SourceFile {
  try {
    const bytes = readFileSync(absolute);
    return new SourceFile(name, () => bytes);
  } catch (error) {
    const { code = "unknown cause" } = error as NodeJS.ErrnoException;
    const reason = { ENOENT: "does not exist", EISDIR: "is a folder" }[code] ?? `cannot be read (${code})`;
    throw new SetupError(`the configuration file "${name}" ${reason}.`);
  }
}
