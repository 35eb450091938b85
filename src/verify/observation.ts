import { formatPath } from "../kubernetes/field-path.js";
import type { Path, Value } from "../manifest/value.js";
import { fieldOf, type Manifest } from "../units/unit.js";

interface ObservedField {
  readonly manifest: Manifest;
  /** The nearest field that the manifest has; empty for the object as a whole. */
  readonly path: Path;
  /** The field's path as the server writes it. */
  readonly field?: string;
}

export interface ContestedField extends ObservedField {
  readonly outcome: "conflict" | "reset" | "left-behind";
  /** Absent where a dropped field merely went back to its default, or stayed. */
  readonly manager?: string;
  /** ssa-lint made this manager's write, because the controller was not running or had no reason to act. */
  readonly isStandIn?: boolean;
  /** How the manager wrote, where its name alone would mislead. */
  readonly writtenVia?: string;
  /** The change means to overwrite or leave this value, so the finding is only a notice. */
  readonly isIntended?: boolean;
  /** Why the outcome is not certain. */
  readonly doubt?: string;
  /** For a reset. `undefined` is an absent field. */
  readonly values?: { readonly live: Value | undefined; readonly next: Value | undefined };
}

export interface Rejection extends ObservedField {
  readonly outcome: "rejected";
  /** The server's message, without secret values. */
  readonly reason: string;
  /** Why the real deploy may pass all the same. */
  readonly doubt?: string;
}

/** An object that could not be verified, and why. */
export interface Unverified extends ObservedField {
  readonly outcome: "unknown";
  readonly reason: string;
  /** The object could be verified if its CRD were given. */
  readonly lacksDefinition?: boolean;
}

export function unverified(manifest: Manifest, reason: string, path: Path = []): Unverified {
  return { outcome: "unknown", manifest, path, reason };
}

/** What a server answered to one write of one object. */
export type Observation = ContestedField | Rejection | Unverified;

export interface Result {
  readonly observation: Observation;
  /** The base got the same answer. */
  readonly isOld: boolean;
}

/** Everything that a dry run or a snapshot showed. */
export interface VerifyResult {
  readonly results: readonly Result[];
  /** It comes from the user's own cluster. */
  readonly isLive: boolean;
  /** `server` unless it is worked out from a snapshot. */
  readonly evidence?: "snapshot";
  /** What messages call the source of the results, such as "Kubernetes 1.34.3" or "the snapshot". */
  readonly server: string;
}

/** Ignores values and list positions, because an edit can change those and leave the fault as it was. */
export function isSameObservation(a: Observation, b: Observation): boolean {
  const keyOf = (observation: Observation): string =>
    [
      observation.outcome,
      observation.field?.replace(/\[\d+\]/g, "[]"),
      "reason" in observation ? observation.reason.split(":", 1)[0] : observation.manager,
    ].join("\n");
  return keyOf(a) === keyOf(b);
}

export function resultsOf(head: readonly Observation[], base: readonly Observation[]): Result[] {
  const unmatched = new Set(base);
  const old = new Set<Observation>();
  const placeOf = ({ manifest, path }: Observation): string => formatPath(fieldOf(manifest, path));
  // If two list items have the same fault, the old one is the item whose key matches, even if it has moved.
  for (const isStrict of [true, false]) {
    for (const now of head.filter((observation) => !old.has(observation))) {
      const match = [...unmatched].find(
        (then) => isSameObservation(then, now) && (!isStrict || placeOf(then) === placeOf(now)),
      );
      if (match && unmatched.delete(match)) old.add(now);
    }
  }
  return head.map((observation) => ({ observation, isOld: old.has(observation) }));
}
