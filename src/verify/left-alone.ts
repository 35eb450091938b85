// A dry run and a snapshot model the applier's request. This adds the exceptions that the offline check also knows, so
// that neither reports a field that the deployer leaves alone.
import { ignorablePartsOf } from "../check/ownership.js";
import type { CheckContext } from "../check/problem.js";
import { type Path, startsWith } from "../manifest/value.js";
import { holds } from "../rules/expression.js";
import { applierOf } from "../units/apply-settings.js";
import type { ContestedField } from "./observation.js";

export function isLeftAlone(observation: ContestedField, { claimsOn }: CheckContext): boolean {
  const { manifest, path, manager, doubt } = observation;
  const ignoreModeAt = (at: Path): string | undefined => manifest.applySettings.ignoreModeOf?.(manifest, at, manager);
  if (ignoreModeAt(path) === "kept") return true;
  const { mode, hasRebaseRules } = applierOf(manifest);
  return claimsOn(manifest).some((claim) => {
    const { kapp, patchMerges } = claim.spec;
    if (!startsWith(path, claim.path)) return false;
    if (hasRebaseRules && (ignoreModeAt(claim.path) ?? kapp) === "kept") return true;
    // A rule says which part of a field its own controller changes. Another manager may have changed any part.
    if (claim.manager !== undefined && claim.manager !== manager) return false;
    if (ignorablePartsOf(claim).some((part) => ignoreModeAt(part) === "kept")) return true;
    // Without a doubt, the keys of the live map were compared, which shows more than the rule can.
    return mode === "patch" && doubt !== undefined && patchMerges !== undefined && holds(patchMerges, claim.bindings);
  });
}
