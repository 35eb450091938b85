import type { Config } from "../config/schema.js";
import type { Clues } from "../rules/template-patterns.js";
import type { PathMatcher } from "../source/globs.js";
import type { Revision } from "../source/revision.js";
import type { Deployer, Detected } from "../units/apply-settings.js";
import type { Workshop } from "./sandbox.js";

/** What holds for both revisions. */
export interface RenderSettings {
  readonly workshop: Workshop;
  readonly config: Config;
  readonly clues: readonly Clues[];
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
  readonly isSubject: PathMatcher;
  /** The applier of what lies at `path`: the user's word, else `detected`, else the default. */
  readonly deployerAt: (path: string, detected?: Detected) => Deployer;
}

export interface RenderContext extends RenderSettings {
  readonly revision: Revision;
  readonly isHead: boolean;
  /** The ids of the recipes that read a file. */
  readonly usersOf: (path: string) => readonly string[];
}
