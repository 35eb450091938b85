// Says how much of each of a chart's files its renders checked, from the branches that Helm really ran.
import type { Path } from "../../manifest/value.js";
import type { Tree } from "../../run/context.js";
import { rangesOf } from "../../source/changed-lines.js";
import type { SourceFile } from "../../source/file.js";
import type { FileCoverage, Gap } from "../../units/coverage.js";
import { code } from "../../words.js";
import { isReadable } from "../files.js";
import { type Branch, branchAt, branchesIn } from "./branches.js";
import { branchesOfLine, changedTemplateLines } from "./changes.js";
import type { Chart } from "./chart.js";
import { actionsReading, placesOf } from "./chart-inputs.js";
import { includeGraphOf, isObjectTemplate } from "./includes.js";
import type { ReleaseRenderer, ValueSet } from "./release-renderer.js";
import { holdsValuesFor } from "./values-files.js";

const ADD_VALUES = "in a file `ci/NAME-values.yaml` of the chart, or under `charts` in `.ssa-lint.yaml`";

const NOT_REACHED: Gap = {
  cause: "No values were found that print these lines.",
  reason: "No values were found that print these lines.",
  help: `Give values that print them, ${ADD_VALUES}.`,
};

/** The renderers of all charts. A library's line is checked as soon as one of the charts that use it prints it. */
export function renderersIn(): Set<ReleaseRenderer> {
  return new Set();
}

function reachedIn(tree: Tree): Set<Branch> {
  return new Set([...tree.once(renderersIn)].flatMap(({ reached }) => [...reached]));
}

/**
 * `rendered` has the sets of values that rendered.
 * Leaves out the paths about which the renders tell no more than their `NotChecked` entries do: `Chart.yaml`, the lock
 * file, the values schema, archives, CRDs and deleted files, and every file of a chart that never rendered.
 */
export function chartCoverageOf(
  top: Chart,
  tree: Tree,
  rendered: readonly ValueSet[],
  paths: readonly string[],
): FileCoverage[] {
  const reached = tree.once(reachedIn);
  const baseOf = (file: SourceFile): SourceFile | undefined => tree.workspace.change?.base.files.get(file.path);

  function ofTemplate(file: SourceFile): Gap | undefined {
    const { live } = includeGraphOf(top);
    const lines = tree.hasBase
      ? changedTemplateLines(baseOf(file), file)
      : branchesIn(file).flatMap(({ printedLines }) => [...printedLines]);
    const missed = lines.filter((line) => {
      const branches = branchesOfLine(file, line).filter((branch) => live.has(branch));
      return branches.length > 0 && !branches.some((branch) => reached.has(branch));
    });
    return missed.length > 0 ? { ...NOT_REACHED, lines: rangesOf(missed) } : undefined;
  }

  function ofPlace(path: string, file: SourceFile, name: string, prefix: Path): FileCoverage | undefined {
    const entryOf = (gap: Gap | undefined): FileCoverage =>
      gap ? { file: path, status: "partial", ...gap } : { file: path, status: "checked" };
    if (isObjectTemplate(name)) return entryOf(ofTemplate(file));
    if (name.startsWith("templates/")) return entryOf(undefined);
    if (name === "values.yaml" || rendered.some(({ files }) => files.includes(file))) return entryOf(undefined);
    const readers = actionsReading(top, name).flatMap(
      ({ template, action }) => branchAt(template.file, action.start) ?? [],
    );
    if (readers.length > 0) {
      const { live } = includeGraphOf(top);
      const isRead = readers.some((branch) => reached.has(branch) || !live.has(branch));
      return entryOf(isRead ? undefined : { ...NOT_REACHED, reason: "No values were found that read this file." });
    }
    const isUnused = prefix.length === 0 && holdsValuesFor(top, name, file) && tree.usersOf(path).length <= 1;
    return isUnused ? { file: path, status: "unchecked", ...unusedValues(top) } : undefined;
  }

  if (rendered.length === 0) return [];
  return paths.flatMap((path) => {
    const file = tree.revision.files.get(path);
    if (!file || !isReadable(file)) return [];
    const entries = placesOf(top, path).flatMap(({ name, prefix }) => ofPlace(path, file, name, prefix) ?? []);
    return entries.slice(0, 1);
  });
}

function unusedValues({ folder }: Chart): Gap {
  return {
    cause: "The chart was not rendered with this values file.",
    reason: `${code(folder)} was not rendered with this values file, or does not render with it.`,
    help: "List it, after any file that it builds on, in the chart's `valueSets` under `charts` in `.ssa-lint.yaml`.",
  };
}
