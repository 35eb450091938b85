// Finds which templates include which named templates, and so which branches can print a part of an object.
import { posix } from "node:path";
import { groupBy, memoizeWeakly } from "../../collections.js";
import type { SourceFile } from "../../source/file.js";
import { isReadable } from "../files.js";
import { type Branch, branchesIn, isRefusal } from "./branches.js";
import { type Chart, withSubcharts } from "./chart.js";
import type { Action, Template } from "./templates.js";

/** An `include` or `template` of a name that is written out. */
export interface Include {
  /** In quotes, as it is written. */
  readonly name: string;
  readonly branch: Branch;
  readonly action: Action;
}

export interface IncludeGraph {
  /** The files in `templates/` of the chart and its subcharts, without `NOTES.txt`. */
  readonly templates: readonly Template[];
  /** The `define` that Helm uses for each name. A chart's own wins over that of a subchart. */
  readonly definitions: ReadonlyMap<string, Branch>;
  /** Each branch that can run while an object is printed, with the includes in it. */
  readonly live: ReadonlyMap<Branch, readonly Include[]>;
  /** The includes of each name from the `live` branches. */
  readonly includesOf: ReadonlyMap<string, readonly Include[]>;
}

/** Helm prints no file whose name starts with an underscore. */
export function isPartial({ path }: Pick<SourceFile, "path">): boolean {
  return posix.basename(path).startsWith("_");
}

export function isObjectTemplate(name: string): boolean {
  return name.startsWith("templates/") && !name.endsWith("NOTES.txt");
}

export const includeGraphOf = memoizeWeakly((top: Chart): IncludeGraph => {
  const templates = withSubcharts(top).flatMap(({ chart, prefix }) =>
    [...chart.files].flatMap(([name, file]) => (isObjectTemplate(name) && isReadable(file) ? { file, prefix } : [])),
  );
  const definitions = new Map(
    templates
      .toReversed()
      .flatMap(({ file }) => branchesIn(file).filter(({ keyword }) => keyword === "define"))
      .map((branch) => [branch.expression, branch]),
  );
  const live = new Map<Branch, readonly Include[]>();
  const pending = new Set(templates.flatMap(({ file }) => (isPartial(file) ? [] : branchesIn(file).slice(0, 1))));
  for (const branch of pending) {
    if (isRefusal(branch)) continue;
    const children = childrenIn(branch.file).get(branch) ?? [];
    const includes = includesIn(branch, children);
    live.set(branch, includes);
    for (const child of children) if (child.keyword !== "block") pending.add(child);
    for (const definition of includes.flatMap(({ name }) => definitions.get(name) ?? [])) pending.add(definition);
  }
  return { templates, definitions, live, includesOf: groupBy([...live.values()].flat(), ({ name }) => name) };
});

const childrenIn = memoizeWeakly((file: SourceFile) => groupBy(branchesIn(file), ({ parent }) => parent));

export function childrenOfBranch(branch: Branch): readonly Branch[] {
  return childrenIn(branch.file).get(branch) ?? [];
}

function includesIn(branch: Branch, children: readonly Branch[]): Include[] {
  return [...branch.actions, ...children.flatMap(({ opener }) => opener ?? [])].flatMap((action) =>
    Array.from(action.text.matchAll(/\b(?:include|template)\s+("[^"]*")/g), ([, name = ""]) => ({
      name,
      branch,
      action,
    })),
  );
}
