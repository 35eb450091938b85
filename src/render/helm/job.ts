// A chart on its own is checked as its users will install it: with each set of values, and with each switch turned on.
import { posix } from "node:path";
import { lazy } from "../../collections.js";
import { SetupError } from "../../errors.js";
import { LIMITS } from "../../limits.js";
import type { Declaration } from "../../manifest/traced-value.js";
import { type Mapping, type Path, textAt, valueAt } from "../../manifest/value.js";
import type { RenderContext } from "../../run/context.js";
import type { SourceFile } from "../../source/file.js";
import { matcherOf } from "../../source/globs.js";
import { CHART } from "../../units/apply-settings.js";
import { type Obstacle, obstacleFrom } from "../../units/not-checked.js";
import type { Manifest, Unit } from "../../units/unit.js";
import { code, listOf } from "../../words.js";
import { combine, type Recipe, type Rendering } from "../job.js";
import { type Output, unitOf } from "../rendered-document.js";
import { type Chart, chartDependsOn } from "./chart.js";
import { isDeliberate } from "./failure.js";
import { inflate } from "./render-chart.js";
import { defaultsOf, effectiveValues, unwritten, valuesIn } from "./values.js";
import { type Switch, switchesOf } from "./values-overrides.js";

interface ValueSet {
  /** Empty for the defaults. */
  readonly name: string;
  readonly files: readonly SourceFile[];
  readonly values?: Mapping;
  readonly isFromCi?: boolean;
}

const RELEASE_NAME = /^[a-z\d](?:[a-z\d-]{0,51}[a-z\d])?$/;

export function chartRecipe(chart: Chart, context: RenderContext): Recipe {
  const { folder } = chart;
  const settings = context.config.charts.findLast(({ path }) => matcherOf([path])(folder));
  const configured = settings?.valueSets ?? [];
  const release = {
    name: settings?.releaseName ?? (RELEASE_NAME.test(chart.name) ? chart.name : "release"),
    namespace: settings?.namespace ?? "default",
    isUpgrade: true,
  };
  const siblings: Unit[] = [];
  const othersOf = (path: string): string[] => context.usersOf(path).filter((id) => id !== `${folder}:`);

  function valueSets(): ValueSet[] {
    const find = (path: string): SourceFile | [] => {
      const file = context.revision.files.get(posix.normalize(path));
      if (!file && context.isHead)
        throw new SetupError(`the values file "${path}", which the configuration names, does not exist.`);
      return file ?? [];
    };
    return [
      { name: "", files: [] },
      ...configured.map(({ name, files, values }, index) => ({
        name: name ?? (files.join(", ") || `value set ${index + 1}`),
        files: files.flatMap(find),
        values,
      })),
      ...[...chart.files].flatMap(([name, file]) =>
        /^ci\/[^/]*-values\.ya?ml$/.test(name) ? { name, files: [file], isFromCi: true } : [],
      ),
    ];
  }

  function layersOf({ files, values }: ValueSet, trial?: Switch): Declaration[] {
    const extras = [values, trial?.values].flatMap((extra) => (extra ? unwritten(chart, extra) : []));
    return [...files.flatMap(valuesIn), ...extras];
  }

  async function cookSet(set: ValueSet, trial?: Switch): Promise<Rendering> {
    const parts = [set.name, trial?.label ?? ""].filter(Boolean);
    const variant = parts.map(code).join(" and ") || "its default values";
    const [id, label] = [`${folder}:${parts.join(" ")}`, code(folder)];
    try {
      const { outputs, obstacles } = await inflate(
        chart,
        { ...release, values: layersOf(set, trial) },
        context.workshop,
      );
      const unit = unitOf(
        {
          id,
          label,
          variant,
          chartName: chart.name,
          type: "helm",
          namespace: release.namespace,
          trial: trial?.label,
          isLongShot: trial?.isLongShot,
        },
        folder,
        outputs.map((output) => withChartUsers(output, siblings, othersOf)),
        context.deployerAt(folder, CHART),
      );
      siblings.push(unit);
      return { units: [unit], obstacles };
    } catch (error) {
      const unit = { id, label: `${label} with ${variant}` };
      return { units: [], obstacles: [obstacleFrom(error, chart.metadata.trace(["name"]), unit)] };
    }
  }

  async function trySwitches(working: ValueSet): Promise<Rendering> {
    const switches = switchesOf(chart, effectiveValues([...defaultsOf(chart), ...layersOf(working)]), context.clues);
    const trials = await Promise.all(switches.slice(0, LIMITS.trials).map((trial) => cookSet(working, trial)));
    const untried = switches.filter(({ isLongShot }, index) => !isLongShot && !trials[index]?.units.length);
    const labels = listOf(
      untried.map(({ label }) => code(label)),
      3,
      "or",
    );
    const cause = untried.flatMap((trial) => trials[switches.indexOf(trial)]?.obstacles ?? [])[0]?.reason;
    const reason = cause
      ? `${code(folder)} does not render with ${labels}: ${code(cause)}`
      : `${labels} would take ${code(folder)} past the limit of ${LIMITS.trials} trials`;
    const origin = chart.metadata.trace(["version"]);
    return {
      units: combine(trials).units,
      obstacles: untried.length > 0 ? [{ type: "unresolved", origin, reason }] : [],
    };
  }

  /** Given that another set of values renders. */
  function worthSaying(obstacle: Obstacle, set: ValueSet, working: ValueSet): Obstacle[] {
    if (obstacle.type === "failed")
      return [set.name === "" && isDeliberate(obstacle.reason) ? { ...obstacle, type: "defaults" } : obstacle];
    // A dependency that only the chart's tests turn on matters when those tests change.
    const isChanged = context.hasBase && set.files.some(({ path }) => context.isSubject(path));
    return set.isFromCi && set !== working && !isChanged ? [] : [obstacle];
  }

  return {
    id: `${folder}:`,
    dependsOn: (interest) =>
      chartDependsOn(chart, interest) ||
      configured.some(({ files }) => files.some((path) => interest.hasFile(posix.normalize(path)))),
    cook: lazy(async () => {
      const cooked = await Promise.all(valueSets().map(async (set) => ({ set, ...(await cookSet(set)) })));
      const working = cooked.find(({ units }) => units.length > 0)?.set;
      if (!working) return combine(cooked);
      const sets = cooked.map(({ set, units, obstacles }) => ({
        units,
        obstacles: obstacles.flatMap((obstacle) => worthSaying(obstacle, set, working)),
      }));
      return combine([...sets, await trySwitches(working)]);
    }),
  };
}

/** Adds the chart's renders that have the field, and whatever else reads the template. */
export function withChartUsers(
  output: Output,
  siblings: readonly Unit[],
  othersOf: (path: string) => readonly string[],
): Output {
  return {
    document: output.document,
    explain(written, index) {
      const explained = output.explain(written, index);
      const isTwin = (other: Manifest, path: Path): boolean =>
        other.file === explained.file && valueAt(other.body, path) !== undefined;
      const usersOf = (file: SourceFile, path: Path): string[] => [
        ...siblings
          .filter((unit) => unit.ofKind(textAt(written, "kind") ?? "").some((other) => isTwin(other, path)))
          .map(({ id }) => id),
        ...othersOf(file.path),
      ];
      return {
        ...explained,
        trace(path) {
          const origin = explained.trace(path);
          return { ...origin, users: () => usersOf(origin.file, path) };
        },
      };
    },
  };
}
