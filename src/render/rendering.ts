import type { Origin } from "../manifest/origin.js";
import type { Deployer, Unit } from "../manifest/unit.js";
import type { ApplierName } from "../kubernetes/appliers.js";
import type { PathMatcher } from "../source/globs.js";
import type { Revision } from "../source/revision.js";

/** Something that stood between a file and its objects. `type` names a message of a rule. */
export interface Obstacle {
  readonly type: "syntax" | "template" | "unreadable";
  readonly origin: Origin;
  readonly reason: string;
}

export interface Rendering {
  readonly units: readonly Unit[];
  readonly obstacles: readonly Obstacle[];
}

export interface RenderContext {
  readonly revision: Revision;
  /** Whether a file counts at all. */
  readonly reads: PathMatcher;
  readonly isNamed: PathMatcher;
  /** Whether a file is checked for its own sake. */
  readonly isSubject: PathMatcher;
  /** The applier of what lies at `path`: the user's word, else `detected`, else the default. */
  readonly deployerAt: (path: string, detected?: ApplierName) => Deployer;
}
