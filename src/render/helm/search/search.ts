// Searches for values that reach the lines which no written values print. Real Helm renders each batch of them.
import { groupBy, lazy, memoize } from "../../../collections.js";
import { fullVersionOf } from "../../../kubernetes/api-versions.js";
import { LIMITS } from "../../../limits.js";
import { mappingAt } from "../../../manifest/value.js";
import type { Tree } from "../../../run/context.js";
import { type NotChecked, ProgramError, RenderError } from "../../../units/not-checked.js";
import type { Search, Trial } from "../../trial.js";
import { capabilitiesOf } from "../capabilities.js";
import { isDeliberate } from "../failure.js";
import type { ReleaseRenderer, ValueSet } from "../release-renderer.js";
import { switchesNearLookup } from "../upgrade/switches.js";
import { defaultsOf, effectiveValues } from "../values.js";
import { Batcher } from "./batch.js";
import { Choices } from "./choices.js";
import { diagnose } from "./diagnosis.js";
import { APIS, FLAGS, KUBE_VERSION, overlap, pathsIn } from "./expression.js";
import { goalsOf } from "./goals.js";
import { impactOn } from "./impact.js";
import { outlineOf } from "./outline.js";
import { Prediction } from "./predict.js";
import { Schedule } from "./schedule.js";
import { withSetting } from "./settings.js";
import { Solver, withSettings } from "./solver.js";
import { trialRunner } from "./trials.js";

/** `start` is a set of values that renders. Undefined if the change alters none of the chart's objects. */
export async function searchValues(
  renderer: ReleaseRenderer,
  start: ValueSet,
  base: Tree | undefined,
): Promise<Search | undefined> {
  const { chart, tree, reached } = renderer;
  const impact = impactOn(chart, start, tree);
  if (!impact) return undefined;
  const outline = outlineOf(chart);
  const values = effectiveValues([...defaultsOf(chart), ...renderer.releaseWith(start).values]);
  const { clusterVersion } = tree.sandbox;
  const apis = Object.fromEntries(capabilitiesOf(chart, clusterVersion).map((api) => [api, true]));
  const withFlags = withSetting(withSetting(values, APIS, apis), KUBE_VERSION, fullVersionOf(clusterVersion));
  const solver = new Solver(new Choices(chart, outline.uses));
  const batcher = new Batcher(solver, { settings: [], prediction: new Prediction(mappingAt(withFlags)) }, outline);
  const { run, regressionWith } = trialRunner(renderer, start, values, base);
  const trials: Promise<Trial>[] = [];
  const schedule = new Schedule(goalsOf(chart, impact, tree.templatePatterns, batcher), solver, batcher);
  const notChecked: NotChecked[] = [];
  let left: number = LIMITS.trials;

  for (let round; left > 0 && (round = schedule.nextRound(reached).slice(0, left)).length > 0;) {
    left -= round.length;
    const outcomes = await Promise.all(round.map(async (batch) => ({ batch, outcome: await run(batch.settings) })));
    // The outcomes are taken in a fixed order, so that the search does not depend on which render ends first.
    for (const { batch, outcome } of outcomes) {
      if (!(outcome instanceof RenderError)) {
        trials.push(outcome.withBase);
        schedule.succeeded(batch);
      } else if (!(outcome instanceof ProgramError)) left = 0;
      else if (schedule.failed(batch, diagnose(chart, outcome, batch)) && !isDeliberate(outcome.output))
        notChecked.push(...(await regressionWith(batch.settings)));
    }
  }

  const hidden = switchesNearLookup(chart, values).filter(
    ({ path }) => !outline.uses.some((use) => use.path.join() === path.join()),
  );
  const withLookup = hidden.length > 0 ? await run(hidden) : undefined;
  if (withLookup && !(withLookup instanceof RenderError)) trials.push(withLookup.withBase);

  const usesByTemplate = lazy(() => groupBy(outline.uses, ({ route }) => route.template.path));
  const readBy = memoize((template: string) => [
    ...(usesByTemplate().get(template) ?? []).map(({ path }) => path),
    ...(usesByTemplate().get(template)?.[0]?.route.conditions.flatMap(pathsIn) ?? []),
  ]);
  return {
    trials: await Promise.all(trials),
    notChecked,
    isReadBy: (template, { path }) => path[0] === FLAGS || readBy(template).some((read) => overlap(path, read)),
    async retry(settings) {
      const attempt = withSettings(batcher.start, settings);
      const outcome = await run((batcher.repaired(attempt, 0, () => true) ?? attempt).settings);
      return outcome instanceof RenderError ? undefined : outcome.withBase;
    },
  };
}
