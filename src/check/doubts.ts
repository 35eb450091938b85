import { atMost } from "../rules/severity.js";
import type { Problem } from "./problem.js";

const GUESSED = "No deployer in this repository is seen to cover it, so the applier is a guess.";

/** An error needs certainty that the object is deployed as it was seen here. */
export function withDoubts(problem: Problem, ownDoubt?: string): Problem {
  const { manifest, message, severity, holdsForAnyApplier } = problem;
  const doubt =
    ownDoubt ?? manifest?.unit.doubt ?? (manifest?.deployer.isGuess && !holdsForAnyApplier ? GUESSED : undefined);
  if (!doubt && !manifest?.unit.trial) return problem;
  return { ...problem, severity: atMost(severity, "warning"), message: doubt ? `${message} ${doubt}` : message };
}
