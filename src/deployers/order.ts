// The order in which a deployer creates the objects of one deploy.
import { compareText } from "../collections.js";
import type { Manifest } from "../units/unit.js";

export type DeployType = "install" | "upgrade";

/** An object's place in a deploy. The deployer waits for a hook to finish before it goes on to a later place. */
export interface Place {
  readonly phase: "before" | "main" | "after";
  /** Helm's hook weight, or Argo CD's sync wave. */
  readonly weight: number;
  /** Present if it orders hooks of equal weight. */
  readonly name?: string;
}

export interface DeployOrder {
  /** A hook can run in several phases, or not at all. */
  readonly placesOf: (object: Manifest, deploy: DeployType) => Place[];
  /** It looks up the kind of every ordinary object before it creates anything, so a CRD among them comes too late. */
  readonly resolvesKindsFirst?: boolean;
  /** Whether the object is a hook that is deleted once it has succeeded. */
  readonly isCleanedUp: (object: Manifest) => boolean;
  /** It deletes a hook with `hook-succeeded` at the end of its phase, and not of the deploy. */
  readonly cleansUpEachPhase?: boolean;
  /** How to have an object created before a hook. */
  readonly adviceToGoFirst: (hook: Manifest) => string;
}

const PHASES = ["before", "main", "after"];

export function comparePlaces(a: Place, b: Place): number {
  return (
    PHASES.indexOf(a.phase) - PHASES.indexOf(b.phase) ||
    a.weight - b.weight ||
    (a.name !== undefined && b.name !== undefined ? compareText(a.name, b.name) : 0)
  );
}
