import type { PathSet } from "../source/path-set.js";
import type { NotChecked } from "../units/not-checked.js";
import type { Unit } from "../units/unit.js";

export interface RenderResult {
  readonly units: readonly Unit[];
  readonly notChecked: readonly NotChecked[];
  /** Every object in the revision as it is written. */
  readonly writtenObjects?: Unit;
  /** Units outside the run that may declare the same objects for the same cluster. */
  readonly sameClusterUnits?: readonly Unit[];
  /** The ids of the HelmReleases that were rendered into the units. */
  readonly releases?: readonly string[];
}

export function combine(parts: readonly RenderResult[]): RenderResult {
  return {
    units: parts.flatMap(({ units }) => units),
    notChecked: parts.flatMap(({ notChecked }) => notChecked),
    sameClusterUnits: parts.flatMap(({ sameClusterUnits }) => sameClusterUnits ?? []),
    writtenObjects: parts.find(({ writtenObjects }) => writtenObjects)?.writtenObjects,
  };
}

/** How to make one or more units. Finding recipes is cheap, and only those that matter are cooked. */
export interface RenderJob {
  /** The same at the base and the head. */
  readonly id: string;
  readonly dependsOn: (pathSet: PathSet) => boolean;
  readonly render: () => Promise<RenderResult>;
}
