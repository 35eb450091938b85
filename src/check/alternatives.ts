import { deployerOf } from "../deployers/deployers.js";
import { removalPatch } from "../deployers/snippets.js";
import type { Origin } from "../manifest/origin.js";
import { mappingAt } from "../manifest/value.js";
import { guardAgainst } from "../render/helm/advice.js";
import type { Manifest } from "../units/unit.js";
import { code, codeBlock } from "../words.js";
import type { Problem } from "./problem.js";

/**
 * Advice for when deleting the line is not the fix, because another unit needs it or it lies in someone else's files.
 */
export function adviceInsteadOfDeleting(
  problem: Problem,
  manifest: Manifest,
  origin: Origin,
  isNeeded: boolean,
): string | undefined {
  const { path = [], field = "", removal } = problem;
  const { kind, name, unit } = manifest;
  const deployer = deployerOf(manifest);
  const hasPostRenderer = deployer?.postRendererAdvice !== undefined;
  const withFirstStep = (advice: string): string => [advice, removal?.firstStep].filter(Boolean).join("\n\n");
  // A HelmRelease's objects belong to the unit that holds the release, but that unit's Kustomize patches cannot reach
  // them.
  const type = hasPostRenderer ? "helm" : unit.type;
  const sharesKustomization =
    (origin.usedBy?.() ?? []).filter(({ deployedFrom }) => deployedFrom === manifest.sourceRoot).length > 1;
  const canPatch = type === "kustomize" && !sharesKustomization;
  const needsSetting = origin.isThirdParty === true || (isNeeded && !canPatch);
  const setting =
    needsSetting && (deployer?.postRendererAdvice?.(manifest, path) ?? deployer?.ignoreAdvice?.(manifest, path));
  if (setting) {
    const advice = `${origin.isThirdParty ? "The field is set in someone else's files." : "Other deployments need this line, so keep it."} ${setting}`;
    // A post-renderer deletes the field, so it needs the same first step as deleting the line. An ignore rule does not.
    return hasPostRenderer ? withFirstStep(advice) : advice;
  }
  if (type === "kustomize" && (isNeeded || origin.isThirdParty || origin.overridesAnother)) {
    const opening = isNeeded
      ? "Other overlays may need this line, so keep it. Remove"
      : origin.isThirdParty
        ? "The field is set in someone else's files. Remove"
        : "Deleting this line would only uncover the value below it. Delete it, and remove";
    const patch = ["patches:", ...removalPatch(kind, origin.nameInBuild ?? name, path).map((line) => `  ${line}`)];
    return withFirstStep(
      `${opening} the field in each affected kustomization:\n${codeBlock("yaml", patch.join("\n"))}`,
    );
  }
  if (origin.isThirdParty)
    return withFirstStep(
      `The chart is someone else's. Look for a value that leaves ${code(field)} out, or ask its maintainers for one.`,
    );
  if (type !== "helm")
    return isNeeded
      ? withFirstStep("Other deployments need this line, so give this one a copy of the manifest without it.")
      : undefined;
  const evidence = evidenceOf(problem, manifest);
  const guard = evidence && guardAgainst(evidence, origin);
  // Keep a line that prints a chart's value, since some users set it. Keep a replica count for users who turn the
  // autoscaler off.
  const isCount = problem.rule.fix?.firstDo !== undefined;
  if (!isNeeded && !origin.via && !(guard && isCount && removal?.firstStep)) return undefined;
  const how = guard ? `: wrap it in ${code(`{{- if ${guard} }}`)} and ${code("{{- end }}")}` : "";
  return withFirstStep(`Other values may need this line, so print it only when no controller owns the field${how}.`);
}

/** The line that shows that the controller acts on the object: a reference from another object, or an annotation. */
function evidenceOf({ related, rule }: Problem, { body, trace }: Manifest): Origin | undefined {
  const words = rule.claims.flatMap(({ mentions }) => mentions ?? []);
  const key = Object.keys(mappingAt(body, "metadata", "annotations")).find((name) =>
    words.some((word) => name.includes(word)),
  );
  return related?.[0]?.origin() ?? (key === undefined ? undefined : trace(["metadata", "annotations", key]));
}
