// A chart on its own is checked as its users will install it: with each set of values, and with each switch turned on.
import { posix } from "node:path";
import { SetupError } from "../../errors.js";
import type { Manifest, Unit } from "../../manifest/unit.js";
import { type Path, valueAt } from "../../manifest/value.js";
import { matcherOf } from "../../source/globs.js";
import { code } from "../../words.js";
import { type Declaration, declarationIn } from "../declaration.js";
import { type Output, unitOf, withHelmHooks } from "../output.js";
import { combine, obstacleFrom, type Recipe, type RenderContext, type Rendering } from "../rendering.js";
import { type Chart, chartDependsOn } from "./chart.js";
import { inflate } from "./inflate.js";
import { switchesOf } from "./switches.js";
import { defaultsOf, effectiveValues } from "./values.js";

interface ValueSet {
  /** Empty for the defaults. */
  readonly name: string;
  readonly values: readonly Declaration[];
  /** The switch that makes this a trial. */
  readonly trial?: string;
}

export function chartRecipe(chart: Chart, context: RenderContext): Recipe {
  const { folder } = chart;
  const settings = context.config.charts.findLast(({ path }) => matcherOf([path])(folder));
  const configured = (settings?.valueSets ?? []).map(({ name, files, values }, index) => ({
    name: name ?? (files.join(", ") || `value set ${index + 1}`),
    files,
    values,
  }));
  const release = {
    name: settings?.releaseName ?? "release",
    namespace: settings?.namespace ?? "default",
    isUpgrade: true,
  };
  const unwritten = (value: Declaration["value"]): Declaration => ({
    value,
    trace: () => chart.metadata.trace(["name"]),
  });
  const siblings: Unit[] = [];

  async function cookSet({ name, values, trial }: ValueSet): Promise<Rendering> {
    const parts = [name, trial].flatMap((part) => (part ? code(part) : []));
    const variant = parts.join(" and ") || "its default values";
    const id = `${folder}:${[name, trial].filter(Boolean).join(" ")}`;
    try {
      const { outputs, obstacles } = await inflate(chart, { ...release, values }, context.workshop);
      const info = {
        id,
        label: code(folder),
        variant,
        chartName: chart.name,
        type: "helm",
        namespace: release.namespace,
        trial,
      } as const;
      const unit = unitOf(
        info,
        folder,
        outputs.map((output) => withUsers(output, siblings)),
        withHelmHooks(context.deployerAt(folder, "helm4")),
      );
      siblings.push(unit);
      return { units: [unit], obstacles: trial ? [] : obstacles };
    } catch (error) {
      const obstacle = obstacleFrom(error, chart.metadata.trace(["name"]), {
        id,
        label: `${code(folder)} with ${variant}`,
      });
      // A combination that the chart refuses is one that nobody can deploy.
      return { units: [], obstacles: trial ? [] : [obstacle] };
    }
  }

  function valueSets(): ValueSet[] {
    const fromCi = [...chart.files].filter(([path]) => /^ci\/[^/]*-values\.ya?ml$/.test(path));
    const read = (path: string): Declaration[] => {
      const file = context.revision.files.get(posix.normalize(path));
      if (!file && context.isHead)
        throw new SetupError(`the values file "${path}", which the configuration names, does not exist.`);
      return file ? [declarationIn(file)] : [];
    };
    return [
      { name: "", values: [] },
      ...configured.map(({ name, files, values }) => ({
        name,
        values: [...files.flatMap(read), ...(values ? [unwritten(values)] : [])],
      })),
      ...fromCi.map(([name, file]) => ({ name, values: [declarationIn(file)] })),
    ];
  }

  return {
    id: `${folder}:`,
    dependsOn: (interest) =>
      chartDependsOn(chart, interest) ||
      configured.some(({ files }) => files.some((path) => interest.hasFile(posix.normalize(path)))),
    async cook() {
      const sets = valueSets();
      const renderings = await Promise.all(sets.map(cookSet));
      const working = sets.find((_, index) => renderings[index]?.units.length);
      if (!working) return combine(renderings);
      const switches = switchesOf(chart, effectiveValues([...defaultsOf(chart), ...working.values]), context.clues);
      const trials = await Promise.all(
        switches.map(({ label, values }) =>
          cookSet({ ...working, values: [...working.values, unwritten(values)], trial: label }),
        ),
      );
      const { units, obstacles } = combine([...renderings, ...trials]);
      // Defaults may fail on purpose, to make the user choose.
      return {
        units,
        obstacles: obstacles.map((obstacle) =>
          obstacle.type === "failed" && obstacle.unit?.id === `${folder}:`
            ? { ...obstacle, type: "defaults" }
            : obstacle,
        ),
      };
    },
  };
}

/** Adds which of the chart's other renders have the field too, and so may need its line. */
function withUsers({ document, explain }: Output, siblings: readonly Unit[]): Output {
  return {
    document,
    explain(written, index) {
      const explained = explain(written, index);
      const isTwin = (other: Manifest, path: Path): boolean =>
        other.file === explained.file && valueAt(other.body, path) !== undefined;
      const users = (path: Path) => (): string[] =>
        siblings
          .filter((unit) => unit.ofKind(explained.body.kind as string).some((other) => isTwin(other, path)))
          .map(({ id }) => id);
      return { ...explained, trace: (path) => ({ ...explained.trace(path), users: users(path) }) };
    },
  };
}
