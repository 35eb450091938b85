import type { Manifest } from "../deployment/unit.js";
import type { Claim } from "../rules/claims.js";
import type { Rulebook } from "../rules/rulebook.js";
import type { Definitions } from "./definitions.js";
import type { Problem } from "./problem.js";

export interface CheckContext {
  readonly rules: Rulebook;
  readonly claimsOn: (manifest: Manifest) => readonly Claim[];
  readonly definitionOf: Definitions;
  /** The declarations of the same object for the same cluster, itself included. */
  readonly twinsOf: (manifest: Manifest) => readonly Manifest[];
}

/** Judges an object as it stands. */
export type ObjectCheck = (manifest: Manifest, context: CheckContext) => Problem[];

/** Judges the step from the base to the head. `before` is absent for an object that the change adds. */
export type ChangeCheck = (manifest: Manifest, before: Manifest | undefined, context: CheckContext) => Problem[];
