// Decides which sets of values a chart is rendered with: its defaults, those of the configuration, and those in `ci/`.
import { posix } from "node:path";
import { SetupError } from "../../errors.js";
import type { Tree } from "../../run/context.js";
import type { SourceFile } from "../../source/file.js";
import type { NotChecked } from "../../units/not-checked.js";
import type { Chart } from "./chart.js";
import { isDeliberate } from "./failure.js";
import { configurationOf, type ReleaseRenderer, type RenderedSet, type ValueSet } from "./release-renderer.js";

/** Renders each set. The search for further values starts from the first that gives a unit. */
export async function renderVariants(renderer: ReleaseRenderer): Promise<RenderedSet[]> {
  const { chart, tree } = renderer;
  const rendered = await Promise.all(valueSetsOf(chart, tree).map((set) => renderer.render(set)));
  const working = rendered.find(({ units }) => units.length > 0)?.set;
  if (!working) return rendered;
  return rendered.map((result) => ({
    ...result,
    notChecked: result.notChecked.flatMap((entry) => entriesToReport(entry, result.set, working, tree)),
  }));
}

function valueSetsOf(chart: Chart, { config, revision, isHead }: Tree): ValueSet[] {
  const find = (path: string): SourceFile | [] => {
    const file = revision.files.get(posix.normalize(path));
    if (!file && isHead)
      throw new SetupError(`the values file "${path}", which the configuration names, does not exist.`);
    return file ?? [];
  };
  const configured = configurationOf(chart.folder, config)?.valueSets ?? [];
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

/** Decides how to report what one set of values left unchecked, given that the set `working` renders. */
function entriesToReport(entry: NotChecked, set: ValueSet, working: ValueSet, tree: Tree): NotChecked[] {
  if (entry.type === "failed")
    return [set.name === "" && isDeliberate(entry.reason) ? { ...entry, type: "defaults" } : entry];
  // Report a missing dependency that only a `ci/` values file enables only when that file changes.
  const isChanged = tree.hasBase && set.files.some(({ path }) => tree.isInScope(path));
  return set.isFromCi && set !== working && !isChanged ? [] : [entry];
}
