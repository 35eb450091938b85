import { flatMap, lazy } from "../collections.js";
import type { Config } from "../config/schema.js";
import type { Deployer, Detected } from "../deployment/deployer.js";
import type { Unit } from "../deployment/unit.js";
import type { Origin } from "../manifest/origin.js";
import { redactStrictly } from "../manifest/redact.js";
import type { Clues } from "../rules/clues.js";
import { ancestorsOf } from "../source/folders.js";
import type { PathMatcher } from "../source/globs.js";
import type { Revision } from "../source/revision.js";
import type { Workshop } from "./workshop.js";

/** Something that stood between a file and its objects. `type` names a message of a rule. */
export interface Obstacle {
  readonly type:
    | "syntax"
    | "template"
    | "unreadable"
    | "flood"
    | "unlisted"
    | "failed"
    | "defaults"
    | "tool"
    | "remote"
    | "remoteChart"
    | "plugin"
    | "elsewhere"
    | "unresolved";
  readonly origin: Origin;
  readonly reason: string;
  /** The unit that it holds up. */
  readonly unit?: { readonly id: string; readonly label: string };
  /** What it kept from being checked, where that can change while the obstacle stays the same. */
  readonly content?: string;
}

export interface Rendering {
  readonly units: readonly Unit[];
  readonly obstacles: readonly Obstacle[];
  /** Every object in the revision as it is written. */
  readonly catalog?: Unit;
  /** Units outside the run that may declare the same objects for the same cluster. */
  readonly rivals?: readonly Unit[];
  /** The ids of the HelmReleases that were rendered into the units. */
  readonly releases?: readonly string[];
}

export function combine(parts: readonly Rendering[]): Rendering {
  return {
    units: parts.flatMap(({ units }) => units),
    obstacles: parts.flatMap(({ obstacles }) => obstacles),
    rivals: parts.flatMap(({ rivals }) => rivals ?? []),
    catalog: parts.find(({ catalog }) => catalog)?.catalog,
  };
}

/** The paths that a run is about. */
export interface Interest {
  readonly hasFile: PathMatcher;
  readonly hasFileIn: PathMatcher;
}

export function interestIn(paths: readonly string[]): Interest {
  const files = new Set(paths);
  const folders = lazy(() => new Set(flatMap([...new Set(paths.map(ancestorsOf))], (ancestors) => ancestors)));
  return { hasFile: (path) => files.has(path), hasFileIn: (folder) => folders().has(folder) };
}

/** How to make one or more units. Finding recipes is cheap, and only those that matter are cooked. */
export interface Recipe {
  /** The same at the base and the head. */
  readonly id: string;
  readonly dependsOn: (interest: Interest) => boolean;
  readonly cook: () => Promise<Rendering>;
}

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

/** A renderer, or a fetch for one, gave up. The message is its own reason. */
export class RenderError extends Error {
  constructor(
    message: string,
    readonly type: Obstacle["type"] = "failed",
    readonly origin?: Origin,
    readonly content?: string,
  ) {
    super(message);
  }
}

/** A program failed. Its own text may quote a secret value, so only `output` has it, and that is never shown. */
export class ProgramError extends RenderError {
  constructor(readonly output: string) {
    // A caller that knows the program's inputs can make a better message.
    super(redactStrictly(output));
  }
}

/** For `catch`: a renderer's failure becomes an obstacle, and anything else goes on. */
export function obstacleFrom(error: unknown, origin: Origin, unit: Obstacle["unit"]): Obstacle {
  if (!(error instanceof RenderError)) throw error;
  return { type: error.type, reason: error.message, origin: error.origin ?? origin, content: error.content, unit };
}
