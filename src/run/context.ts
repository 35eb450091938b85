// The state of a run. Whatever a run computes is cached here or on its revisions, so nothing outlives the run.
import { type Once, onceFor } from "../collections.js";
import type { Config } from "../config/schema.js";
import type { Platform } from "../kubernetes/platforms.js";
import type { UnitRef } from "../manifest/origin.js";
import type { RuleSet } from "../rules/rule-set.js";
import type { TemplatePatterns } from "../rules/template-patterns.js";
import type { SourceFile } from "../source/file.js";
import type { PathMatcher } from "../source/globs.js";
import type { Revision } from "../source/revision.js";
import type { Scope } from "../source/scope.js";
import type { Workspace } from "../source/workspace.js";
import type { ApplySettings, DetectedSettings } from "../units/apply-settings.js";
import type { Unit } from "../units/unit.js";
import type { Sandbox } from "./sandbox.js";

/** All that follows from the flags and one version of the configuration. */
export interface Settings extends Scope {
  readonly config: Config;
  readonly rules: RuleSet;
  readonly platform?: Platform;
  readonly templatePatterns: readonly TemplatePatterns[];
  readonly applySettingsAt: ApplySettingsAt;
}

/** The settings and services that the base and the head share. */
export interface RunContext extends Settings {
  readonly workspace: Workspace;
  /** Present if the change alters the configuration or a custom rule. */
  readonly baseSettings?: Settings;
  /** Whether the user allows any remote source. */
  readonly mayFetch: boolean;
  readonly sandbox: Sandbox;
  /** Manifests that were rendered elsewhere and piped in. */
  readonly stream?: SourceFile;
  /** CRDs that the user named, which the repository does not deploy. */
  readonly extraDefinitions: readonly Unit[];
  readonly hasBase: boolean;
  readonly progress?: (line: string) => void;
  /** Is told what the run is doing, as in "Checking objects: 12 of 80". It may be called thousands of times a second. */
  readonly status?: (text: string) => void;
  /** The addresses of the repository's git remotes. */
  readonly remotes: () => readonly string[];
  /** Whether the change touches a file. Without a base, every file counts as touched. */
  readonly isTouched: PathMatcher;
  /** Whether a file is checked itself, and not only read as context for other files. */
  readonly isInScope: PathMatcher;
}

/**
 * Returns how the objects at `path` are applied. The user's settings win over `detected`, which wins over the default.
 */
export type ApplySettingsAt = (path: string, detected?: DetectedSettings) => ApplySettings;

/** The run's context together with one revision, the base or the head. */
export interface Tree extends RunContext {
  readonly revision: Revision;
  readonly isHead: boolean;
  /** Returns the render jobs that read a file. Call it only after the deployers have been discovered. */
  readonly usersOf: (path: string) => readonly UnitRef[];
  /** Caches indexes that depend on the run's settings as well as on the revision's files. */
  readonly once: Once<Tree>;
}

export function treeOf(parts: Omit<Tree, "once">): Tree {
  const tree: Tree = { ...parts, once: onceFor(() => tree) };
  return tree;
}
