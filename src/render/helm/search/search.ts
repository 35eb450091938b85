// Searches for values that reach the lines which no written values print. Real Helm renders each batch of them.
import { lazy } from "../../../collections.js";
import { fullVersionOf } from "../../../kubernetes/api-versions.js";
import { mappingAt } from "../../../manifest/value.js";
import type { Tree } from "../../../run/context.js";
import { hasUsedTime } from "../../../run/deadline.js";
import { type NotChecked, ProgramError, RenderError } from "../../../units/not-checked.js";
import type { Search, Trial } from "../../trial.js";
import { capabilitiesOf } from "../capabilities.js";
import { isDeliberate } from "../failure.js";
import type { ReleaseRenderer, ValueSet } from "../release-renderer.js";
import { switchesNearLookup } from "../upgrade/switches.js";
import { defaultsOf, effectiveValues } from "../values.js";
import { Batcher } from "./batch.js";
import { withBlanksFilled } from "./blanks.js";
import { Choices } from "./choices.js";
import { diagnose } from "./diagnosis.js";
import { APIS, CONTEXT, KUBE_VERSION } from "./expression.js";
import { goalsOf } from "./goals.js";
import { impactOn } from "./impact.js";
import { outlineOf } from "./outline.js";
import { Prediction } from "./predict.js";
import { readersIn } from "./readers.js";
import { type Batch, Schedule } from "./schedule.js";
import { withSetting } from "./settings.js";
import { Solver, withSettings } from "./solver.js";
import { trialRunner } from "./trials.js";

/** A changed line can clash with any other in its template, but the first renders print nearly all of those. */
const RENDERS_FOR_UNCHANGED_LINES = 4;
const RENDERS_IF_ALL_IS_AFFECTED = 10;

function isUrgent({ members }: Batch): boolean {
  return [...members.keys()].some(({ goal }) => goal.isUrgent);
}

/** `start` is a set of values that renders. Undefined if the change alters none of the chart's objects. */
export async function searchValues(
  renderer: ReleaseRenderer,
  start: ValueSet,
  base: Tree | undefined,
  renders: number,
): Promise<Search | undefined> {
  const { chart, tree, reached } = renderer;
  // Lines that are not reached are a gap in the report, but a timeout would lose the whole run.
  const isLate = (): boolean => hasUsedTime(tree.sandbox.options.signal, 1 / 2);
  const outlined = lazy(() => outlineOf(chart));
  const impact = isLate() ? undefined : impactOn(chart, start, tree, outlined);
  if (!impact) return undefined;
  const outline = outlined();
  const release = renderer.releaseWith(start);
  const values = effectiveValues([...defaultsOf(chart), ...release.values]);
  const context = { ".Release.Name": release.name, ".Release.Namespace": release.namespace, ".Chart.Name": chart.name };
  const { clusterVersion } = tree.sandbox;
  const apis = Object.fromEntries(capabilitiesOf(chart, clusterVersion).map((api) => [api, true]));
  const withFlags = withSetting(
    withSetting(withSetting(values, APIS, apis), CONTEXT, context),
    KUBE_VERSION,
    fullVersionOf(clusterVersion),
  );
  const choices = new Choices(chart, outline.uses);
  const solver = new Solver(choices);
  const batcher = new Batcher(solver, { settings: [], prediction: new Prediction(mappingAt(withFlags)) }, outline);
  const { run, regressionWith } = trialRunner(
    renderer,
    start,
    values,
    base,
    (template) => impact.affectsAll || impact.affects(template),
  );
  const trials: Trial[] = [];
  const compared = new Set<Trial>();
  const schedule = new Schedule(goalsOf(chart, impact, tree.templatePatterns, batcher), solver, batcher);
  const notChecked: NotChecked[] = [];
  let left = renders;
  let spare = impact.affectsAll ? RENDERS_IF_ALL_IS_AFFECTED : RENDERS_FOR_UNCHANGED_LINES;

  for (let round; left > 0 && !isLate() && (round = schedule.nextRound(reached).slice(0, left)).length > 0;) {
    left -= round.length;
    if (tree.workspace.change && !round.some(isUrgent)) left = Math.min(left, (spare -= round.length));
    const outcomes = await Promise.all(round.map(async (batch) => ({ batch, outcome: await run(batch.settings) })));
    // The outcomes are taken in a fixed order, so that the search does not depend on which render ends first.
    for (const { batch, outcome } of outcomes) {
      if (!(outcome instanceof RenderError)) {
        trials.push(outcome);
        if (compared.size === 0 || isUrgent(batch) || impact.affectsAll) {
          compared.add(outcome);
          // The base renders while the search goes on. The checks wait for it, and see its error then.
          outcome.baseUnit().catch(() => undefined);
        }
        schedule.succeeded(batch);
      } else if (!(outcome instanceof ProgramError)) left = 0;
      else {
        const diagnosis = diagnose(chart, outline, outcome, batch);
        const likely = base && schedule.likelyCauseOf(batch, diagnosis);
        const cause = schedule.failed(batch, diagnosis) ?? likely;
        // One broken line usually fails several batches.
        if (cause && notChecked.length === 0 && !isDeliberate(outcome.output))
          notChecked.push(...(await regressionWith(cause)));
      }
    }
  }

  const hidden = switchesNearLookup(chart, values).filter(
    ({ path }) => !outline.uses.some((use) => use.path.join() === path.join()),
  );
  const withLookup = hidden.length > 0 ? await run(hidden) : undefined;
  if (withLookup && !(withLookup instanceof RenderError)) trials.push(withLookup);

  const { usesIn, ...readers } = readersIn(outline);
  return {
    trials,
    compared,
    notChecked,
    ...readers,
    withBlanksFilled: (settings, template, origin) =>
      withBlanksFilled(withSettings(batcher.start, settings), usesIn(template), origin, batcher, choices),
    async retry(settings) {
      const attempt = withSettings(batcher.start, settings);
      const outcome = await run((batcher.repaired(attempt, 0, () => true) ?? attempt).settings);
      return outcome instanceof RenderError ? undefined : outcome;
    },
  };
}
