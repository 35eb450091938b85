// Recognizes a chart that works only as a part of another, although it lies outside that chart's `charts/`.
import { posix } from "node:path";
import type { Revision } from "../../source/revision.js";
import type { NotChecked } from "../../units/not-checked.js";
import { type Chart, chartsOf, withSubcharts } from "./chart.js";
import { lacksTemplate, lacksValue } from "./failure.js";
import { includeGraphOf } from "./includes.js";
import { defaultsOf, effectiveValues } from "./values.js";

/**
 * Whether it failed for want of a named template or of global values that a chart which depends on it has. That chart's
 * render checks it.
 */
export function needsItsParent(chart: Chart, { reason }: NotChecked, revision: Revision): boolean {
  const template = lacksTemplate(reason)
    ? /template ("[^"]*")(?: associated| not defined)/.exec(reason)?.[1]
    : undefined;
  if (!template && !(lacksValue(reason) && reason.includes(".Values.global"))) return false;
  return revision
    .pathsNamed(["Chart.yaml"])
    .flatMap((path) => chartsOf(revision)(posix.dirname(path)) ?? [])
    .filter((other) => other !== chart && withSubcharts(other).some((member) => member.chart === chart))
    .some((parent) =>
      template ? includeGraphOf(parent).definitions.has(template) : "global" in effectiveValues(defaultsOf(parent)),
    );
}
