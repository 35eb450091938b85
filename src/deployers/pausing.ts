import type { Manifest } from "../units/unit.js";
import type { PauseWords } from "./deployer.js";
import { deployerOf } from "./deployers.js";

/** The words for pausing whatever deploys the object. A deployer that has none gets the general ones of its applier. */
export function pauseWordsOf(manifest: Manifest): PauseWords {
  const own = deployerOf(manifest)?.pauseWordsFor?.(manifest);
  if (own) return own;
  const applySettings = { ...manifest.applySettings, deployer: undefined, declaredBy: undefined };
  const undeclared = { ...manifest, applySettings };
  return deployerOf(undeclared)?.pauseWordsFor?.(undeclared) ?? {};
}
