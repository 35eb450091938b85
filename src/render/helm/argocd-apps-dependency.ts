// A chart that depends on `argocd-apps` makes Applications from its own values, whether or not that chart is at hand.
import type { TracedValue } from "../../manifest/traced-value.js";
import type { RenderedDocument } from "../rendered-document.js";
import { isArgoApps, renderArgoApps, withLinesOf } from "./argocd-apps.js";
import { type Chart, withSubcharts } from "./chart.js";
import { isEnabled, type Package } from "./package.js";
import { effectiveValues } from "./values.js";

interface Rendered {
  readonly outputs: readonly RenderedDocument[];
  /** The dependencies whose objects are not among them. */
  readonly missing: Package["missing"];
}

export function withArgoApps(rendered: Rendered, top: Chart, layers: readonly TracedValue[]): Rendered {
  let { outputs, missing } = rendered;
  for (const { chart, prefix } of withSubcharts(top))
    for (const dependency of chart.dependencies.filter((each) => isArgoApps(each) && !each.chart)) {
      if (!isEnabled(dependency, effectiveValues(layers), prefix)) continue;
      const apps = renderArgoApps(layers, dependency.version, [...prefix, dependency.alias]);
      const isMissing = rendered.missing.some((each) => each.dependency === dependency);
      outputs = isMissing ? [...outputs, ...apps.outputs] : withLinesOf(apps, outputs);
      if (apps.isComplete) missing = missing.filter((each) => each.dependency !== dependency);
    }
  return { outputs, missing };
}
