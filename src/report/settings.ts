import { posix } from "node:path";
import type { Config } from "../config/schema.js";
import { graphOf } from "../render/kustomize/graph.js";
import { matcherOf } from "../source/globs.js";
import type { Revision } from "../source/revision.js";

/** A root's kustomizations, outermost first, and then what they name; or a chart's values. */
export function settingsOf(folder: string, revision: Revision, config: Config): string[] {
  const graph = graphOf(revision);
  const root = graph.kustomizationAt(folder);
  const kustomizations = root ? graph.closureOf(root) : [];
  const ofRoot = [
    ...kustomizations.flatMap((kustomization) => graph.fileOf(kustomization.folder)?.path ?? []),
    ...kustomizations.flatMap((kustomization) => graph.pathsOf(kustomization)),
  ];
  if (!revision.files.has(posix.join(folder, "Chart.yaml"))) return [...new Set(ofRoot)];
  const own = [...revision.filesIn(folder)].filter(([path]) => /^(?:ci\/[^/]*-)?values\.ya?ml$/.test(path));
  const valueSets = config.charts.findLast(({ path }) => matcherOf([path])(folder))?.valueSets ?? [];
  const configured = valueSets.flatMap(({ files }) => files.map((path) => posix.normalize(path)));
  return [...new Set([...ofRoot, ...configured, ...own.map(([, { path }]) => path)])];
}
