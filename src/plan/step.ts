import type { Action } from "../units/plan.js";
import type { Manifest } from "../units/unit.js";
import type { Change } from "./changes.js";
import type { Deployed, Inventory } from "./inventory.js";

/** What happens to one object in one cluster. The report merges equal steps of several clusters. */
export interface Step {
  readonly action: Action;
  /** The head's version if it is created or updated, and otherwise the base's. */
  readonly object: Manifest;
  readonly inventory: Inventory;
  readonly reason: string;
  /** What else must hold for the step to happen. With a doubt, its finding is at most a warning. */
  readonly doubt?: string;
  /** The change to its inventory. Absent if only `cause` reaches the object. */
  readonly change?: Change;
  /** The step that deletes what this object belongs to: its Namespace, its CRD or its deployer. */
  readonly cause?: Step;
  /** The head's version of an object that is moved or replaced. */
  readonly successor?: Deployed;
  /** The object is a deployer that takes its objects along, and those could not be rendered. */
  readonly deletesUnseen?: boolean;
  /** For a move: the old deployer deletes the object unless the new one has taken it first. */
  readonly mayDelete?: boolean;
}

export function rootCauseOf(step: Step): Step {
  return step.cause ? rootCauseOf(step.cause) : step;
}

export function destroys({ action }: Step): boolean {
  return action === "delete" || action === "replace";
}
