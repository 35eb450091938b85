import { ignoresOf } from "../config/policy.js";
import { isRenderedWithoutCluster } from "../deployers/lookup.js";
import type { RunContext } from "../run/context.js";
import { isReported } from "../scope/paths.js";
import type { Problem } from "./problem.js";
import { isSuppressedInSource } from "./suppressions.js";

/** Returns a test for the problems that a whole run would not show. One that comes out of hiding is new. */
export function isHiddenUnder(run: RunContext): (problem: Problem) => boolean {
  const isIgnored = ignoresOf(run.config);
  return (problem) => {
    const { rule, manifest } = problem;
    const file = problem.origin().file.path;
    return (
      run.config.rules[rule.id] === "off" ||
      isSuppressedInSource(problem) ||
      isIgnored(rule.id, file, manifest) ||
      printsLiveValue(problem) ||
      (manifest !== undefined &&
        !isReported({ origin: problem.origin(), sourceRoot: manifest.sourceRoot, mustBeSeen: true }, run))
    );
  };
}

/**
 * A template that prints the live value cannot conflict with it. A snapshot or a dry run proves nothing here, because
 * it was given the template's fallback value.
 */
export function printsLiveValue({ origin, outcome, manifest }: Problem): boolean {
  return Boolean(manifest && outcome && origin().readsLiveValue && !isRenderedWithoutCluster(manifest));
}
