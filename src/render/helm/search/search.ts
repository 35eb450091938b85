// Searches for values that reach the lines which no written values print. Real Helm renders each batch of them.
import { groupBy, lazy, memoize } from "../../../collections.js";
import { SCHEMA_VERSION } from "../../../kubernetes/schema.js";
import { LIMITS } from "../../../limits.js";
import { mappingAt } from "../../../manifest/value.js";
import type { Tree } from "../../../run/context.js";
import { ProgramError, RenderError } from "../../../units/not-checked.js";
import type { Search, Trial, ValueSetting } from "../../trial.js";
import { capabilitiesOf } from "../command.js";
import type { ReleaseRenderer, ValueSet } from "../release-renderer.js";
import { defaultsOf, effectiveValues } from "../values.js";
import { Batcher } from "./batch.js";
import { Choices } from "./choices.js";
import { APIS, FLAGS, KUBE_VERSION, overlap, pathsIn } from "./expression.js";
import { type Goal, goalsOf } from "./goals.js";
import { impactOn } from "./impact.js";
import { outlineOf } from "./outline.js";
import { Prediction } from "./predict.js";
import { withSetting } from "./settings.js";
import { keyOfSetting, Solver, withSettings } from "./solver.js";
import { suspectsOf } from "./suspects.js";
import { trialRunner } from "./trials.js";

/** A goal that is not met yet. Goals are batched only with others of their `group`. */
interface Pending {
  readonly goal: Goal;
  ways: Goal["ways"];
  group: number;
}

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
  const apis = Object.fromEntries(capabilitiesOf(chart).map((api) => [api, true]));
  const withFlags = withSetting(withSetting(values, APIS, apis), KUBE_VERSION, `${SCHEMA_VERSION}.0`);
  const solver = new Solver(new Choices(chart, outline.uses));
  const batcher = new Batcher(solver, { settings: [], prediction: new Prediction(mappingAt(withFlags)) }, outline);
  const run = trialRunner(renderer, start, values, base);
  const trials: Promise<Trial>[] = [];
  let pending: Pending[] = goalsOf(chart, impact, tree.templatePatterns, batcher).map((goal) => ({
    goal,
    ways: goal.ways,
    group: 0,
  }));
  let [renders, groups] = [0, 0];

  /** Renders as many of these goals as fit together. The others wait for the next round. */
  async function advance(group: readonly Pending[]): Promise<void> {
    const add = batcher.open();
    const members = new Map<Pending, readonly ValueSetting[]>();
    let settings: readonly ValueSetting[] = [];
    for (const each of group) {
      while (each.ways[0] && !members.has(each)) {
        const batch = add(each.ways[0]);
        if (batch && batch.settings.length > 0) members.set(each, batch.settings.slice(settings.length));
        else if (batch || settings.length === 0 || !batcher.open()(each.ways[0])) each.ways = each.ways.slice(1);
        else break;
        settings = batch?.settings ?? settings;
      }
    }
    if (members.size === 0 || ++renders > LIMITS.trials) return;
    try {
      trials.push((await run(settings)).withBase);
      for (const each of members.keys()) each.ways = each.ways.slice(1);
    } catch (error) {
      if (!(error instanceof RenderError)) throw error;
      // A render that hits a limit would do so again.
      if (error instanceof ProgramError) isolate(error.output, settings, members);
      else renders = LIMITS.trials;
    }
  }

  /** Refuses the setting that made a render fail, or moves the goals that may have done so to groups of their own. */
  function isolate(
    error: string,
    settings: readonly ValueSetting[],
    members: ReadonlyMap<Pending, readonly ValueSetting[]>,
  ): void {
    const { suspects, isCertain } = suspectsOf(chart, error, settings);
    const [only] = suspects;
    if (only && (isCertain || (suspects.length === 1 && only.source !== "switch"))) {
      for (const suspect of suspects) solver.refused.add(keyOfSetting(suspect));
      return;
    }
    const blamed = only ? suspects : settings;
    const setters = [...members].filter(([, own]) => own.some((setting) => blamed.includes(setting)));
    const [single] = setters;
    if (single && [...members.values()].filter(({ length }) => length > 0).length === 1) {
      const culprit = single[1].findLast((setting) => blamed.includes(setting));
      if (culprit) solver.refused.add(keyOfSetting(culprit));
      return;
    }
    // A goal that needs a suspect setting would set it again, so it moves with the goal that set it first.
    const halves = [setters.slice(0, setters.length >> 1), setters.slice(setters.length >> 1)];
    for (const half of halves) {
      const own = half.flatMap(([, added]) => added.filter((setting) => blamed.includes(setting)));
      groups++;
      for (const [each, added] of members) {
        const needs = each.ways[0]?.some((condition) =>
          pathsIn(condition).some((path) => own.some((setting) => overlap(path, setting.path))),
        );
        const isSetter = added.some((setting) => blamed.includes(setting));
        if (isSetter ? half.some(([setter]) => setter === each) : needs && setters.length > 1) each.group = groups;
      }
    }
  }

  while (renders < LIMITS.trials) {
    pending = pending.filter(({ goal, ways }) => ways.length > 0 && !(goal.branch && reached.has(goal.branch)));
    if (pending.length === 0) break;
    await Promise.all([...groupBy(pending, ({ group }) => group).values()].map(advance));
  }

  const usesByTemplate = lazy(() => groupBy(outline.uses, ({ route }) => route.template.path));
  const readBy = memoize((template: string) => [
    ...(usesByTemplate().get(template) ?? []).map(({ path }) => path),
    ...(usesByTemplate().get(template)?.[0]?.route.conditions.flatMap(pathsIn) ?? []),
  ]);
  return {
    trials: await Promise.all(trials),
    isReadBy: (template, { path }) => path[0] === FLAGS || readBy(template).some((read) => overlap(path, read)),
    async retry(settings) {
      const attempt = withSettings(batcher.start, settings);
      try {
        return await (
          await run((batcher.repaired(attempt, 0, () => true) ?? attempt).settings)
        ).withBase;
      } catch (error) {
        if (error instanceof RenderError) return undefined;
        throw error;
      }
    },
  };
}
