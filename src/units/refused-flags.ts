import type { Origin } from "../manifest/origin.js";

/** Flags of a deploy command that its program refuses. */
export interface RefusedFlags {
  /** The key of the message and the advice in the rule `refused-flags`. */
  readonly says: string;
  /** The flag as it is written. */
  readonly flag: string;
  readonly origin: Origin;
  /** They are refused only by Helm 4, and nothing shows which version runs. */
  readonly isVersionAssumed?: boolean;
}
