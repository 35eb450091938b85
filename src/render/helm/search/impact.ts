// Finds the templates whose objects a change can alter. The search leaves the others alone.
import { groupBy } from "../../../collections.js";
import { tracedValueIn } from "../../../manifest/traced-value.js";
import { resolveScalar } from "../../../manifest/scalars.js";
import { type Path, textAt } from "../../../manifest/value.js";
import type { Tree } from "../../../run/context.js";
import type { SourceFile } from "../../../source/file.js";
import { isReadable, textOf } from "../../files.js";
import { type Branch, branchesIn, chainOf, linesOf } from "../branches.js";
import { branchesOfLine, changedTemplateLines, changedValuePaths } from "../changes.js";
import type { Chart } from "../chart.js";
import { actionsReading, placesOf, readsFile } from "../chart-inputs.js";
import { includeGraphOf, isObjectTemplate, isPartial } from "../includes.js";
import type { ValueSet } from "../release-renderer.js";
import { overlap } from "./expression.js";
import type { Outline } from "./outline.js";

export interface Impact {
  /** There is no base, or the change is one that can alter any object, as a dependency's new version does. */
  readonly affectsAll: boolean;
  readonly affects: (template: SourceFile) => boolean;
  /** Whether the file's other lines are worth a search too. A dependency that is a chart of its own gets its own search. */
  readonly wantsAllOf: (file: SourceFile) => boolean;
  /** The branches that have a changed line, or read a changed value. */
  readonly branches: ReadonlySet<Branch>;
  /** The branches whose condition changed. */
  readonly conditions: ReadonlySet<Branch>;
}

/** The keys of `Chart.yaml` that say nothing about objects. */
const DESCRIPTIVE = /^(?:description|home|icon|keywords|maintainers|sources|annotations|deprecated)$/;

/** `start` is the set of values that the search adds to. Undefined if the change alters no object of the chart. */
export function impactOn(chart: Chart, start: ValueSet, tree: Tree, outline: () => Outline): Impact | undefined {
  const { change } = tree.workspace;
  const [branches, conditions, templates] = [new Set<Branch>(), new Set<Branch>(), new Set<SourceFile>()];
  const isOwn = ({ path }: Pick<SourceFile, "path">): boolean =>
    chart.folder === "." || path.startsWith(`${chart.folder}/`);
  if (!change) {
    // A library's helpers run only in the charts that use it.
    const byChart = groupBy(includeGraphOf(chart).templates, ({ prefix }) => prefix.join("/"));
    const libraries = [...byChart.values()].filter((group) => group.every(({ file }) => isPartial(file)));
    const shared = new Set(libraries.flat().map(({ file }) => file));
    const wantsAllOf = (file: SourceFile): boolean => tree.isInScope(file.path) && (isOwn(file) || shared.has(file));
    const isWanted = includeGraphOf(chart).templates.some(({ file }) => wantsAllOf(file));
    return isWanted ? { affectsAll: true, affects: isOwn, wantsAllOf, branches, conditions } : undefined;
  }
  let affectsAll = tree.baseSettings !== undefined || start.files.some(({ path }) => change.paths.has(path));

  function addTemplate(before: SourceFile | undefined, file: SourceFile): void {
    const lines = new Set(changedTemplateLines(before, file));
    for (const branch of [...lines].flatMap((line) => branchesOfLine(file, line))) {
      branches.add(branch);
      if (before && branch.opener && linesOf(file, branch.opener).some((line) => lines.has(line)))
        conditions.add(branch);
    }
    const outermost = new Set(
      [...branches].flatMap((branch) => (branch.file === file ? chainOf(branch).slice(0, 1) : [])),
    );
    // The outline is costly, and most of the charts that use a library include few of its helpers.
    for (const branch of [...outermost].filter((each) => includeGraphOf(chart).live.has(each)))
      for (const { template } of outline().routes.get(branch) ?? []) templates.add(template);
    // A helper that is gone may uncover a subchart's of the same name.
    const names = branchesIn(file).map(({ expression }) => expression);
    affectsAll ||= definesIn(before).some((name) => !names.includes(name));
  }

  for (const path of change.paths) {
    const [before, file] = [change.base.files.get(path), tree.revision.files.get(path)];
    const places = placesOf(chart, path).filter(({ prefix }) => isOwn({ path }) || !isSearchedAlone(chart, prefix));
    // A changed CRD can give any object a finding.
    affectsAll ||= /\.ya?ml$/.test(path) && [before, file].some(holdsCrd);
    for (const { name, prefix } of places) {
      if (isObjectTemplate(name) && file && isReadable(file)) addTemplate(before, file);
      else if (name === "values.yaml") {
        const changed = changedValuePaths(before, file).map((at) => (at[0] === "global" ? at : [...prefix, ...at]));
        const uses = changed.length === 0 ? [] : outline().uses;
        for (const { route } of uses.filter((use) => changed.some((at) => overlap(at, use.path)))) {
          branches.add(route.branch);
          templates.add(route.template);
        }
      } else if (name === "Chart.yaml") affectsAll ||= !isOnlyRelabelled(before, file);
      else if (!name.endsWith("NOTES.txt") && name !== "values.schema.json")
        affectsAll ||= actionsReading(chart, name).length > 0 || readsFile(tree.revision, chart.folder, path);
    }
  }
  if (!affectsAll && templates.size === 0) return undefined;
  return {
    affectsAll,
    affects: (template) => affectsAll || templates.has(template),
    wantsAllOf: isOwn,
    branches,
    conditions,
  };
}

/** A dependency that is published, and is no library, renders without its parent and so has a search of its own. */
function isSearchedAlone(chart: Chart, [alias]: Path): boolean {
  const declaration = chart.dependencies.find((dependency) => dependency.alias === alias)?.declaration.value;
  const templates = includeGraphOf(chart).templates.filter(({ prefix }) => prefix[0] === alias);
  return (
    /^(?:https?|oci):/.test(textAt(declaration, "repository") ?? "") && templates.some(({ file }) => !isPartial(file))
  );
}

function definesIn(file: SourceFile | undefined): string[] {
  const branches = file && isReadable(file) ? branchesIn(file) : [];
  return branches.flatMap(({ keyword, expression }) => (keyword === "define" ? expression : []));
}

function holdsCrd(file: SourceFile | undefined): boolean {
  return file !== undefined && /^kind: *["']?CustomResourceDefinition/m.test(textOf(file));
}

/** Nearly every change raises the chart's version. That alters labels and tags, unless YAML reads it as a number. */
function isOnlyRelabelled(before: SourceFile | undefined, file: SourceFile | undefined): boolean {
  return changedValuePaths(before, file).every(([key = ""]) => {
    const text = file && textAt(tracedValueIn(file).value, key);
    const isVersion =
      (key === "version" || key === "appVersion") && text !== undefined && typeof resolveScalar(text) === "string";
    return isVersion || DESCRIPTIVE.test(String(key));
  });
}
