// A chart that raises its major version tells its users that the upgrade needs steps of their own.
import coerce from "semver/functions/coerce.js";
import { chartsOf, hasChart } from "../render/helm/chart.js";
import { versionIn } from "../render/helm/versions.js";
import { atMost } from "../rules/severity.js";
import type { RunContext } from "../run/context.js";
import type { BaseVersions } from "../scope/base-versions.js";
import { ancestorsOf, isWithin } from "../source/folders.js";
import type { Revision } from "../source/revision.js";
import type { Manifest } from "../units/unit.js";
import type { Problem } from "./problem.js";

/**
 * Lowers a refused upgrade to a warning in such a chart. A step from 0.1 to 0.2 announces nothing, because many charts
 * take it for every feature.
 */
export function withAnnouncedBreaks(
  problems: readonly Problem[],
  baseVersionOf: BaseVersions,
  { workspace: { head, change } }: RunContext,
): Problem[] {
  return problems.map((problem) => {
    const { manifest, isAboutChange, outcome, severity, message } = problem;
    if (!change || !manifest || !isAboutChange || outcome !== "rejected") return problem;
    const [from, to] = [majorOf(baseVersionOf(manifest) ?? manifest, change.base), majorOf(manifest, head)];
    if (from === undefined || to === undefined || to <= from) return problem;
    const why = `The chart's major version goes from ${from} to ${to}, which announces a break, so give its users the steps in the upgrade notes.`;
    return { ...problem, severity: atMost(severity, "warning"), message: `${message} ${why}` };
  });
}

/**
 * The major version of the chart that is released with the object, if that chart is in the repository. Its users see
 * only that version, and not those of its subcharts.
 */
function majorOf({ sourceRoot, file, applySettings }: Manifest, revision: Revision): number | undefined {
  const folder = [sourceRoot, ...ancestorsOf(file).toReversed()].find((each) => hasChart(revision, each));
  // A chart that only prints a HelmRelease or an Application says nothing about the chart which that deploys.
  if (folder === undefined || (applySettings.declaredBy && isWithin(applySettings.declaredBy.file, folder)))
    return undefined;
  return coerce(versionIn(chartsOf(revision)(folder)?.metadata.value))?.major;
}
