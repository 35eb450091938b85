import { formatPath } from "../kubernetes/field-path.js";
import type { Path, Value } from "../manifest/value.js";
import { fieldOf, type Manifest } from "../units/unit.js";

interface ObservedField {
  readonly manifest: Manifest;
  /** The nearest field that the manifest has; empty for the object as a whole. */
  readonly path: Path;
  /** As the server spells it. */
  readonly field?: string;
}

export interface ContestedField extends ObservedField {
  readonly outcome: "conflict" | "reset" | "left-behind";
  /** Absent where a dropped field merely went back to its default, or stayed. */
  readonly manager?: string;
  /** The manager's write was made in its name, as it was not running or had no cause to act. */
  readonly isStandIn?: boolean;
  /** How the manager wrote, where its name alone would mislead. */
  readonly writtenVia?: string;
  /** Nobody's work is lost by it. */
  readonly isIntended?: boolean;
  /** Why it may not come to that. */
  readonly doubt?: string;
  /** For a reset. `undefined` is an absent field. */
  readonly values?: { readonly live: Value | undefined; readonly next: Value | undefined };
}

export interface Rejection extends ObservedField {
  readonly outcome: "rejected";
  /** The server's words. */
  readonly reason: string;
  /** Why the real deploy may pass all the same. */
  readonly doubt?: string;
}

/** The server could not say. */
export interface Unverified extends ObservedField {
  readonly outcome: "unknown";
  readonly reason: string;
  /** A CRD would close the gap. */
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

/** All that a dry run found. */
export interface VerifyResult {
  readonly results: readonly Result[];
  /** It comes from the user's own cluster. */
  readonly isLive: boolean;
  /** `server` unless it is worked out from a snapshot. */
  readonly evidence?: "snapshot";
  /** Completes "... on": "Kubernetes 1.34.3", say. */
  readonly server: string;
}

/** Values and list positions are left out: a fault is the same one when only they differ. */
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
  // Of two like faults in a list, the old one is that of the item with the same key, wherever it now stands.
  for (const isStrict of [true, false]) {
    for (const now of head.filter((observation) => !old.has(observation))) {
      const twin = [...unmatched].find(
        (then) => isSameObservation(then, now) && (!isStrict || placeOf(then) === placeOf(now)),
      );
      if (twin && unmatched.delete(twin)) old.add(now);
    }
  }
  return head.map((observation) => ({ observation, isOld: old.has(observation) }));
}
