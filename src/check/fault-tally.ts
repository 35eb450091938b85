import { memoize } from "../collections.js";
import type { Manifest, Unit } from "../deployment/unit.js";
import { LIMITS } from "../limits.js";
import type { Obstacle } from "../render/rendering.js";
import type { Verdict } from "./problem.js";

/** Each fault costs far more than its text, so a file's check ends at a limit, and says where. */
export class FaultTally {
  readonly obstacles: Obstacle[] = [];
  /** The objects that lie past the end, which no server is asked about either. */
  readonly skipped = new Set<Manifest>();
  private readonly countsIn = memoize<Unit, Map<string, number>>(() => new Map());

  withinLimit(manifest: Manifest, judge: (manifest: Manifest) => Verdict[]): Verdict[] {
    const counts = this.countsIn(manifest.unit);
    const before = counts.get(manifest.file) ?? 0;
    if (before > LIMITS.faults) this.skipped.add(manifest);
    const verdicts = this.skipped.has(manifest) ? [] : judge(manifest);
    if (verdicts.length === 0) return verdicts;
    counts.set(manifest.file, before + verdicts.length);
    if (before + verdicts.length > LIMITS.faults)
      this.obstacles.push({ type: "flood", origin: manifest.trace(["kind"]), reason: String(LIMITS.faults) });
    return verdicts.slice(0, LIMITS.faults - before);
  }
}
