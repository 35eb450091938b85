// What a job's search for values hands to the checks, which cut it down to the values that a finding needs.
import type { Origin } from "../manifest/origin.js";
import { childrenOf, type Path, type Value } from "../manifest/value.js";
import { MADE_UP_WORD } from "../units/made-up-values.js";
import type { NotChecked } from "../units/not-checked.js";
import type { Unit, UnitInfo } from "../units/unit.js";

export interface ValueSetting {
  readonly path: Path;
  readonly value: Value;
  /**
   * Where the value comes from:
   * - `switch`: a boolean, or a word or number that a condition compares it with
   * - `example`: a comment in `values.yaml`
   * - `madeUp`: ssa-lint, because a condition wants any value
   * - `emptied`: ssa-lint took a default away
   * - `cluster`: it is no value, but the Kubernetes version, an API, or that the release is new
   */
  readonly source: "switch" | "example" | "madeUp" | "emptied" | "cluster";
  /** `values.yaml` has the key. */
  readonly isDeclared: boolean;
}

/** Whether ssa-lint chose the value's content, so that a fault in it says nothing about the chart. */
export function isSupplied({ source }: ValueSetting): boolean {
  return source === "example" || source === "madeUp";
}

/** A chart rendered with values that the search found. */
export interface Trial {
  readonly settings: readonly ValueSetting[];
  /** The settings that the base's version of the chart does not read. */
  readonly newSettings: readonly ValueSetting[];
  readonly unit: (info?: Partial<UnitInfo>) => Unit;
  /** Renders the base with the same values. Undefined if there is no base, or it does not render. */
  readonly baseUnit: (info?: Partial<UnitInfo>) => Promise<Unit | undefined>;
}

export interface Search {
  readonly trials: readonly Trial[];
  /** Those of the trials that are worth comparing with the base, to find a change that the server refuses. */
  readonly compared: ReadonlySet<Trial>;
  /** The switches with which the chart rendered at the base, and no longer does. */
  readonly notChecked: readonly NotChecked[];
  /** Renders with these settings, and with any values that they make the chart demand. Undefined if that fails. */
  readonly retry: (settings: readonly ValueSetting[]) => Promise<Trial | undefined>;
  /** The settings, and a value for each empty one that the template then reads. The line at `origin` still prints. */
  readonly withBlanksFilled: (settings: readonly ValueSetting[], template: string, origin: Origin) => ValueSetting[];
  /** Those of the settings that printing this template can read. */
  readonly readBy: (template: string, settings: readonly ValueSetting[]) => ValueSetting[];
  /** Those of the settings that these lines, or the conditions around them, read. */
  readonly readAt: (origins: readonly Origin[], settings: readonly ValueSetting[]) => ValueSetting[];
}

/** Every key and string that ssa-lint makes up has this word, and every number is this one, to recognize them by. */
export const MADE_UP = { word: MADE_UP_WORD, number: 37 } as const;

/** The scalars in a value, and its keys unless `hasKeys` is false. */
export function wordsIn(value: Value | undefined, hasKeys = true): string[] {
  if (typeof value !== "object" || value === null) return value == null ? [] : [String(value)];
  return childrenOf(value).flatMap(([key, child]) => [
    ...(hasKeys && typeof key === "string" ? [key] : []),
    ...wordsIn(child, hasKeys),
  ]);
}
