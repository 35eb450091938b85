// Renders a chart with the values that the search found, and its base version with the same values.
import { lazy, memoize } from "../../../collections.js";
import { type Mapping, valueAt } from "../../../manifest/value.js";
import type { Tree } from "../../../run/context.js";
import type { SourceFile } from "../../../source/file.js";
import { asRenderError, type NotChecked, notCheckedFrom, RenderError } from "../../../units/not-checked.js";
import { code } from "../../../words.js";
import { isSupplied, type Trial, type ValueSetting, wordsIn } from "../../trial.js";
import { chartsOf } from "../chart.js";
import { capabilitiesOf } from "../capabilities.js";
import { isDeliberate } from "../failure.js";
import { ReleaseRenderer, type ValueSet } from "../release-renderer.js";
import type { ChartOutput } from "../render-chart.js";
import { templatesOf } from "../templates.js";
import { defaultsOf, effectiveValues } from "../values.js";
import { commandOf, labelOf, releaseWith } from "./settings.js";
import { keyOfSetting } from "./solver.js";

type Outcome = Trial | RenderError;

interface TrialRunner {
  readonly run: (settings: readonly ValueSetting[]) => Promise<Outcome>;
  /** The head's failure with these settings, if the base renders with them and the head does not. */
  readonly regressionWith: (settings: readonly ValueSetting[]) => Promise<NotChecked[]>;
}

/** `values` are the effective values of `start`. An upgrade is rendered only for a template that `isAffected`. */
export function trialRunner(
  head: ReleaseRenderer,
  start: ValueSet,
  values: Mapping,
  baseTree: Tree | undefined,
  isAffected: (template: SourceFile) => boolean,
): TrialRunner {
  const { chart } = head;
  const baseChart = baseTree && chartsOf(baseTree.revision)(chart.folder);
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

  async function renderBase(
    settings: readonly ValueSetting[],
    checksUpgrade = false,
  ): Promise<ChartOutput | undefined> {
    if (!base) return undefined;
    try {
      const release = releaseWith(base.releaseWith(baseStart), base.chart, values, settings);
      const checksUpgradeOf = (): boolean => checksUpgrade;
      // The base's schema may refuse the keys that the change adds.
      return await base.run({ ...release, isTrial: true, skipsSchemaValidation: true, checksUpgradeOf });
    } catch (error) {
      if (error instanceof RenderError) return undefined;
      throw error;
    }
  }

  async function run(settings: readonly ValueSetting[]): Promise<Outcome> {
    const release = releaseWith(head.releaseWith(start), chart, values, settings);
    const output = await head.run({ ...release, isTrial: true, checksUpgradeOf: isAffected }).catch(asRenderError);
    if (output instanceof RenderError) return output;
    // The base's upgrade matters only to tell whether a fault that is reported is new.
    const before = memoize((checksUpgrade: boolean) => renderBase(settings, checksUpgrade));
    const apis = capabilitiesOf(chart, head.tree.sandbox.clusterVersion);
    const command = commandOf(chart, { ...release, isUpgrade: output.isUpgrade }, start, settings, apis);
    const info = { valuesOverride: labelOf(settings), command };
    return {
      settings,
      newSettings: base ? settings.filter(isNew) : [],
      unit: (extra) => head.unitOf(output, start, { ...info, ...extra }),
      baseUnit: (extra) =>
        before(extra?.faults !== undefined).then((old) => old && base?.unitOf(old, baseStart, { ...info, ...extra })),
    };
  }

  const outcomes = new Map<string, Promise<Outcome>>();
  return {
    run(settings) {
      const key = settings.map(keyOfSetting).sort().join();
      const outcome = outcomes.get(key) ?? run(settings);
      outcomes.set(key, outcome);
      return outcome;
    },
    async regressionWith(settings) {
      const areOld = settings.every(
        (each) => each.isDeclared && !isNew(each) && (each.source === "switch" || isSupplied(each)),
      );
      const before = areOld && settings.length > 0 ? await renderBase(settings) : undefined;
      // A value that the base did not print may just have the wrong shape.
      const isPrinted = ({ value }: ValueSetting): boolean =>
        wordsIn(value, false).every((word) => before?.outputs.some(({ document }) => document.text.includes(word)));
      const supplied = settings.filter(isSupplied);
      if (!before || !supplied.every(isPrinted)) return [];
      const label = labelOf(settings);
      const unit = { id: `${chart.folder}:${label}`, label: `${code(chart.folder)} with ${code(label)}` };
      const failure = await head
        .run(releaseWith(head.releaseWith(start), chart, values, settings))
        .catch(asRenderError);
      if (!(failure instanceof RenderError) || isDeliberate(failure.message)) return [];
      // Any other error may come from what a supplied value lacks.
      if (supplied.length > 0 && !failure.message.includes("YAML parse error")) return [];
      const renderedAtBase = supplied.length === 0 && !start.madeUp;
      return [{ ...notCheckedFrom(failure, chart.metadata.trace(["name"]), unit), renderedAtBase }];
    },
  };
}
