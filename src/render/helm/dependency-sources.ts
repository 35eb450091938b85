// Decides at render time whether a local copy stands in for a remote dependency, and says where versions differ.
import { memoize, memoizeWeakly } from "../../collections.js";
import { textAt } from "../../manifest/value.js";
import { accessToChart } from "../../run/remote/access.js";
import { fetcherOf } from "../../run/remote/fetcher.js";
import type { Sandbox } from "../../run/sandbox.js";
import { isWithin } from "../../source/folders.js";
import type { PathSet } from "../../source/path-set.js";
import { type NotChecked, ProgramError, RenderError } from "../../units/not-checked.js";
import { code, listOf } from "../../words.js";
import type { RenderedDocument, RenderOutput } from "../rendered-document.js";
import { builtArchiveOf } from "./archive.js";
import { type Chart, type Dependency, withSubcharts } from "./chart.js";
import { isDeliberate } from "./failure.js";
import { isInRange } from "./versions.js";

/** Calls `render` with the chart, without those of its local copies that have a better source or do not work. */
export async function withBestSources<Output extends RenderOutput>(
  declared: Chart,
  sandbox: Sandbox,
  render: (chart: Chart) => Promise<Output>,
): Promise<Output> {
  const chart = await sandbox.once(exactCharts)(declared);
  const doubtful = dependenciesOf(chart).filter(({ localCopy }) => localCopy?.isCertain === false);
  const working = sandbox.once(chartsWithWorkingCopies);
  try {
    const output = await render(chart);
    working.add(chart);
    return {
      ...output,
      outputs: doubtful.length > 0 ? output.outputs.map((each) => withDoubt(each, doubtful)) : output.outputs,
      notChecked: [...output.notChecked, ...otherVersionsIn(chart)],
    };
  } catch (error) {
    if (!(error instanceof RenderError) || error.type !== "failed" || doubtful.length === 0) throw error;
    // Where the copies worked with the written values, a failure in the search lies in the values that it tried.
    if (error instanceof ProgramError && working.has(chart)) throw error;
    // A copy that may be another chart, or another version, must not break the chart that it was lent to.
    const isNamed = doubtful.some(({ alias }) => error.message.includes(alias));
    if (isDeliberate(error.message) && !isNamed) throw error;
    return render(withoutDoubtfulCopies(chart)).catch((second: unknown) => {
      if (!(second instanceof RenderError) || !isDeliberate(error.message)) throw second;
      // The search reads Helm's own output, and takes any other error as a reason to stop.
      if (error instanceof ProgramError) throw error;
      // The first refusal is kept, since made-up values may meet it.
      const copies = listOf(doubtful.flatMap(({ localCopy }) => (localCopy ? code(localCopy.folder) : [])));
      const remedy = `${copies} stood in for a remote chart. Run \`helm dependency build\` first, or pass \`--allow-remote\`.`;
      throw new RenderError(error.message, "failed", error.origin, error.content, remedy);
    });
  }
}

function chartsWithWorkingCopies(): Set<Chart> {
  return new Set();
}

function dependenciesOf(top: Chart): Dependency[] {
  return withSubcharts(top).flatMap(({ chart }) => chart.dependencies);
}

function hasOtherVersion({ version, versionAtHand }: Dependency): boolean {
  return version !== undefined && versionAtHand !== undefined && !isInRange(versionAtHand, version);
}

/**
 * Whether these paths reach the chart's releases. A published chart is checked on its own, and a change to its source
 * does not reach a chart that asks for another version of it. A library can be checked only in the charts that use it.
 */
export function isReachedBy(chart: Chart, pathSet: PathSet): boolean {
  const isPinned = (alias: string, { files }: Chart): boolean =>
    chart.dependencies.some((each) => each.alias === alias && each.localCopy && hasOtherVersion(each)) &&
    [...files.keys()].some((path) => /^templates\/(?:.*\/)?[^_/][^/]*\.ya?ml$/.test(path));
  return (
    pathSet.hasFileIn(chart.folder) ||
    [...chart.subcharts].some(([alias, subchart]) => isReachedBy(subchart, pathSet) && !isPinned(alias, subchart))
  );
}

/**
 * The very version that a chart asks for, if it is built or may be fetched, is better than a local copy of another. But
 * a change to the copy can be checked only with the copy.
 */
function exactCharts(sandbox: Sandbox): (chart: Chart) => Promise<Chart> {
  async function isAtHand(owner: Chart, dependency: Dependency): Promise<boolean> {
    if (dependency.localCopy?.isCertain && sandbox.options.hasChangeIn?.(dependency.localCopy.folder)) return false;
    if (builtArchiveOf(owner, dependency, sandbox.options.root)) return true;
    const { repository, name, version } = dependency;
    const address = { repository, name, version };
    if (!/^(?:https?|oci):/.test(repository) || (await accessToChart(address, sandbox.options)).remedy) return false;
    try {
      await fetcherOf(sandbox).chart(address);
      return true;
    } catch (error) {
      if (error instanceof RenderError) return false;
      throw error;
    }
  }
  return memoize(async (top: Chart) => {
    const replaced = new Set<Dependency>();
    for (const { chart } of withSubcharts(top))
      for (const dependency of chart.dependencies)
        if (dependency.localCopy && hasOtherVersion(dependency) && (await isAtHand(chart, dependency)))
          replaced.add(dependency);
    return replaced.size > 0 ? withoutCopies(top, (dependency) => replaced.has(dependency)) : top;
  });
}

const withoutDoubtfulCopies = memoizeWeakly((top: Chart) =>
  withoutCopies(top, ({ localCopy }) => localCopy?.isCertain === false),
);

function withoutCopies(top: Chart, isDropped: (dependency: Dependency) => boolean): Chart {
  // Two aliases of one chart must stay one object, so that it is packaged once.
  const reduced: (chart: Chart) => Chart = memoize((chart: Chart): Chart => {
    const dropped = chart.dependencies.filter(isDropped);
    const kept = [...chart.subcharts].filter(([name]) => !dropped.some(({ alias }) => alias === name));
    return {
      ...chart,
      dependencies: chart.dependencies.map((dependency) =>
        dropped.includes(dependency)
          ? { ...dependency, chart: undefined, localCopy: undefined, versionAtHand: undefined }
          : dependency,
      ),
      subcharts: new Map(kept.map(([alias, subchart]) => [alias, reduced(subchart)])),
    };
  });
  return reduced(top);
}

/** A library has a say in every object, and any other chart only in its own. */
function withDoubt({ document, sourceOf }: RenderedDocument, doubtful: readonly Dependency[]): RenderedDocument {
  return {
    document,
    sourceOf(body, index) {
      const source = sourceOf(body, index);
      const { chart, name } =
        doubtful.find(
          (each) =>
            each.chart &&
            (textAt(each.chart.metadata.value, "type") === "library"
              ? hasOtherVersion(each)
              : isWithin(source.file, each.chart.folder)),
        ) ?? {};
      if (!chart) return source;
      const doubt = `${code(chart.folder)} stood in for the remote dependency ${code(name ?? "")}, which may differ.`;
      return { ...source, doubt };
    },
  };
}

function otherVersionsIn(top: Chart): NotChecked[] {
  return withSubcharts(top).flatMap(({ chart: owner }) =>
    owner.dependencies
      .filter(hasOtherVersion)
      .map(({ declaration, name, alias, version, versionAtHand, chart, localCopy }) => ({
        type: "otherVersion",
        origin: declaration.trace(["version"]),
        reason: `${code(name)} is asked for at ${code(version ?? "")}, but was rendered at ${code(versionAtHand ?? "")}, from ${code(chart?.folder ?? "charts/")}`,
        // Only a copy from elsewhere in the repository gives way to a built or a fetched archive.
        remedy: localCopy ? undefined : "Ask for the version that is there, or put the right version in its place.",
        dependency: { chart: owner.folder, alias },
      })),
  );
}
