// Renders a chart of the repository with one set of values.
import { posix } from "node:path";
import { lazy, memoize } from "../../collections.js";
import { type Origin, originIn } from "../../manifest/origin.js";
import { redactStrictly } from "../../manifest/redact.js";
import { type Mapping, type Path, textAt } from "../../manifest/value.js";
import type { Sandbox } from "../../run/sandbox.js";
import type { SourceFile } from "../../source/file.js";
import { type NotChecked, ProgramError, RenderError } from "../../units/not-checked.js";
import { code, listOf } from "../../words.js";
import { candidatesIn, isReadable, notCheckedIn } from "../files.js";
import { withPlaceOfValue } from "../hidden-value.js";
import type { RenderedDocument, RenderOutput } from "../rendered-document.js";
import { withArgoApps } from "./argocd-apps-dependency.js";
import type { Branch } from "./branches.js";
import { helmFor } from "./cached-helm.js";
import { capabilitiesOf, flagsForApis, mayFollowHelmsApis } from "./capabilities.js";
import { type Chart, resolveSource, withSubcharts } from "./chart.js";
import { argumentsFor, type HelmDocument, helmOf, type Release, splitOutput } from "./command.js";
import { type ChartCopy, chartCopyOf } from "./copy.js";
import { withBestSources } from "./dependency-sources.js";
import { lacksTemplate, lacksValue, placeOfFailure, reasonOf } from "./failure.js";
import { inputsOfChart } from "./inputs.js";
import { malformedOutputOf } from "./malformed-output.js";
import { filesNeedingHelpers, parentsOfValues, withInputs } from "./missing-dependencies.js";
import { isEnabled, type Package, packageOf } from "./package.js";
import { traceTemplate } from "./trace.js";
import { traceLiveObject } from "./upgrade/trace-lookup.js";
import { mayLackLiveObjects, startsAsUpgrade, type WithUpgrades, withUpgrades } from "./upgrade/upgrades.js";
import { defaultsOf, effectiveValues, generatedValues } from "./values.js";

export type { Release } from "./command.js";

interface PreparedChart {
  readonly missing: Package["missing"];
  readonly files: Package["contents"];
  readonly flags: readonly string[];
  readonly whole: ChartCopy;
  /** The chart without the templates that need a missing dependency's helpers. */
  readonly reduced: () => ChartCopy;
}

/** A chart is copied into the sandbox once, however many sets of values it is rendered with. */
function chartPreparer(sandbox: Sandbox): (chart: Chart) => Promise<PreparedChart> {
  return memoize(async (chart: Chart) => {
    const contents = await packageOf(chart, sandbox);
    return {
      files: contents.contents,
      missing: contents.missing,
      flags: [
        ...(contents.hasArchives ? ["--skip-schema-validation"] : []),
        ...flagsForApis(capabilitiesOf(chart, sandbox.clusterVersion)),
      ],
      whole: chartCopyOf(contents, sandbox, new Set()),
      reduced: lazy(() => chartCopyOf(contents, sandbox, filesNeedingHelpers(chart))),
    };
  });
}

export interface ChartOutput extends RenderOutput {
  /** The branches that ran. It is empty unless the release `tracksBranches`. */
  readonly reached: ReadonlySet<Branch>;
  /** It is false if the chart refuses an upgrade without a cluster, and so was rendered as an install. */
  readonly isUpgrade: boolean;
}

export function renderChart(chart: Chart, release: Release, sandbox: Sandbox): Promise<ChartOutput> {
  return withBestSources(chart, sandbox, (resolved) => renderResolved(resolved, release, sandbox));
}

async function renderResolved(chart: Chart, release: Release, sandbox: Sandbox): Promise<ChartOutput> {
  // A missing program is reported before any fault in the chart.
  helmOf(sandbox);
  const { files, missing, flags, whole, reduced } = await sandbox.once(chartPreparer)(chart);
  const helm = helmFor(chart, files, release, sandbox);
  const valueLayers = [...defaultsOf(chart), ...release.values];
  const values = effectiveValues(valueLayers);
  const roots = missing.map(({ dependency, prefix }) => [...prefix, dependency.alias]);

  async function attempt(
    copy: ChartCopy,
    parents?: Mapping,
    tracksBranches = release.tracksBranches,
    isUpgrade = startsAsUpgrade(copy, release),
  ): Promise<{ copy: ChartCopy; args: string[]; output: string; isUpgrade: boolean } & WithUpgrades> {
    const layers = parents ? [generatedValues(chart, parents), ...release.values] : release.values;
    const args = argumentsFor({ ...release, isUpgrade, values: layers }, flags, sandbox);
    try {
      const tracked = tracksBranches ? copy.instrumented() : undefined;
      const all = [...args, tracked?.folder ?? copy.folder()];
      // A search makes hundreds of trials, whose output is not worth keeping.
      const printed = await (release.isTrial ? helm.run(all) : helm.runOnce(all));
      const { output, reached = new Set<Branch>() } = tracked?.read(printed) ?? { output: printed };
      const rendering = { release, isUpgrade, copy, args, documents: splitOutput(output), reached, sandbox, helm };
      return { copy, args, output, isUpgrade, ...(await withUpgrades(chart, rendering, values)) };
    } catch (error) {
      if (!(error instanceof ProgramError)) throw error;
      const reason = reasonOf(error);
      if (missing.length > 0 && lacksTemplate(reason) && copy === whole)
        return attempt(reduced(), parents, tracksBranches, isUpgrade);
      if (missing.length > 0 && lacksValue(reason) && !parents)
        return attempt(copy, parentsOfValues(chart, roots, values), tracksBranches, isUpgrade);
      if (isUpgrade && mayLackLiveObjects(reason, copy, release)) return attempt(copy, parents, tracksBranches, false);
      if (release.isTrial) throw error;
      // Helm's message must quote the template as it is written.
      if (tracksBranches) return attempt(copy, parents, false, isUpgrade);
      const place = placeOfFailure(chart, reason);
      const words = `${reason} ${place?.file.lineText(place.file.positionAt(place.start).line) ?? ""}`;
      const missingCause = missing.find(
        ({ dependency }) => lacksTemplate(reason) || (lacksValue(reason) && words.includes(dependency.alias)),
      );
      const preamble = missingCause ? `the dependency ${missingCause.dependency.name} is missing, so: ` : "";
      const shown = redactStrictly(reason, inputsOfChart(files, release));
      const sources = [...valueLayers.toReversed().map(({ trace }) => trace([]).file), ...(place ? [place.file] : [])];
      throw new RenderError(
        preamble + withPlaceOfValue(shown, reason, sources),
        "failed",
        missingCause?.gap.origin ?? place,
        undefined,
        missingCause?.gap.remedy,
      );
    }
  }

  const { copy, args, output, documents, upgrades, reached, isUpgrade, notChecked } = await attempt(whole);
  const marked = lazy(() => {
    let text: string | undefined;
    for (const folder of sandbox.isOpen ? copy.markedFolders : []) text ??= helm.tryNow([...args, folder()]);
    return new Map(splitOutput(text ?? "").map(({ id, document }) => [id, document]));
  });

  function outputOf({ id, source, document }: HelmDocument): RenderedDocument {
    const { chart: owner, prefix, file } = resolveSource(chart, source);
    const packed = owner.dependencies.find(({ alias }) => alias === prefix.at(-1))?.declaration ?? owner.metadata;
    const trace = (body: Mapping, index: number, path: Path): Origin => {
      if (!file) return { ...packed.trace(["name"]), field: undefined, isThirdParty: true };
      const rendered = { body, markers: copy.markers, template: { file, prefix }, values, valueLayers };
      const origin =
        (source.includes("/templates/") ? traceLiveObject(file, body, path) : traceCrd(file, body, path)) ??
        traceTemplate({ ...rendered, marked: marked().get(id)?.objects()[index]?.body }, path);
      return path[0] === "apiVersion" ? { ...origin, mayFollowHelmsApis: mayFollowHelmsApis(chart, origin) } : origin;
    };
    const sourcePath = file?.path ?? packed.trace([]).file.path;
    return {
      document,
      sourceOf: (body, index) => ({
        body,
        file: sourcePath,
        upgrade: upgrades.get(body),
        trace: (path) => trace(body, index, path),
      }),
    };
  }

  const leftOut = leftOutNotice(chart, copy);
  const needed = missing.filter(({ dependency, prefix }) => leftOut || isEnabled(dependency, values, prefix));
  const completed = withArgoApps({ outputs: documents.map(outputOf), missing: needed }, chart, valueLayers);
  return {
    outputs: completed.outputs,
    reached,
    isUpgrade,
    notChecked: [
      ...notChecked,
      ...completed.missing.map((each) => withInputs(each, chart, valueLayers)),
      ...(leftOut ? [leftOut] : []),
      ...unreadableIn(chart),
      ...malformedOutputOf(chart, output),
    ],
  };
}

/** Files in `crds/` are not templates. Helm prints them unchanged, so the field is looked up in the file itself. */
function traceCrd(file: SourceFile, body: Mapping, path: Path): Origin | undefined {
  const name = textAt(body, "metadata", "name");
  const document = candidatesIn(file).find(({ value }) => textAt(value, "metadata", "name") === name);
  return document && originIn(document, path);
}

/** Reports unreadable templates and values files. They are missing from the copy, and Helm would not notice. */
function unreadableIn(top: Chart): NotChecked[] {
  return withSubcharts(top)
    .flatMap(({ chart }) => [...chart.files])
    .filter(([path, file]) => /^templates\/|^values\.yaml$/.test(path) && !isReadable(file))
    .flatMap(([, file]) => notCheckedIn(file));
}

function leftOutNotice(chart: Chart, { leftOut }: ChartCopy): NotChecked | undefined {
  if (leftOut.size === 0) return undefined;
  const names = listOf([...leftOut].map(({ path }) => code(posix.basename(path))));
  // Report this on the chart's `name`. Findings of one rule on one line are merged, and the dependency's line already
  // has the notice that it is missing.
  const origin = chart.metadata.trace(["name"]);
  const reason = `${names} cannot be rendered without a missing dependency's helpers`;
  return {
    type: "unresolved",
    origin,
    reason,
    inputs: () => new Map([...leftOut].map(({ path, text }) => [path, text])),
  };
}
