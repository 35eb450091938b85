// Renders a chart with the values that the search found, and its base version with the same values.
import { lazy, memoize } from "../../../collections.js";
import { type Mapping, valueAt } from "../../../manifest/value.js";
import type { Tree } from "../../../run/context.js";
import { RenderError } from "../../../units/not-checked.js";
import type { Trial, ValueSetting } from "../../trial.js";
import { chartsOf } from "../chart.js";
import { capabilitiesOf } from "../command.js";
import { ReleaseRenderer, type ValueSet } from "../release-renderer.js";
import type { ChartOutput } from "../render-chart.js";
import { templatesOf } from "../templates.js";
import { defaultsOf, effectiveValues } from "../values.js";
import { commandOf, labelOf, releaseWith } from "./settings.js";
import { keyOfSetting } from "./solver.js";

/** It resolves as soon as the head has rendered, so that the search can go on while the base renders. */
type Run = (settings: readonly ValueSetting[]) => Promise<{ readonly withBase: Promise<Trial> }>;

/** `values` are the effective values of `start`. The function rejects with a `RenderError` if the head does not render. */
export function trialRunner(head: ReleaseRenderer, start: ValueSet, values: Mapping, baseTree: Tree | undefined): Run {
  const baseChart = baseTree && chartsOf(baseTree.revision)(head.chart.folder);
  const base = baseTree && baseChart && new ReleaseRenderer(baseChart, baseTree);
  const baseStart = { ...start, files: start.files.flatMap(({ path }) => baseTree?.revision.files.get(path) ?? []) };
  const baseDefaults = lazy(() => effectiveValues(baseChart ? defaultsOf(baseChart) : []));
  const baseMentions = memoize(
    (key: string) => baseChart !== undefined && templatesOf(baseChart).some(({ file }) => file.text.includes(key)),
  );
  const isNew = ({ path, source, isDeclared }: ValueSetting): boolean =>
    source !== "cluster" &&
    valueAt(baseDefaults(), path) === undefined &&
    (isDeclared || !path.every((step) => typeof step === "number" || baseMentions(step)));

  async function renderBase(settings: readonly ValueSetting[]): Promise<ChartOutput | undefined> {
    if (!base) return undefined;
    // The base's schema may refuse the keys that the change adds.
    const release = (): ReturnType<typeof releaseWith> =>
      releaseWith(base.releaseWith(baseStart), base.chart, values, settings);
    try {
      return await base.run({ ...release(), isTrial: true, skipsSchemaValidation: true });
    } catch (error) {
      if (error instanceof RenderError) return undefined;
      throw error;
    }
  }

  const known = new Map<string, ReturnType<Run>>();
  const run: Run = async (settings) => {
    const release = releaseWith(head.releaseWith(start), head.chart, values, settings);
    const output = await head.run({ ...release, isTrial: true });
    const withBase = renderBase(settings).then((before): Trial => ({
      settings,
      newSettings: base ? settings.filter(isNew) : [],
      units(extra) {
        const command = commandOf(head.chart, release, start, settings, capabilitiesOf(head.chart));
        const info = { valuesOverride: labelOf(settings), command, ...extra };
        return { head: head.unitOf(output, start, info), base: before && base?.unitOf(before, baseStart, info) };
      },
    }));
    // The search awaits it later. Until then, the end of the run must not count as an unhandled rejection.
    withBase.catch(() => undefined);
    return { withBase };
  };
  return (settings) => {
    const key = settings.map(keyOfSetting).sort().join();
    const result = known.get(key) ?? run(settings);
    known.set(key, result);
    return result;
  };
}
