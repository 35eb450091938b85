// Assembles a chart for Helm: its dependencies go into `charts/`, and those that are unavailable are dropped.
import { join } from "node:path";
import { tracedValueIn } from "../../manifest/traced-value.js";
import {
  childrenOf,
  isMapping,
  listAt,
  type Mapping,
  mappingAt,
  textAt,
  type Value,
  valueAt,
} from "../../manifest/value.js";
import { accessToChart } from "../../run/remote/access.js";
import { fetcherOf } from "../../run/remote/fetcher.js";
import { withoutCredentials } from "../../run/remote/permission.js";
import { chartUrlOf } from "../../run/remote-source.js";
import type { Sandbox } from "../../run/sandbox.js";
import { type SourceFile, UnreadableFile } from "../../source/file.js";
import { type NotChecked, notCheckedFrom } from "../../units/not-checked.js";
import { code } from "../../words.js";
import { builtArchiveOf } from "./archive.js";
import { withAliases } from "./capabilities.js";
import type { Chart, Dependency } from "./chart.js";
import { isTemplate } from "./templates.js";
import { effectiveValues } from "./values.js";

export interface Package {
  /** The files by their paths in the copy. A string was generated here, and a Buffer was downloaded. */
  readonly contents: ReadonlyMap<string, SourceFile | string | Buffer>;
  readonly missing: readonly {
    readonly dependency: Dependency;
    readonly prefix: readonly string[];
    readonly gap: NotChecked;
  }[];
  /**
   * It has `.tgz` subcharts. URLs cannot be removed from their values schemas, so schema validation must be skipped.
   */
  readonly hasArchives: boolean;
}

export async function packageOf(top: Chart, sandbox: Sandbox): Promise<Package> {
  const contents = new Map<string, SourceFile | string | Buffer>();
  const missing: Package["missing"][number][] = [];

  async function add(chart: Chart, mount: string, prefix: readonly string[]): Promise<void> {
    for (const [path, file] of chart.files) {
      // Skip stray files in `charts/`, which Helm would load as charts, and lock files, which would no longer match.
      if (!/^(?:Chart|requirements)\.lock$|^charts\/(?!.*\.tgz$)/.test(path)) contents.set(mount + path, file);
    }
    const schema = chart.files.get("values.schema.json");
    if (schema)
      contents.set(`${mount}values.schema.json`, JSON.stringify(withoutUrls(mappingAt(tracedValueIn(schema).value))));
    for (const [alias, subchart] of chart.subcharts) {
      const isRepeat = [...chart.subcharts].find(([, other]) => other === subchart)?.[0] !== alias;
      if (!isRepeat) await add(subchart, `${mount}charts/${alias.replace(/\W/g, "-")}-chart/`, [...prefix, alias]);
    }
    const kept: Value[] = [];
    for (const dependency of chart.dependencies) {
      const isInRepository = dependency.chart !== undefined || dependency.isPacked;
      const built = isInRepository ? undefined : builtArchiveOf(chart, dependency, sandbox.options.root);
      const archive = `${mount}charts/${dependency.name.replace(/\W/g, "-")}.tgz`;
      if (built) {
        sandbox.options.cache?.tracked.noteOtherInput();
        contents.set(archive, built);
      }
      const gap = isInRepository || built ? undefined : await fetchInto(archive, dependency);
      if (gap)
        missing.push({
          dependency,
          prefix,
          gap: { ...gap, dependency: { chart: chart.folder, alias: dependency.alias } },
        });
      // Accept any version of a dependency that is in the repository. Helm would otherwise ignore its alias and condition.
      else
        kept.push({
          ...mappingAt(dependency.declaration.value),
          ...((dependency.chart ?? dependency.versionAtHand) && { version: ">=0.0.0-0" }),
        });
    }
    // Drop `kubeVersion`, so that Helm does not refuse the chart because of the Kubernetes version assumed here.
    const { kubeVersion, ...metadata } = mappingAt(chart.metadata.value);
    if (kubeVersion) contents.set(`${mount}Chart.yaml`, JSON.stringify(metadata));
    const list = chart.files.get(chart.listName);
    if (list && chart.dependencies.length > 0)
      contents.set(
        mount + chart.listName,
        JSON.stringify({ ...mappingAt(tracedValueIn(list).value), kubeVersion: undefined, dependencies: kept }),
      );
  }

  async function fetchInto(
    archive: string,
    { name, repository, version, declaration }: Dependency,
  ): Promise<NotChecked | undefined> {
    const origin = declaration.trace(["name"]);
    if (!/^(?:https?|oci):/.test(repository))
      return { type: "unresolved", origin, reason: `the dependency ${name} is not in the repository` };
    const address = { repository, name, version };
    const { remedy } = await accessToChart(address, sandbox.options);
    const reason = `${withoutCredentials(chartUrlOf(address))} ${version ?? ""}`.trim();
    if (remedy) return { type: "remoteChart", origin, reason, remedy };
    try {
      contents.set(archive, await fetcherOf(sandbox).chart(address));
      return undefined;
    } catch (error) {
      return notCheckedFrom(error, origin, { id: top.folder, label: code(top.folder) });
    }
  }

  await add(top, "", []);
  if (top.defaults) contents.set("values.yaml", JSON.stringify(effectiveValues(top.defaults)));
  return { contents, missing, hasArchives: [...contents.keys()].some((path) => path.endsWith(".tgz")) };
}

/** Removes references to URLs from a values schema, because Helm would download them. */
function withoutUrls(schema: Value): Value {
  if (!isMapping(schema)) return Array.isArray(schema) ? schema.map(withoutUrls) : schema;
  const isUrl = (key: string | number, value: Value): boolean =>
    typeof value === "string" &&
    /^(?:\$(?:ref|dynamicRef|recursiveRef|schema|id)|id)$/.test(String(key)) &&
    !value.startsWith("#");
  const entries = childrenOf(schema).flatMap(([key, value]) =>
    isUrl(key, value) ? [] : [[key, withoutUrls(value)] as const],
  );
  const draft = /draft-0[467]/.exec(textAt(schema, "$schema") ?? "")?.[0];
  // Keep `$schema` for these drafts: Helm knows them without a download, and their keywords differ in meaning.
  return { ...Object.fromEntries(entries), ...(draft && { $schema: `http://json-schema.org/${draft}/schema#` }) };
}

/** Writes the chart into the sandbox and returns its folder. `rewrite` may replace the text of a repository file. */
export function writePackage(
  { contents }: Package,
  sandbox: Sandbox,
  rewrite?: (path: string, file: SourceFile) => string | undefined,
): string {
  const folder = sandbox.reserve();
  for (const [path, content] of contents) {
    try {
      sandbox.write(
        join(folder, path),
        typeof content === "string" || Buffer.isBuffer(content)
          ? content
          : contentOf(path, content, rewrite?.(path, content)),
      );
    } catch (error) {
      if (!(error instanceof UnreadableFile)) throw error;
    }
  }
  return folder;
}

function contentOf(path: string, file: SourceFile, rewritten: string | undefined): string | Buffer {
  const asksForApis = isTemplate(path.replace(/^(?:charts\/[^/]+\/)+/, ""), file) && file.text.includes("APIVersions");
  return asksForApis ? withAliases(rewritten ?? file.text) : (rewritten ?? file.readBytes());
}

export function isEnabled({ declaration }: Dependency, values: Mapping, prefix: readonly string[]): boolean {
  const conditions = textAt(declaration.value, "condition")?.split(",") ?? [];
  const tags = listAt(declaration.value, "tags").flatMap((tag) => valueAt(values, ["tags", textAt(tag) ?? ""]) ?? []);
  return (
    conditions
      .map((path) => valueAt(values, [...prefix, ...path.trim().split(".")]))
      .find((value) => typeof value === "boolean") ??
    (tags.length === 0 || tags.includes(true))
  );
}
