// Lists the sources of an Application, and applies the files that override their options.
import { posix } from "node:path";
import { itemsOf, partOf, type TracedValue, tracedValueIn } from "../../manifest/traced-value.js";
import { mappingAt, valueAt } from "../../manifest/value.js";
import { mergeValues } from "../../render/helm/values.js";
import type { Revision } from "../../source/revision.js";

/** With a source hydrator, Argo CD renders `drySource`, commits the output to another branch and syncs that. */
export function sourcesOf(spec: TracedValue): TracedValue[] {
  const drySource = partOf(spec, "sourceHydrator", "drySource");
  if (drySource.value) return [drySource];
  const sources = itemsOf(spec, "sources");
  return sources.length > 0 ? sources : [partOf(spec, "source")].filter(({ value }) => value);
}

/** These files in a source's folder override the Application. Argo CD Image Updater writes them. */
export function overrideFilesIn(folder: string, applicationName: string): string[] {
  return [".argocd-source.yaml", `.argocd-source-${applicationName}.yaml`].map((name) => posix.join(folder, name));
}

export function withOverrides(source: TracedValue, paths: readonly string[], revision: Revision): TracedValue {
  return paths
    .flatMap((path) => revision.files.get(path) ?? [])
    .map(tracedValueIn)
    .reduce(overridden, source);
}

function overridden(base: TracedValue, override: TracedValue): TracedValue {
  // An override file cannot move the source.
  const entries = Object.entries(mappingAt(override.value));
  const options = Object.fromEntries(
    entries.filter(([key]) => !["repoURL", "path", "chart", "targetRevision"].includes(key)),
  );
  return {
    value: mergeValues(base.value, options),
    trace: (path) => (valueAt(options, path) === undefined ? base : override).trace(path),
  };
}
