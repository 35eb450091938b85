import type { Interest } from "../source/path-set.js";
import type { Obstacle } from "../units/not-checked.js";
import type { Unit } from "../units/unit.js";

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

/** How to make one or more units. Finding recipes is cheap, and only those that matter are cooked. */
export interface Recipe {
  /** The same at the base and the head. */
  readonly id: string;
  readonly dependsOn: (interest: Interest) => boolean;
  readonly cook: () => Promise<Rendering>;
}
