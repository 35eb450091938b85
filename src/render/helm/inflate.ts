// One run of `helm template`.
import { join } from "node:path";
import { lazy, memoize } from "../../collections.js";
import { builtInTraits, groupKindOf } from "../../kubernetes/kinds.js";
import { SCHEMA_VERSION, Shape } from "../../kubernetes/shape.js";
import { type Document, documentsOf } from "../../manifest/document.js";
import { type Origin, originAt } from "../../manifest/origin.js";
import { mayBeManifest, writtenKind } from "../../manifest/sniff.js";
import { mappingAt, type Path } from "../../manifest/value.js";
import { SourceFile } from "../../source/file.js";
import type { Declaration } from "../declaration.js";
import type { Output } from "../output.js";
import { type Obstacle, RenderError } from "../rendering.js";
import type { Workshop } from "../workshop.js";
import { type Chart, resolveSource } from "./chart.js";
import { Markers } from "./markers.js";
import { isEnabled, packageOf, writePackage } from "./package.js";
import { isTemplate, templatesOf } from "./templates.js";
import { traceTemplate } from "./trace.js";
import { defaultsOf, effectiveValues } from "./values.js";

export interface Release {
  readonly name: string;
  readonly namespace: string;
  /** The weakest first. */
  readonly values: readonly Declaration[];
  /** Argo CD and Kustomize always render as for an install. */
  readonly isUpgrade: boolean;
}

export interface Inflated {
  readonly outputs: readonly Output[];
  readonly obstacles: readonly Obstacle[];
}

const preparedIn = memoize((workshop: Workshop) =>
  memoize(async (chart: Chart) => {
    const contents = await packageOf(chart, workshop);
    const markers = new Markers();
    const mark = (path: string, file: SourceFile): string | undefined =>
      isTemplate(path.replace(/^(?:charts\/[^/]+\/)+/, ""), file) ? markers.mark(file) : undefined;
    const flags = [
      ...(contents.hasArchives ? ["--skip-schema-validation"] : []),
      ...capabilitiesOf(chart).map((api) => `--api-versions=${api}`),
    ];
    return {
      contents,
      flags,
      markers,
      folder: writePackage(contents, workshop),
      markedFolder: lazy(() => writePackage(contents, workshop, mark)),
    };
  }),
);

export async function inflate(chart: Chart, release: Release, workshop: Workshop): Promise<Inflated> {
  const helm = helmOf(workshop);
  const { contents, flags, markers, folder, markedFolder } = await preparedIn(workshop)(chart);
  const valueLayers = [...defaultsOf(chart), ...release.values];
  const values = effectiveValues(valueLayers);
  const obstacles = contents.missing
    .filter(({ dependency, prefix }) => isEnabled(dependency, values, prefix))
    .map(({ obstacle }) => obstacle);
  const args = [...argumentsFor(release, workshop), ...flags, "--", release.name];

  const documents = await workshop.run(helm, [...args, folder]).then(split, (error: unknown) => {
    if (!(error instanceof RenderError)) throw error;
    const lack = /no template "|not defined/.test(error.message) ? contents.missing[0]?.obstacle : undefined;
    throw lack
      ? new RenderError(lack.reason, lack.type, lack.origin)
      : new RenderError(reasonOf(error), "failed", placeOfFailure(chart, error.message));
  });
  const marked = lazy(
    () =>
      new Map(split(workshop.runNow(helm, [...args, markedFolder()]) ?? "").map(({ id, document }) => [id, document])),
  );

  const outputs = documents.map(({ id, source, document }): Output => {
    const { chart: owner, prefix, file } = resolveSource(chart, source);
    const packed = owner.dependencies.find(({ alias }) => alias === prefix.at(-1))?.declaration ?? owner.metadata;
    return {
      document,
      explain: (body, index) => ({
        body,
        file: file?.path ?? packed.trace([]).file.path,
        trace: (path: Path): Origin =>
          file
            ? traceTemplate(
                {
                  body,
                  marked: marked().get(id)?.objects()[index]?.body,
                  markers,
                  template: { file, prefix },
                  values,
                  valueLayers,
                },
                path,
              )
            : { ...packed.trace(["name"]), field: undefined, isForeign: true },
      }),
    };
  });
  return { outputs, obstacles };
}

/** A chart that is someone else's. Its fields have no line here, so `trace` says which line stands for them. */
export async function inflateArchive(
  archive: Buffer,
  release: Release,
  workshop: Workshop,
  trace: (path: Path, value: unknown) => Origin,
  file: string,
): Promise<Output[]> {
  const path = workshop.write(join(workshop.reserve(), "chart.tgz"), archive);
  const args = [...argumentsFor(release, workshop), "--skip-schema-validation", "--", release.name, path];
  const documents = await workshop.run(helmOf(workshop), args).then(split, (error: unknown) => {
    throw error instanceof RenderError ? new RenderError(reasonOf(error)) : error;
  });
  return documents.map(({ document }) => ({
    document,
    explain: (body) => ({
      body,
      file,
      trace: (field) => ({ ...trace(field, body), field: undefined, isForeign: true }),
    }),
  }));
}

function helmOf(workshop: Workshop): string {
  const helm = workshop.find("helm");
  if (!helm) throw new RenderError("helm", "tool");
  return helm;
}

function argumentsFor({ namespace, values, isUpgrade }: Release, workshop: Workshop): string[] {
  const files = values.map(({ value }) =>
    workshop.write(`${workshop.reserve()}.json`, JSON.stringify(mappingAt(value))),
  );
  return [
    "template",
    `--namespace=${namespace}`,
    `--kube-version=${SCHEMA_VERSION}.0`,
    ...(isUpgrade ? ["--is-upgrade"] : []),
    ...files.map((file) => `--values=${file}`),
  ];
}

/** A chart asks the cluster what it serves. Say yes to what Kubernetes has and to add-ons, but not to a platform's APIs. */
function capabilitiesOf(chart: Chart): string[] {
  const asked = templatesOf(chart).flatMap(({ file }) =>
    Array.from(file.text.matchAll(/APIVersions\.Has\s+"([\w./-]+)"/g), ([, api = ""]) => api),
  );
  return [...new Set(asked)].filter((api) => {
    const [, apiVersion = api, kind = ""] = /^(.*)\/([A-Z]\w*)$/.exec(api) ?? [];
    if (builtInTraits(groupKindOf(apiVersion, kind))) return Shape.ofBuiltIn(apiVersion, kind) !== undefined;
    return /^[\w-]+\.[\w.-]+\//.test(apiVersion) && !/k8s\.io|openshift|gke|google|aws|azure/.test(apiVersion);
  });
}

/** `id` finds a document again in the marked render, where a random name would not. */
function split(output: string): { id: string; source: string; document: Document }[] {
  const seen = new Map<string, number>();
  let source = "";
  return documentsOf(SourceFile.fromText("", output)).flatMap((document) => {
    source = /^# Source: (.*)/m.exec(document.text)?.[1] ?? source;
    if (!mayBeManifest(document)) return [];
    const key = `${source} ${writtenKind(document) ?? ""}`;
    seen.set(key, (seen.get(key) ?? 0) + 1);
    return { id: `${key} ${seen.get(key) ?? 0}`, source, document };
  });
}

function reasonOf({ message }: RenderError): string {
  return message
    .replace(/^[^]*?^Error: /m, "")
    .replace(/\s*Use --debug flag.*/, "")
    .replace(/\s+/g, " ");
}

function placeOfFailure(chart: Chart, message: string): Origin | undefined {
  const [, source = "", line] = /([\w.-]+\/(?:charts\/[^\s:]+\/)?templates\/[^\s:()]+)(?::(\d+))?/.exec(message) ?? [];
  const { file } = resolveSource(chart, source);
  return (
    file &&
    originAt(file, Math.min(file.offsetOfLine(Number(line ?? 1)), file.text.length), /\bSecret\b/.test(file.text))
  );
}
