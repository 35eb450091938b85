import type { Config } from "../config/schema.js";
import type { TemplatePatterns } from "../rules/template-patterns.js";
import type { PathMatcher } from "../source/globs.js";
import type { Revision } from "../source/revision.js";
import type { ApplySettings, DetectedSettings } from "../units/apply-settings.js";
import type { Sandbox } from "./sandbox.js";

/** What holds for both revisions. */
export interface RunContext {
  readonly sandbox: Sandbox;
  readonly config: Config;
  readonly templatePatterns: readonly TemplatePatterns[];
  readonly hasBase: boolean;
  readonly progress?: (line: string) => void;
  /** Whether a file counts at all. */
  readonly reads: PathMatcher;
  /** Whether the user gave this very path. */
  readonly isNamed: PathMatcher;
  readonly reports: PathMatcher;
  /** The addresses of the repository's git remotes. */
  readonly remotes: () => readonly string[];
  /** Whether a file is checked for its own sake. */
  readonly isInScope: PathMatcher;
  /** The applier of what lies at `path`: the user's word, else `detected`, else the default. */
  readonly applySettingsAt: (path: string, detected?: DetectedSettings) => ApplySettings;
}

export interface Tree extends RunContext {
  readonly revision: Revision;
  readonly isHead: boolean;
  /** The ids of the recipes that read a file. */
  readonly usersOf: (path: string) => readonly string[];
}
