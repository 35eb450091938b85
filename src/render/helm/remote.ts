// Downloads and renders a chart from a Helm repository or an OCI registry, if `--allow-remote` permits it.
import { join, posix } from "node:path";
import { asValue, type Origin } from "../../manifest/origin.js";
import { redactStrictly } from "../../manifest/redact.js";
import { type TracedValue, tracedValuesIn } from "../../manifest/traced-value.js";
import { childrenOf, isSameValue, type Path, textAt, type Value, valueAt } from "../../manifest/value.js";
import { accessToChart } from "../../run/remote/access.js";
import { fetcherOf } from "../../run/remote/fetcher.js";
import { withoutCredentials } from "../../run/remote/permission.js";
import { type ChartAddress, chartUrlOf } from "../../run/remote-source.js";
import type { Sandbox } from "../../run/sandbox.js";
import { isOutside, relativePath } from "../../source/folders.js";
import { Revision } from "../../source/revision.js";
import { notCheckedFrom, ProgramError, RenderError } from "../../units/not-checked.js";
import type { RenderedDocument, RenderOutput } from "../rendered-document.js";
import { filesInArchive } from "./archive.js";
import { isArgoApps, renderArgoApps, withLinesOf } from "./argocd-apps.js";
import { capabilitiesOf, flagsForApis } from "./capabilities.js";
import { chartsOf } from "./chart.js";
import { argumentsFor, helmOf, type Release, splitOutput } from "./command.js";
import { reasonOf } from "./failure.js";
import { inputsOfChart } from "./inputs.js";
import { effectiveValues } from "./values.js";

/** Reads the values file `name` from a packaged chart. Undefined if the chart has no such file. */
export type PackedValues = (name: TracedValue) => TracedValue[] | undefined;

/**
 * If the chart may not be downloaded, a values file's name stands in for its contents, so that a switch to another file
 * still counts as a change.
 */
export async function valuesInChart(address: ChartAddress, sandbox: Sandbox): Promise<PackedValues> {
  if ((await accessToChart(address, sandbox.options)).remedy)
    return ({ value, trace }) => [{ value: { file: value }, trace }];
  const archive = await fetcherOf(sandbox).chart(address);
  return (name) => {
    const file = filesInArchive(archive).get(posix.normalize(textAt(name.value) ?? ""));
    return file && tracedValuesIn(file).map(({ value }) => ({ value, trace: () => name.trace([]) }));
  };
}

/** The paths of the chart's files, or nothing if the chart may not be downloaded. */
export async function pathsInChart(address: ChartAddress, sandbox: Sandbox): Promise<string[] | undefined> {
  if ((await accessToChart(address, sandbox.options)).remedy) return undefined;
  return [...filesInArchive(await fetcherOf(sandbox).chart(address)).keys()];
}

/** Matches the path that Helm prints above a file from the `crds/` of a chart or a subchart. */
const IN_CRDS = /^[^/]+(?:\/charts\/[^/]+)*\/crds\//;

/**
 * The templates are not in the repository, so a field is traced to the value that appears to set it, or else to the
 * line that chose the chart. `defaults` take the place of the chart's `values.yaml`.
 */
export async function renderRemoteChart(
  address: ChartAddress,
  chosenAt: () => Origin,
  release: Release,
  sandbox: Sandbox,
  defaults?: readonly TracedValue[],
): Promise<RenderOutput> {
  const { remedy } = await accessToChart(address, sandbox.options);
  const layers = [...(defaults ?? []), ...release.values];
  const apps = isArgoApps(address) ? renderArgoApps(layers, address.version) : undefined;
  if (remedy) {
    const refusal = new RenderError(
      `${withoutCredentials(chartUrlOf(address))} ${address.version ?? ""}`.trim(),
      "remoteChart",
      chosenAt(),
      JSON.stringify(layers.map(({ value }) => value)),
      remedy,
    );
    if (!apps || (apps.outputs.length === 0 && !apps.isComplete)) throw refusal;
    return {
      outputs: apps.outputs,
      notChecked: apps.isComplete ? [] : [notCheckedFrom(refusal, chosenAt(), undefined)],
    };
  }
  const helm = helmOf(sandbox);
  const bytes = await fetcherOf(sandbox).chart(address);
  const chart = chartsOf(new Revision(filesInArchive(bytes)))(".");
  const capabilities = flagsForApis(chart ? capabilitiesOf(chart, sandbox.clusterVersion) : []);
  const copy = defaults
    ? unpackedWith(defaults, bytes, sandbox)
    : sandbox.write(join(sandbox.reserve(), "chart.tgz"), bytes);
  // Schema validation is skipped, because Helm would download any URL that the chart's values schema refers to.
  const args = [...argumentsFor(release, ["--skip-schema-validation", ...capabilities], sandbox), copy];
  const printed = await sandbox.run(helm, args).then(splitOutput, (error: unknown) => {
    if (!(error instanceof ProgramError)) throw error;
    throw new RenderError(redactStrictly(reasonOf(error), inputsOfChart(filesInArchive(bytes), release)));
  });
  const trace = (body: Value, path: Path): Origin => ({
    ...(valueLike(layers, path, valueAt(body, path)) ?? chosenAt()),
    field: undefined,
    isThirdParty: true,
  });
  const outputs = printed.map(({ document, source }): RenderedDocument => ({
    document,
    sourceOf: (body) => ({
      body,
      file: chosenAt().file.path,
      isChartCrd: IN_CRDS.test(source),
      trace: (path) => trace(body, path),
    }),
  }));
  return { outputs: apps ? withLinesOf(apps, outputs) : outputs, notChecked: [] };
}

/** Writes the chart into the sandbox with other default values, and returns its folder. */
function unpackedWith(defaults: readonly TracedValue[], archive: Buffer, sandbox: Sandbox): string {
  const folder = sandbox.reserve();
  for (const [path, file] of filesInArchive(archive)) {
    const target = join(folder, path);
    if (isOutside(relativePath(folder, target))) throw new RenderError("the chart has a file outside its own folder");
    // Helm applies `.helmignore` to a folder, but not to an archive.
    if (path !== ".helmignore") sandbox.write(target, file.readBytes());
  }
  sandbox.write(join(folder, "values.yaml"), JSON.stringify(effectiveValues(defaults)));
  return folder;
}

/** Finds a value that equals the field's and has a similar name, such as `replicaCount` for `replicas`. */
function valueLike(layers: readonly TracedValue[], field: Path, wanted: Value | undefined): Origin | undefined {
  const stem = String(field.findLast((step) => typeof step === "string"))
    .toLowerCase()
    .replace(/s$/, "");
  const search = (value: Value, path: Path): Path[] =>
    childrenOf(value).flatMap(([key, child]) =>
      String(key).toLowerCase().startsWith(stem) && isSameValue(child, wanted)
        ? [[...path, key]]
        : search(child, [...path, key]),
    );
  for (const { value, trace } of layers.toReversed()) {
    const [path, secondMatch] = search(value, []);
    if (path) return { ...asValue(trace(path)), isGuess: secondMatch !== undefined };
  }
  return undefined;
}
